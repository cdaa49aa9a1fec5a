//! One line of policy.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sr_model::{Effect, Endpoint, Error, ErrorCode, Result};

use crate::argument::ArgumentTest;
use crate::audience::names;
use crate::criteria::{Arguments, Criteria, Fit};
use crate::path::Pattern;
use crate::truth::{Purpose, Truth};
use crate::{Condition, Globs, Principal};

/// Allows, asks about or denies the calls that meet all of its parts and none of its exceptions.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "crate::written::Written")]
pub struct Rule {
    pub(crate) verdict: Verdict,
    pub(crate) routes: Globs,
    pub(crate) criteria: Criteria,
    pub(crate) exceptions: Vec<Criteria>,
    pub(crate) reason: Option<Arc<str>>,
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

    pub(crate) fn new(verdict: Verdict, routes: Globs) -> Self {
        Self {
            verdict,
            routes,
            criteria: Criteria::default(),
            exceptions: Vec::new(),
            reason: None,
        }
    }

    /// Only endpoints with one of these effects.
    #[must_use]
    pub fn effects(mut self, effects: impl IntoIterator<Item = Effect>) -> Self {
        self.criteria.effects = Some(effects.into_iter().collect());
        self
    }

    /// Only HTTP endpoints whose path fits one of these, such as `/admin/*` or `/users/{id}`.
    #[must_use]
    pub fn paths(mut self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.criteria.paths = Some(compile_paths(names(paths)));
        self
    }

    /// Only HTTP endpoints with one of these methods.
    #[must_use]
    pub fn methods(mut self, methods: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.criteria.methods = Some(names(methods));
        self
    }

    /// Only endpoints that their source gives one of these tags.
    #[must_use]
    pub fn tags(mut self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.criteria.tags = Some(names(tags));
        self
    }

    /// Only principals with one of these subjects.
    #[must_use]
    pub fn subjects(mut self, subjects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.criteria.audience.subjects = Some(names(subjects));
        self
    }

    /// Only principals with one of these roles.
    #[must_use]
    pub fn roles(mut self, roles: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.criteria.audience.roles = Some(names(roles));
        self
    }

    /// Only principals whose attribute meets `condition`.
    #[must_use]
    pub fn attribute(mut self, name: impl Into<String>, condition: Condition) -> Self {
        self.criteria.audience.attributes.insert(name.into(), condition);
        self
    }

    /// Only calls whose argument at the dotted `path` meets `condition`. An argument that is left
    /// out meets none. In a list, `allow` needs every item to meet it; `ask` and `deny` need one.
    #[must_use]
    pub fn argument(mut self, path: impl Into<String>, condition: Condition) -> Self {
        let test = ArgumentTest::new(path.into(), condition);
        self.criteria.arguments.retain(|earlier| earlier.path != test.path);
        self.criteria.arguments.push(test);
        self
    }

    /// Leaves out the calls that meet all the conditions which `exception` adds to a blank rule.
    ///
    /// ```
    /// let rule = sr_policy::Rule::deny("*").paths(["/admin/*"]).unless(|it| it.roles(["admin"]));
    /// ```
    #[must_use]
    pub fn unless(mut self, exception: impl FnOnce(Self) -> Self) -> Self {
        self.exceptions.push(exception(Self::new(self.verdict, self.routes.clone())).criteria);
        self
    }

    /// Words for whoever is refused or asked.
    #[must_use]
    pub fn reason(mut self, reason: impl Into<String>) -> Self {
        self.reason = Some(reason.into().into());
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.exceptions.iter().any(Criteria::is_empty) {
            let message = "`unless` needs a condition; without one its rule would never apply";
            return Err(Error::new(ErrorCode::InvalidConfig, message));
        }
        let all = self.exceptions.iter().chain([&self.criteria]);
        let mut paths = all.flat_map(|criteria| criteria.paths.iter().flatten());
        paths.try_for_each(|(_, pattern)| pattern.as_ref().map(drop).map_err(Error::clone))
    }

    pub(crate) fn purpose(&self) -> Purpose {
        match self.verdict {
            Verdict::Allow => Purpose::Grant,
            Verdict::Ask | Verdict::Deny => Purpose::Restrict,
        }
    }

    pub(crate) fn fit(&self, endpoint: &Endpoint) -> Fit {
        self.criteria.fit(endpoint, self.purpose())
    }

    pub(crate) fn may_cover(&self, endpoint: &Endpoint) -> bool {
        self.criteria.may_cover(self.fit(endpoint), endpoint)
    }

    /// Whether it applies to every call of an endpoint that it fits.
    pub(crate) fn is_unconditional(&self) -> bool {
        self.criteria.is_for_every_call() && self.exceptions.is_empty()
    }

    pub(crate) fn includes(&self, principal: Option<&Principal>) -> Truth {
        self.criteria.audience.includes(principal, self.purpose())
    }

    /// An exception to a restriction is a grant, and is read as strictly; and the other way round.
    pub(crate) fn applies(
        &self,
        fit: Fit,
        exception_fits: &[Fit],
        principal: Option<&Principal>,
        arguments: Arguments<'_>,
    ) -> Truth {
        let mut answer = self.criteria.holds(fit, self.purpose(), principal, arguments);
        let arguments = match arguments {
            Arguments::Assumed(endpoint, applies) => Arguments::Assumed(endpoint, !applies),
            Arguments::Given(_) => arguments,
        };
        for (exception, fit) in self.exceptions.iter().zip(exception_fits) {
            if answer != Truth::No {
                answer = answer.min(!exception.holds(
                    *fit,
                    self.purpose().opposite(),
                    principal,
                    arguments,
                ));
            }
        }
        answer
    }
}

pub(crate) fn compile_paths(paths: Vec<String>) -> Vec<(String, Result<Pattern>)> {
    paths.into_iter().map(|written| (written.clone(), Pattern::of_rule(&written))).collect()
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.routes)?;
        let Criteria { methods, paths, tags, arguments, .. } = &self.criteria;
        let paths = paths.iter().flatten().map(|(written, _)| written);
        let lists: [(_, Vec<_>); 3] = [
            ("for", methods.iter().flatten().chain(paths).cloned().collect()),
            ("tagged", tags.iter().flatten().cloned().collect()),
            ("testing", arguments.iter().map(|test| test.path.clone()).collect()),
        ];
        for (what, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
            write!(f, " ({what} {})", list.join(", "))?;
        }
        if self.exceptions.is_empty() { Ok(()) } else { f.write_str(" (with exceptions)") }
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
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
