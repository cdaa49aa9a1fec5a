//! Word of slow work.

use std::sync::Arc;

/// How far a slow step has come.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// A file of the model is arriving.
    Downloading {
        /// Its name in the model's folder.
        file: &'static str,
        /// The bytes so far.
        received: u64,
        /// Its size, if the server told it.
        total: Option<u64>,
    },
    /// Passages that were not in the cache are being embedded.
    Embedding {
        /// How many are finished.
        done: usize,
        /// How many there are.
        total: usize,
    },
}

pub(crate) type Reporter = Arc<dyn Fn(Progress) + Send + Sync>;
