//! Keeps a call from getting at another operation through its own path.
//!
//! `GET /users/{id}` with `id: export` is `GET /users/export`. That is harmless while the second
//! operation is guarded no more strictly than the first.

use serde_json::{Map, Value};
use sr_model::{Effect, Location, ParameterSpec};
use sr_policy::{Principal, Reached};
use sr_schema::pin_for;

use crate::target::Target;

impl Target<'_> {
    pub(crate) fn reaches_guarded_sibling(
        &self,
        arguments: &Map<String, Value>,
        principal: Option<&Principal>,
    ) -> bool {
        if self.endpoint.http.is_none() {
            return false;
        }
        let siblings = self.entry.contract.paths().also_reached(&self.endpoint, arguments);
        siblings.iter().any(|reached| {
            // One that the registry lacks has been excluded.
            self.registry.find(reached.endpoint.route()).is_none_or(|sibling| {
                sibling.is_stricter_than(self, principal) || sibling.loses_pin(self, reached)
            })
        })
    }

    /// A rule that depends on the arguments counts against the call: those that the server would
    /// see are not the ones that were validated.
    fn is_stricter_than(&self, called: &Self, principal: Option<&Principal>) -> bool {
        let [hidden, own] = [self, called].map(|it| it.rules.view(principal).unwrap_or_default());
        gravity(self.endpoint.effect) > gravity(called.endpoint.effect)
            || !self.rules.always_allows(principal)
            || !hidden.iter().all(|field| own.contains(field))
    }

    /// Whether the request of `called` lacks a pinned value where this operation would look for it.
    fn loses_pin(&self, called: &Self, reached: &Reached) -> bool {
        let pins = &self.entry.options().pin;
        let mut pinned = self.endpoint.parameters.iter().filter(|it| pin_for(it, pins).is_some());
        let is_sent = |wanted: &ParameterSpec| match wanted.location {
            Location::Path => reached.kept_variables.contains(&wanted.wire_name),
            location => (called.endpoint.parameters.iter())
                .any(|it| it.location == location && it.wire_name == wanted.wire_name),
        };
        !pinned.all(is_sent) || self.check_pin_reach().is_err()
    }
}

fn gravity(effect: Effect) -> u8 {
    match effect {
        Effect::ReadOnly => 0,
        Effect::Mutating => 1,
        Effect::Destructive | Effect::Unclassified => 2,
    }
}
