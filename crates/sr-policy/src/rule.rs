//! One line of policy.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sr_model::{Effect, Endpoint};

use crate::audience::{Audience, names, present};
use crate::condition::{Over, Truth};
use crate::{Condition, Globs, Principal};

/// Allows, asks about or denies the calls that meet all of its parts.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Rule {
    pub(crate) verdict: Verdict,
    pub(crate) routes: Globs,
    pub(crate) audience: Audience,
    pub(crate) arguments: BTreeMap<String, Condition>,
    pub(crate) reason: Option<Arc<str>>,
    effects: Option<Vec<Effect>>,
}

/// What policy says about a call. A greater verdict beats a lesser one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It runs.
    Allow,
    /// It runs once somebody approves it.
    Ask,
    /// It does not run.
    Deny,
}

impl Rule {
    /// Lets calls to these routes run, unless another rule asks or denies.
    pub fn allow(routes: impl Into<Globs>) -> Self {
        Self::new(Verdict::Allow, routes.into())
    }

    /// Lets calls to these routes run once approved, unless another rule denies.
    pub fn ask(routes: impl Into<Globs>) -> Self {
        Self::new(Verdict::Ask, routes.into())
    }

    /// Refuses calls to these routes, whatever other rules say.
    pub fn deny(routes: impl Into<Globs>) -> Self {
        Self::new(Verdict::Deny, routes.into())
    }

    fn new(verdict: Verdict, routes: Globs) -> Self {
        let (audience, arguments) = Default::default();
        Self { verdict, routes, audience, arguments, reason: None, effects: None }
    }

    /// Only endpoints with one of these effects.
    #[must_use]
    pub fn effects(mut self, effects: impl IntoIterator<Item = Effect>) -> Self {
        self.effects = Some(effects.into_iter().collect());
        self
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

    /// Only calls whose argument at the dotted `path` meets `condition`. An argument that is left
    /// out meets none. In a list, `allow` needs every item to meet it; `ask` and `deny` need one.
    #[must_use]
    pub fn argument(mut self, path: impl Into<String>, condition: Condition) -> Self {
        self.arguments.insert(path.into(), condition);
        self
    }

    /// Words for whoever is refused or asked.
    #[must_use]
    pub fn reason(mut self, reason: impl Into<String>) -> Self {
        self.reason = Some(reason.into().into());
        self
    }

    pub(crate) fn covers(&self, effect: Effect) -> bool {
        self.effects.as_ref().is_none_or(|effects| effects.contains(&effect))
    }

    pub(crate) fn is_unconditional(&self) -> bool {
        self.audience.is_everybody() && self.arguments.is_empty()
    }

    pub(crate) fn includes(&self, principal: Option<&Principal>) -> Truth {
        self.audience.includes(principal, self.verdict.over())
    }

    pub(crate) fn accepts(&self, endpoint: &Endpoint, arguments: &Map<String, Value>) -> Truth {
        let answers = self.arguments.iter().map(|(path, condition)| match self.verdict.over() {
            Over::Every => condition.test_path(arguments, path, Over::Every),
            Over::Any => condition.test_namesakes(endpoint, arguments, path),
        });
        answers.fold(Truth::Yes, Truth::min)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.routes)?;
        let tested: Vec<_> = self.arguments.keys().map(String::as_str).collect();
        if tested.is_empty() { Ok(()) } else { write!(f, " (testing {})", tested.join(", ")) }
    }
}

impl Verdict {
    /// The verdict's name in configuration and JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    fn over(self) -> Over {
        match self {
            Self::Allow => Over::Every,
            Self::Ask | Self::Deny => Over::Any,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a rule, such as `allow: shop.addNote`")]
struct Written {
    #[serde(deserialize_with = "present")]
    allow: Option<Globs>,
    #[serde(deserialize_with = "present")]
    ask: Option<Globs>,
    #[serde(deserialize_with = "present")]
    deny: Option<Globs>,
    #[serde(deserialize_with = "present")]
    effects: Option<Vec<Effect>>,
    #[serde(deserialize_with = "present")]
    subjects: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    roles: Option<Vec<String>>,
    attributes: BTreeMap<String, Condition>,
    arguments: BTreeMap<String, Condition>,
    reason: Option<Arc<str>>,
}

impl TryFrom<Written> for Rule {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { effects, subjects, roles, attributes, arguments, reason, .. } = written;
        let (verdict, routes) = match (written.allow, written.ask, written.deny) {
            (Some(routes), None, None) => (Verdict::Allow, routes),
            (None, Some(routes), None) => (Verdict::Ask, routes),
            (None, None, Some(routes)) => (Verdict::Deny, routes),
            _ => return Err("a rule has exactly one of `allow`, `ask` and `deny`"),
        };
        let audience = Audience { subjects, roles, attributes };
        Ok(Self { verdict, routes, audience, arguments, reason, effects })
    }
}
