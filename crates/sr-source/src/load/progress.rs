//! How far an import is.

use std::sync::Arc;

pub(crate) type Reporter = Arc<dyn Fn(Progress) + Send + Sync>;

/// A step of an import, for a progress display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A document is arriving.
    Reading {
        /// Its bytes so far.
        received: u64,
        /// Its size, if the server announced one.
        total: Option<u64>,
    },
    /// The source's document is being parsed.
    Parsing,
    /// A referenced document is being read.
    Referring {
        /// How many have been asked for, this one included.
        documents: usize,
    },
    /// The contract is being compiled.
    Compiling,
}
