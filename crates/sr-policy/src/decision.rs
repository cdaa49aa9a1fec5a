//! A verdict and its grounds.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sr_model::{Effect, Endpoint, Error, ErrorCode};

use crate::{Rule, Verdict};

/// What policy says about a call, and why. It holds no argument and nothing about the principal.
///
/// It displays as a sentence, and serialises as `{"verdict", "basis", "rule", "reason"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    verdict: Verdict,
    basis: Basis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<Arc<str>>,
}

/// What a [`Decision`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// No rule applies, so only a read-only endpoint runs, and that only while reads need no rule.
    Default,
    /// A rule applies.
    Rule,
    /// A rule would grant it, but for its conditions on the arguments or the principal.
    Unmet,
    /// A rule cannot be evaluated.
    Unevaluable,
    /// The call is allowed, but the approval mode covers it.
    ApprovalMode,
    /// Access rules do not show the route to the principal.
    Concealed,
    /// An argument is pinned to something that the principal lacks.
    Pin,
    /// The source has no credentials for the principal.
    Credentials,
    /// The run may only read.
    ReadOnlyRun,
    /// The call fits no contract in force, so no rule was weighed.
    Contract,
    /// The call's URL also fits another operation, which is guarded more strictly.
    OtherOperation,
    /// The endpoint takes a pinned name only where the pin cannot set it.
    PinOutOfReach,
}

impl Decision {
    pub(crate) fn new(verdict: Verdict, basis: Basis) -> Self {
        Self { verdict, basis, rule: None, reason: None }
    }

    pub(crate) fn by_rule(self, number: usize, rule: &Rule) -> Self {
        Self { rule: Some(number), reason: rule.reason.clone(), ..self }
    }

    pub(crate) fn unmet(number: usize) -> Self {
        Self { rule: Some(number), ..Self::denial(Basis::Unmet) }
    }

    /// A denial that is made before any rule is weighed.
    pub fn denial(basis: Basis) -> Self {
        Self::new(Verdict::Deny, basis)
    }

    /// Whether the call runs, waits for approval or is refused.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the call is refused.
    pub fn is_denial(&self) -> bool {
        self.verdict == Verdict::Deny
    }

    /// What the verdict rests on.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// The rule that decides, numbered from one.
    pub fn rule(&self) -> Option<usize> {
        self.rule
    }

    /// The error for a call that this decision stops: `approval_required` if it asks, else
    /// `policy_denied`. It quotes no glob, since a glob can name a concealed route.
    pub fn refusal(&self, endpoint: &Endpoint) -> Error {
        let (route, effect) = (endpoint.route(), endpoint.effect);
        if self.verdict == Verdict::Ask {
            let message = format!("`{route}` needs approval: {self}");
            return Error::new(ErrorCode::ApprovalRequired, message)
                .with_help("nobody who could approve it was there");
        }
        let message = format!("`{route}` is {effect} and may not run: {self}");
        let error = Error::new(ErrorCode::PolicyDenied, message);
        match (self.basis, effect) {
            (Basis::Default, Effect::Unclassified) => error.with_help(format!(
                "if it only reads, list it under its source's `read_only`; \
                 otherwise add `- allow: {route}` or `- ask: {route}` under `policy`"
            )),
            (Basis::Default, _) => error
                .with_help(format!("add `- allow: {route}` or `- ask: {route}` under `policy`")),
            (Basis::Unevaluable, _) => error.with_help(
                "the rule tests a value of another type, a path with `..`, a body that \
                 hides its members, too many values, or a principal or attribute that is missing",
            ),
            (Basis::OtherOperation, _) => {
                error.with_help("if another route is meant, call that; `search` finds routes")
            }
            _ => error,
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = self.rule.unwrap_or_default();
        match (self.basis, self.verdict) {
            (Basis::Default, Verdict::Allow) => write!(f, "read-only endpoints need no rule"),
            (Basis::Default, _) => write!(f, "no policy rule allows it"),
            (Basis::Rule, Verdict::Allow) => write!(f, "policy rule {rule} allows it"),
            (Basis::Rule, Verdict::Ask) => write!(f, "policy rule {rule} asks for approval"),
            (Basis::Rule, Verdict::Deny) => write!(f, "policy rule {rule} denies it"),
            (Basis::Unmet, _) => {
                write!(f, "policy rule {rule} is only for other arguments or another principal")
            }
            (Basis::Credentials, _) => write!(f, "the source has no credentials for this caller"),
            (Basis::Unevaluable, _) => write!(f, "policy rule {rule} cannot be evaluated"),
            (Basis::ApprovalMode, _) => write!(f, "the `approval` setting asks for approval"),
            (Basis::Concealed, _) => write!(f, "no access rule shows it to this principal"),
            (Basis::ReadOnlyRun, _) => write!(f, "only read-only endpoints run here"),
            (Basis::Contract, _) => write!(f, "the call fits no contract in force"),
            (Basis::OtherOperation, _) => {
                write!(f, "with these arguments the server could take it for another operation")
            }
            (Basis::PinOutOfReach, _) => {
                write!(f, "it takes a pinned name where the pin cannot set it")
            }
            (Basis::Pin, _) => write!(f, "the principal lacks an attribute that a pin needs"),
        }?;
        self.reason.as_ref().map_or(Ok(()), |reason| write!(f, " ({reason})"))
    }
}
