//! The principals that a rule is about.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::truth::{Purpose, Truth};
use crate::{Condition, Principal};

/// Narrows a rule to some principals. Every part that is given must hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Audience {
    pub(crate) subjects: Option<Vec<String>>,
    pub(crate) roles: Option<Vec<String>>,
    pub(crate) attributes: BTreeMap<String, Condition>,
}

impl Audience {
    pub(crate) fn is_everybody(&self) -> bool {
        self.subjects.is_none() && self.roles.is_none() && self.attributes.is_empty()
    }

    pub(crate) fn is_nobody(&self) -> bool {
        [&self.subjects, &self.roles].into_iter().flatten().any(Vec::is_empty)
    }

    /// A missing principal or attribute earns no grant, and cannot be cleared of a restriction.
    pub(crate) fn includes(&self, principal: Option<&Principal>, purpose: Purpose) -> Truth {
        if self.is_everybody() {
            return Truth::Yes;
        }
        let missing = match purpose {
            Purpose::Grant => Truth::No,
            Purpose::Restrict => Truth::Unknown,
        };
        let Some(principal) = principal else { return missing };
        let named = any(&self.subjects, |subject| subject == principal.subject())
            && any(&self.roles, |role| principal.has_role(role));
        let attributes = self.attributes.iter().map(|(name, condition)| {
            principal.attribute(name).map_or(missing, |value| condition.test(value, purpose))
        });
        attributes.fold(named.into(), Truth::min)
    }
}

fn any(list: &Option<Vec<String>>, holds: impl Fn(&str) -> bool) -> bool {
    list.as_ref().is_none_or(|list| list.iter().any(|item| holds(item)))
}

pub(crate) fn names(list: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    list.into_iter().map(Into::into).collect()
}

/// Refuses `null`: a half-written `roles:` must not widen a rule to everybody.
pub(crate) fn present<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    T::deserialize(deserializer).map(Some)
}
