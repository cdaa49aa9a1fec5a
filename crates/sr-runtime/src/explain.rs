//! Which rule decides a call.

use serde::Serialize;
use sr_model::{Call, Effect, Result};
use sr_policy::{Basis, Decision};

use crate::View;

/// Why a call would run, wait for approval or be refused.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// `tool.endpoint`.
    pub route: String,
    /// What a call does to the world.
    pub effect: Effect,
    /// The verdict and the rule that gives it.
    #[serde(flatten)]
    pub decision: Decision,
    /// The same as a sentence.
    pub explanation: String,
    /// Every rule that concerns the route and the principal.
    pub rules: Vec<NumberedRule>,
    /// The names of the pinned arguments.
    pub pinned: Vec<String>,
}

/// A rule, as an [`Explanation`] quotes it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NumberedRule {
    /// Its place in the policy, counted from one.
    pub number: usize,
    /// Its verdict, its globs and the arguments that it tests.
    pub rule: String,
}

impl View {
    /// Says how policy would judge a call, whose arguments need not be complete.
    ///
    /// It is for operators: it quotes rules, and admits that a concealed route exists.
    ///
    /// # Errors
    /// `unknown_route`, or the error of the source's import.
    pub fn explain(&self, call: &Call) -> Result<Explanation> {
        let principal = self.principal();
        let missing = || self.registry.missing(&call.route, principal);
        let target = self.registry.find(&call.route).ok_or_else(missing)?;
        let target = target.with_content_type(call.content_type.as_deref())?;
        let pinned: Vec<_> = target.entry.pinned_parameters(&target.endpoint).collect();
        let mut arguments = call.arguments.clone();
        let filled = pinned.iter().try_for_each(|&(parameter, pin)| {
            pin.resolve(principal).map(|value| drop(arguments.insert(parameter.to_owned(), value)))
        });
        let decision = match filled {
            _ if !target.is_visible(principal) => Decision::denial(Basis::Concealed),
            Err(_) => Decision::denial(Basis::Pin),
            _ if target.invoker().serves(principal).is_err() => {
                Decision::denial(Basis::Credentials)
            }
            _ if target.check_pin_reach().is_err() => Decision::denial(Basis::PinOutOfReach),
            Ok(()) => target.decide(&target.endpoint, &arguments, principal),
        };
        let rules = target.rules.rules(principal);
        Ok(Explanation {
            route: call.route.clone(),
            effect: target.endpoint.effect,
            explanation: decision.to_string(),
            decision,
            rules: rules
                .map(|(number, rule)| NumberedRule { number, rule: rule.to_string() })
                .collect(),
            pinned: pinned.iter().map(|&(parameter, _)| parameter.to_owned()).collect(),
        })
    }
}
