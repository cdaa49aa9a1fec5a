//! What the rules say about one route.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use sr_model::{Effect, Endpoint};
use sr_schema::ValidCall;

use crate::argument::Given;
use crate::criteria::{Arguments, Fit};
use crate::table::Matches;
use crate::truth::Truth;
use crate::{Basis, Decision, Policy, Principal, Reads, Rule, Ruling, Verdict};

/// The part of a [`Policy`] that concerns one endpoint.
#[derive(Debug)]
pub struct RoutePolicy {
    policy: Policy,
    endpoint: Endpoint,
    rules: Matches,
    access: Matches,
    /// By a rule's position: how it fits the endpoint, then how each of its exceptions does.
    /// Most rules fit the whole endpoint and have no exception, and are left out.
    fits: HashMap<usize, (Fit, Vec<Fit>)>,
}

impl RoutePolicy {
    pub(crate) fn new(policy: &Policy, endpoint: &Endpoint) -> Self {
        // Of the rules that always apply, only the first of each verdict can decide.
        let (mut certain, mut fits) = (HashSet::new(), HashMap::new());
        let rules = policy.rules.matches(endpoint.route(), |position, rule| {
            let fit = rule.fit(endpoint);
            let is_certain = fit == Fit::Endpoint && rule.is_unconditional();
            let counts = fit != Fit::Never && (!is_certain || certain.insert(rule.verdict));
            if counts && (fit != Fit::Endpoint || !rule.exceptions.is_empty()) {
                let opposite = rule.purpose().opposite();
                let exceptions = rule.exceptions.iter().map(|it| it.fit(endpoint, opposite));
                fits.insert(position, (fit, exceptions.collect()));
            }
            counts
        });
        let access = policy.access.matches(endpoint.route(), |_, _| true);
        Self { policy: policy.clone(), endpoint: endpoint.clone(), rules, access, fits }
    }

    /// The output fields that are hidden from the principal, or `None` when the whole route is.
    pub fn view(&self, principal: Option<&Principal>) -> Option<Vec<&str>> {
        self.policy.view(&self.access, principal)
    }

    /// Judges a call. One that is not for this very endpoint is denied.
    pub fn judge(&self, call: ValidCall, principal: Option<&Principal>) -> Ruling {
        let decision = self.decide_for(call.endpoint(), call.arguments(), principal);
        Ruling::new(call, principal.cloned(), decision)
    }

    /// What would be decided about a call with these arguments. It grants nothing.
    pub fn decide(
        &self,
        arguments: &Map<String, Value>,
        principal: Option<&Principal>,
    ) -> Decision {
        self.decide_for(&self.endpoint, arguments, principal)
    }

    /// [`RoutePolicy::decide`] for one [variant](Endpoint::variants) of the endpoint.
    pub fn decide_for(
        &self,
        variant: &Endpoint,
        arguments: &Map<String, Value>,
        principal: Option<&Principal>,
    ) -> Decision {
        if variant.route() != self.endpoint.route() || variant.effect != self.endpoint.effect {
            return Decision::denial(Basis::Concealed);
        }
        let given = Given::new(variant, arguments);
        let decision = self.weigh(principal, |_| Arguments::Given(&given));
        if !decision.is_denial() || decision.basis() != Basis::Default {
            return decision;
        }
        let mut granting = self.matching().filter(|(_, rule)| rule.verdict != Verdict::Deny);
        granting.next().map_or(decision, |(number, _)| Decision::unmet(number))
    }

    /// The most that any arguments could earn, for listings. `deny` means that no call can run.
    pub fn best_case(&self, principal: Option<&Principal>) -> Decision {
        let meeting = |most: Verdict| {
            self.weigh(principal, |rule| {
                let helps = rule.verdict <= most && rule.includes(principal) == Truth::Yes;
                Arguments::Assumed(&self.endpoint, helps)
            })
        };
        match meeting(Verdict::Allow) {
            decision if decision.basis() == Basis::Default && decision.is_denial() => {
                meeting(Verdict::Ask)
            }
            decision => decision,
        }
    }

    /// The earlier name of [`RoutePolicy::best_case`].
    #[doc(hidden)]
    pub fn foresee(&self, principal: Option<&Principal>) -> Decision {
        self.best_case(principal)
    }

    /// Whether the principal's calls run without approval, whatever their arguments.
    pub fn always_allows(&self, principal: Option<&Principal>) -> bool {
        let worst =
            |rule: &Rule| Arguments::Assumed(&self.endpoint, rule.verdict != Verdict::Allow);
        self.weigh(principal, worst).verdict() == Verdict::Allow
    }

    /// The rules that match the route and may concern the principal, numbered from one.
    pub fn rules(&self, principal: Option<&Principal>) -> impl Iterator<Item = (usize, &Rule)> {
        self.matching().filter(move |(_, rule)| rule.includes(principal) != Truth::No)
    }

    fn matching(&self) -> impl Iterator<Item = (usize, &Rule)> {
        let policy = &self.policy.rules;
        let matching = policy.at(policy.globs.owners(self.endpoint.route()));
        let covering = matching.filter(|(_, rule)| rule.may_cover(&self.endpoint));
        covering.map(|(position, rule)| (position + 1, rule))
    }

    fn weigh<'a>(
        &self,
        principal: Option<&Principal>,
        arguments: impl Fn(&Rule) -> Arguments<'a>,
    ) -> Decision {
        if self.view(principal).is_none() {
            return Decision::denial(Basis::Concealed);
        }
        let rules = self.policy.rules.concerning(&self.rules, principal);
        let decisions = rules.filter_map(|(position, rule)| {
            let fits = self.fits.get(&position).map(|(fit, exceptions)| (*fit, &**exceptions));
            let (fit, exceptions) = fits.unwrap_or((Fit::Endpoint, &[]));
            match rule.applies(fit, exceptions, principal, arguments(rule)) {
                Truth::No => None,
                Truth::Unknown => Some((Verdict::Deny, Basis::Unevaluable, position, rule)),
                Truth::Yes => Some((rule.verdict, Basis::Rule, position, rule)),
            }
        });
        let strongest =
            decisions.max_by_key(|&(verdict, _, position, _)| (verdict, Reverse(position)));
        let decision = match strongest {
            Some((verdict, basis, position, rule)) => {
                Decision::new(verdict, basis).by_rule(position + 1, rule)
            }
            None => Decision::new(self.default_verdict(), Basis::Default),
        };
        if decision.verdict() == Verdict::Allow && self.policy.approval.covers(self.endpoint.effect)
        {
            return Decision::new(Verdict::Ask, Basis::ApprovalMode);
        }
        decision
    }

    fn default_verdict(&self) -> Verdict {
        match (self.endpoint.effect, self.policy.reads) {
            (Effect::ReadOnly, Reads::Allow) => Verdict::Allow,
            (Effect::ReadOnly, Reads::Deny)
            | (Effect::Mutating | Effect::Destructive | Effect::Unclassified, _) => Verdict::Deny,
        }
    }
}
