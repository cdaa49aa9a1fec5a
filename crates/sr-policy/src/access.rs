//! Which routes and fields a principal can see at all.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::audience::{Audience, names, present};
use crate::truth::{Purpose, Truth};
use crate::{Condition, Globs, Principal};

/// Shows routes to some principals, or conceals them.
///
/// Once a policy has any access rule, a route exists for a principal only if a rule allows it and
/// none denies it. Seeing a route grants no call: [`Rule`](crate::Rule)s still decide.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct AccessRule {
    pub(crate) routes: Globs,
    pub(crate) audience: Audience,
    pub(crate) hidden: Vec<String>,
    shows: bool,
}

impl AccessRule {
    /// Shows these routes.
    pub fn allow(routes: impl Into<Globs>) -> Self {
        Self { routes: routes.into(), audience: Audience::default(), hidden: vec![], shows: true }
    }

    /// Conceals these routes, whatever other access rules say.
    pub fn deny(routes: impl Into<Globs>) -> Self {
        Self { shows: false, ..Self::allow(routes) }
    }

    /// Only principals with one of these subjects.
    #[must_use]
    pub fn subjects(mut self, subjects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.audience.subjects = Some(names(subjects));
        self
    }

    /// Only principals with one of these roles.
    #[must_use]
    pub fn roles(mut self, roles: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.audience.roles = Some(names(roles));
        self
    }

    /// Only principals whose attribute meets `condition`.
    #[must_use]
    pub fn attribute(mut self, name: impl Into<String>, condition: Condition) -> Self {
        self.audience.attributes.insert(name.into(), condition);
        self
    }

    /// Hides these output fields from the rule's principals, even if another rule shows the route
    /// without hiding them.
    #[must_use]
    pub fn hide(mut self, fields: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.hidden.extend(names(fields));
        self
    }
}

/// The fields that `rules`, all of which match one route, hide from the principal; `None` when the
/// route itself is concealed.
pub(crate) fn hidden_fields<'a>(
    rules: impl Iterator<Item = &'a AccessRule>,
    principal: &Principal,
) -> Option<Vec<&'a str>> {
    let (mut shown, mut hidden) = (false, Vec::new());
    for rule in rules {
        let includes = |purpose| rule.audience.includes(Some(principal), purpose);
        if rule.shows {
            shown |= includes(Purpose::Grant) == Truth::Yes;
        }
        if includes(Purpose::Restrict) != Truth::No {
            if !rule.shows {
                return None;
            }
            hidden.extend(rule.hidden.iter().map(String::as_str));
        }
    }
    shown.then_some(hidden)
}

impl fmt::Display for AccessRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", if self.shows { "allow" } else { "deny" }, self.routes)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an access rule, such as `allow: shop.*`")]
struct Written {
    #[serde(deserialize_with = "present")]
    allow: Option<Globs>,
    #[serde(deserialize_with = "present")]
    deny: Option<Globs>,
    #[serde(deserialize_with = "present")]
    subjects: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    roles: Option<Vec<String>>,
    attributes: BTreeMap<String, Condition>,
    hide: Vec<String>,
}

impl TryFrom<Written> for AccessRule {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { allow, deny, subjects, roles, attributes, hide } = written;
        let rule = match (allow, deny) {
            (Some(routes), None) => Self::allow(routes).hide(hide),
            (None, Some(routes)) if hide.is_empty() => Self::deny(routes),
            (None, Some(_)) => {
                return Err("`deny` conceals whole routes; `hide` goes with `allow`");
            }
            _ => return Err("an access rule has exactly one of `allow` and `deny`"),
        };
        Ok(Self { audience: Audience { subjects, roles, attributes }, ..rule })
    }
}
