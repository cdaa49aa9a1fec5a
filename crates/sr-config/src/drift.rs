//! How the sources stand against a lock.

use schemarouter::{
    Router,
    drift::{Change, Diff, Severity},
};
use serde::Serialize;
use sr_model::{Fingerprint, Result, ToolDraft, ToolSpec};

use crate::Lock;

/// How one source differs from its locked contract.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceChanges {
    /// The source's name.
    pub name: String,
    /// The fingerprint of what the source says now.
    pub candidate: Fingerprint,
    /// Whether the locked contract stays in force until the candidate is accepted.
    pub pending: bool,
    /// The gravest of the changes.
    pub severity: Option<Severity>,
    /// The changes, gravest first.
    pub changes: Vec<Change>,
}

impl Lock {
    /// The sources of a router that differ from this lock, which they were imported against.
    /// A source that is not locked is compared with an empty contract.
    ///
    /// # Errors
    /// That of a source which runs from the lock unread, since it must not pass for unchanged.
    pub fn changes(&self, router: &Router) -> Result<Vec<SourceChanges>> {
        if let Some((name, error)) = router.unread().into_iter().next() {
            return Err(error.context(format_args!("source `{name}`")));
        }
        let waiting = router.drift();
        let mut sources = Vec::new();
        for now in router.source_contracts() {
            let drift = waiting.iter().find(|drift| drift.tool == now.name());
            let diff = match (drift, self.contract(now.name())) {
                (Some(drift), _) => drift.diff.clone(),
                (None, Some(locked)) => Diff::between(locked, &now),
                (None, None) => {
                    Diff::between(&ToolSpec::new(ToolDraft::new(now.name(), now.kind()))?, &now)
                }
            };
            if drift.is_some() || !diff.is_empty() {
                sources.push(SourceChanges {
                    name: now.name().to_owned(),
                    candidate: drift.map_or_else(|| now.fingerprint(), |drift| drift.candidate),
                    pending: drift.is_some(),
                    severity: diff.severity(),
                    changes: diff.changes().to_vec(),
                });
            }
        }
        Ok(sources)
    }

    /// Locks each contract that is in force in `router`. A pending change is not among them.
    pub fn update(&mut self, router: &Router) {
        let own = |now: &ToolSpec| router.baseline(now.name()).is_none_or(|it| !it.is_foreign());
        router.source_contracts().into_iter().filter(own).for_each(|contract| self.set(contract));
    }
}
