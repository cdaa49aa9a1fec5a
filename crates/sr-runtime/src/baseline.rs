//! A contract from an earlier time, and how far a source is held to it.

use sr_model::{Effect, Endpoint, Error, Result, ToolSpec};
use sr_ports::Adapter;

/// What [`Router::add_against`](crate::Router::add_against) compares a source with.
///
/// Whatever its kind, its effects are derived again, so that editing it makes no write a read.
#[derive(Clone, Debug)]
pub struct Baseline {
    contract: ToolSpec,
    /// Whether a grave change from it waits to be accepted.
    pub(crate) holds_changes: bool,
    /// Whether it serves while the source cannot be read.
    pub(crate) stands_in: bool,
    is_foreign: bool,
}

impl Baseline {
    /// A contract that somebody reviewed. It stays in force while a change waits to be accepted,
    /// and while the source cannot be read.
    pub fn reviewed(contract: ToolSpec) -> Self {
        Self { contract, holds_changes: true, stands_in: true, is_foreign: false }
    }

    /// A contract that somebody else may have written. It never serves a call unless the source
    /// confirms it: while a change from it waits, every endpoint is suspended.
    pub fn foreign(contract: ToolSpec) -> Self {
        Self { contract, holds_changes: true, stands_in: false, is_foreign: true }
    }

    /// The same contract, only to serve while the source cannot be read. It holds up no change.
    #[must_use]
    pub fn fallback_only(self) -> Self {
        Self { holds_changes: false, ..self }
    }

    /// Whether it is [foreign](Baseline::foreign).
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    /// Its contract.
    pub fn contract(&self) -> &ToolSpec {
        &self.contract
    }

    /// Its contract with the effects that the adapter gives such endpoints. Where the adapter
    /// does not say, no effect is milder than the one that the source declares `now`.
    pub(crate) fn with_true_effects(
        &self,
        adapter: &dyn Adapter,
        now: Option<&ToolSpec>,
    ) -> Result<ToolSpec> {
        let effect = |endpoint: Endpoint| {
            let declared = now.and_then(|now| now.endpoint(&endpoint.name)).map(|it| it.effect);
            let graver = declared.filter(|it| gravity(*it) > gravity(endpoint.effect));
            adapter.effect_of(&endpoint).or(graver).unwrap_or(endpoint.effect)
        };
        let effects: Vec<_> = self.contract.endpoints().map(effect).collect();
        if self.contract.endpoints().map(|endpoint| endpoint.effect).eq(effects.iter().copied()) {
            return Ok(self.contract.clone());
        }
        let mut draft = self.contract.to_draft();
        draft.endpoints.iter_mut().zip(effects).for_each(|(it, effect)| it.effect = effect);
        ToolSpec::new(draft)
    }
}

/// What backs the contract that is in force.
#[derive(Clone)]
pub(crate) enum Standing {
    /// The source gave it, or somebody reviewed it.
    Confirmed,
    /// It is a foreign baseline that the source contradicts.
    Foreign,
    /// It is a baseline that stands in for a source that has not been read.
    Unread { cause: Error, holds_changes: bool },
}

fn gravity(effect: Effect) -> u8 {
    match effect {
        Effect::ReadOnly => 0,
        Effect::Unclassified => 1,
        Effect::Mutating => 2,
        Effect::Destructive => 3,
    }
}
