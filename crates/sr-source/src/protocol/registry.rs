//! The kinds of source that a program knows.

use std::fmt;
use std::sync::Arc;

use crate::{Detect, Protocol, Source, SourceSettings};

type Factory = Arc<dyn Fn() -> Box<dyn Protocol> + Send + Sync>;

/// A registry of protocols. Each source gets fresh ones, since a protocol may keep a connection.
///
/// A [`Protocol`] says all that is needed about its kind: its name, how to tell its sources by
/// location, bytes or document, and which settings are its own. Where several fit, the first wins.
#[derive(Clone, Default)]
pub struct Protocols {
    factories: Vec<Factory>,
}

impl Protocols {
    /// Registers what `make` makes, such as `OpenApi::default`.
    #[must_use]
    pub fn with<P: Protocol>(mut self, make: impl Fn() -> P + Send + Sync + 'static) -> Self {
        self.factories.push(Arc::new(move || Box::new(make())));
        self
    }

    /// The values that the `kind` setting can have.
    pub fn kinds(&self) -> Vec<String> {
        self.factories.iter().map(|make| make().kind().to_owned()).collect()
    }

    /// The keys that some protocol takes beside the common ones.
    pub fn own_keys(&self) -> Vec<&'static str> {
        self.detect().own_keys()
    }

    /// A protocol that picks among all of them, for one source.
    pub fn detect(&self) -> Detect {
        Detect::new(self.factories.iter().map(|make| make()).collect())
    }

    /// A source of whichever kind fits its settings.
    pub fn source(&self, settings: SourceSettings) -> Source<Detect> {
        Source::new(settings, self.detect())
    }
}

impl fmt::Debug for Protocols {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Protocols").field(&self.kinds()).finish()
    }
}
