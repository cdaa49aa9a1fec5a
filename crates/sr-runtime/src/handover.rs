//! What a router takes over from the one that it replaces.

use std::sync::Arc;

use sr_model::{Error, ErrorCode, Result};
use sr_ports::Adapter;

use crate::baseline::Standing;
use crate::entry::{Entry, declares_field};
use crate::source::Source;
use crate::{Baseline, Router};

impl Router {
    /// Shares a tool of `earlier`, with its connections, tokens, waiting change and watch.
    /// Nothing is read or sent. Drop `earlier` afterwards: shutting it down would close them.
    ///
    /// # Errors
    /// Those of [`Router::tool`]; `invalid_config` when this router's rules do not fit the tool.
    pub fn adopt(&self, earlier: &Self, name: &str) -> Result<()> {
        let entry = Entry::clone(earlier.snapshot().entry(name)?);
        self.snapshot().policy().check_hidden_fields(entry.tool(), declares_field)?;
        let source = Arc::clone(&entry.source);
        self.update(|registry| registry.put(entry));
        if let Some(options) = source.adapter.options().watch {
            self.start_watch(&source, options, source.since_refresh());
        }
        Ok(())
    }

    /// What another router should hold the source `name` to, so that it accepts no change that
    /// this one has not.
    pub fn baseline(&self, name: &str) -> Option<Baseline> {
        let registry = self.snapshot();
        let Ok(entry) = registry.entry(name) else {
            return registry.failed(name)?.baseline.clone();
        };
        let contract = entry.contract.imported.clone();
        Some(match entry.standing {
            Standing::Foreign => Baseline::foreign(contract),
            Standing::Confirmed | Standing::Unread { .. } => Baseline::reviewed(contract),
        })
    }

    /// Serves `baseline` while a slow import of the same source is under way, and says whether it
    /// does. It does not if the name is taken, or if the baseline may not stand in for the source.
    pub fn stand_in(&self, adapter: impl Adapter + 'static, baseline: &Baseline) -> bool {
        let source = Source::new(adapter);
        let cause = Error::new(ErrorCode::Timeout, "it has not answered yet");
        let Ok(entry) = self.unread_entry(&source, baseline, cause) else { return false };
        self.update(|registry| {
            let is_free = registry.source(source.name()).is_none();
            is_free.then(|| registry.put(entry)).is_some()
        })
    }

    /// The sources that run from a [`Baseline`] because they could not be read, by name, and why.
    /// [`Router::refresh`] tries one again.
    pub fn unread(&self) -> Vec<(String, Error)> {
        let unread = |entry: &Arc<Entry>| match &entry.standing {
            Standing::Unread { cause, .. } => Some((entry.tool().name().to_owned(), cause.clone())),
            Standing::Confirmed | Standing::Foreign => None,
        };
        self.snapshot().entries().filter_map(unread).collect()
    }
}
