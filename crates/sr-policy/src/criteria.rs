//! What a call must be like for a rule, or an exception to one, to apply.

use sr_model::{Effect, Endpoint, Result};
use sr_schema::Presence;

use crate::Principal;
use crate::argument::{ArgumentTest, Given};
use crate::audience::Audience;
use crate::path::Pattern;
use crate::truth::{Purpose, Truth};

/// Every part that is given must hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Criteria {
    pub(crate) effects: Option<Vec<Effect>>,
    pub(crate) methods: Option<Vec<String>>,
    pub(crate) tags: Option<Vec<String>>,
    /// Each as it is written, and compiled. A policy refuses a rule with a malformed one.
    pub(crate) paths: Option<Vec<(String, Result<Pattern>)>>,
    pub(crate) audience: Audience,
    pub(crate) arguments: Vec<ArgumentTest>,
}

/// What is known about criteria once the endpoint is, so that no call works it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    /// They hold for no call.
    Never,
    /// They hold as far as the endpoint goes.
    Endpoint,
    /// They would, but only the values in a call's path can match their `paths`.
    ByPathValues,
}

/// The arguments that a decision is about.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    Given(&'a Given<'a>),
    /// Any that this endpoint takes, chosen so that criteria hold (`true`) or fail.
    Assumed(&'a Endpoint, bool),
}

impl Criteria {
    pub(crate) fn is_empty(&self) -> bool {
        let is_any_endpoint =
            self.effects.is_none() && self.methods.is_none() && self.tags.is_none();
        is_any_endpoint && self.paths.is_none() && self.is_for_every_call()
    }

    pub(crate) fn is_for_every_call(&self) -> bool {
        self.audience.is_everybody() && self.arguments.is_empty()
    }

    /// What grants goes by the path as the document writes it. What restricts also goes by the
    /// path that is requested.
    pub(crate) fn fit(&self, endpoint: &Endpoint, purpose: Purpose) -> Fit {
        let http = endpoint.http.as_ref();
        let is_method = |name: &String| http.is_some_and(|it| it.method.eq_ignore_ascii_case(name));
        let is_tag = |name: &String| endpoint.tags.iter().any(|tag| tag.eq_ignore_ascii_case(name));
        let is_covered = self.effects.as_ref().is_none_or(|all| all.contains(&endpoint.effect))
            && self.methods.as_ref().is_none_or(|all| all.iter().any(is_method))
            && self.tags.as_ref().is_none_or(|all| all.iter().any(is_tag));
        if !is_covered || self.paths.is_none() {
            return if is_covered { Fit::Endpoint } else { Fit::Never };
        }
        match template(endpoint) {
            Some(template) if self.patterns().any(|it| it.names(&template)) => Fit::Endpoint,
            Some(_)
                if purpose == Purpose::Restrict && http.is_some_and(|it| it.path.contains('{')) =>
            {
                Fit::ByPathValues
            }
            _ => Fit::Never,
        }
    }

    pub(crate) fn holds(
        &self,
        fit: Fit,
        purpose: Purpose,
        principal: Option<&Principal>,
        arguments: Arguments<'_>,
    ) -> Truth {
        let audience = self.audience.includes(principal, purpose);
        if fit == Fit::Never || audience == Truth::No {
            return Truth::No;
        }
        let by_arguments = match arguments {
            Arguments::Given(given) => self.test(fit, purpose, given),
            Arguments::Assumed(..) if fit == Fit::Endpoint && self.arguments.is_empty() => {
                Truth::Yes
            }
            Arguments::Assumed(endpoint, holds) => {
                (holds && self.can_hold(fit, purpose, endpoint)).into()
            }
        };
        audience.min(by_arguments)
    }

    /// Whether ordinary arguments can meet them.
    pub(crate) fn can_hold(&self, fit: Fit, purpose: Purpose, endpoint: &Endpoint) -> bool {
        self.may_cover(fit, endpoint)
            && self.arguments.iter().all(|it| it.presence(endpoint, purpose) != Presence::Absent)
    }

    pub(crate) fn may_cover(&self, fit: Fit, endpoint: &Endpoint) -> bool {
        match fit {
            Fit::Never => false,
            Fit::Endpoint => true,
            Fit::ByPathValues => {
                template(endpoint).is_some_and(|path| self.patterns().any(|it| it.may_meet(&path)))
            }
        }
    }

    fn test(&self, fit: Fit, purpose: Purpose, given: &Given<'_>) -> Truth {
        let requested = |pattern: &Pattern| {
            purpose.fold(given.paths().iter().map(|path| pattern.matches(path, &given.effort)))
        };
        let mut answer = match fit {
            Fit::ByPathValues => purpose.fold(self.patterns().map(requested)),
            Fit::Endpoint | Fit::Never => Truth::Yes,
        };
        for argument in &self.arguments {
            if answer != Truth::No {
                answer = answer.min(argument.test(given, purpose));
            }
        }
        answer
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.paths.iter().flatten().flat_map(|(_, pattern)| pattern)
    }
}

pub(crate) fn template(endpoint: &Endpoint) -> Option<Pattern> {
    Some(Pattern::of_template(endpoint)?.0)
}
