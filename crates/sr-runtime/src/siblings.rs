//! Keeps a call from getting at another operation through its own path.
//!
//! `GET /users/{id}` with `id: export` is `GET /users/export`. That is harmless while the second
//! operation is guarded no more strictly than the first.

use serde_json::{Map, Value};
use sr_model::Effect;
use sr_policy::Principal;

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
        siblings.iter().any(|sibling| {
            // One that the registry lacks has been excluded.
            let sibling = self.registry.find(sibling.route());
            sibling.is_none_or(|sibling| sibling.is_stricter_than(self, principal))
        })
    }

    /// A rule that depends on the arguments counts against the call: those that the server would
    /// see are not the ones that were validated.
    fn is_stricter_than(&self, called: &Self, principal: Option<&Principal>) -> bool {
        let is_applied = |name| called.entry.pins_of(&called.endpoint).any(|(own, _)| own == name);
        let [hidden, own] = [self, called].map(|it| it.rules.view(principal).unwrap_or_default());
        gravity(self.endpoint.effect) > gravity(called.endpoint.effect)
            || !self.rules.always_allows(principal)
            || !self.entry.pins_of(&self.endpoint).all(|(name, _)| is_applied(name))
            || self.check_pin_reach().is_err()
            || !hidden.iter().all(|field| own.contains(field))
    }
}

fn gravity(effect: Effect) -> u8 {
    match effect {
        Effect::ReadOnly => 0,
        Effect::Mutating => 1,
        Effect::Destructive | Effect::Unclassified => 2,
    }
}
