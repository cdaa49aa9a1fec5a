//! The rules as a whole, and what they say about one route.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value};
use sr_model::{Effect, Endpoint, Result};
use sr_schema::ValidCall;

use crate::condition::Truth;
use crate::table::{Matches, Table};
use crate::{AccessRule, ApprovalMode, Authorized, Basis, Decision, Ledger, Principal};
use crate::{Rule, Ruling, Verdict, access};

/// Compiled rules. The default lets read-only endpoints run and nothing else. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(crate) rules: Arc<Table<Rule>>,
    pub(crate) access: Arc<Table<AccessRule>>,
    approval: ApprovalMode,
}

impl Policy {
    /// Compiles rules. Deny beats ask beats allow, in any order.
    ///
    /// # Errors
    /// `invalid_config` when a glob is malformed.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Result<Self> {
        Ok(Self { rules: Arc::new(Table::new(rules.into_iter().collect())?), ..Self::default() })
    }

    /// Sets the rules that say who sees which routes.
    ///
    /// # Errors
    /// `invalid_config` when a glob is malformed.
    pub fn with_access(self, rules: impl IntoIterator<Item = AccessRule>) -> Result<Self> {
        Ok(Self { access: Arc::new(Table::new(rules.into_iter().collect())?), ..self })
    }

    /// Demands approval for more calls than `ask` rules do.
    #[must_use]
    pub fn with_approval(self, approval: ApprovalMode) -> Self {
        Self { approval, ..self }
    }

    /// Whether principals may see different things.
    pub fn has_access_rules(&self) -> bool {
        !self.access.rules.is_empty()
    }

    /// Whether the principal could see a route of this name, registered or not.
    pub fn shows(&self, route: &str, principal: Option<&Principal>) -> bool {
        self.view(&self.access.matches(route, |_| true), principal).is_some()
    }

    fn view<'a>(&'a self, route: &'a Matches, who: Option<&Principal>) -> Option<Vec<&'a str>> {
        if !self.has_access_rules() {
            return Some(Vec::new());
        }
        let who = who?;
        access::hidden_fields(self.access.concerning(route, Some(who)).map(|(_, rule)| rule), who)
    }

    /// Matches the globs against one endpoint. Keep the result, and no call matches a glob again.
    pub fn route(&self, endpoint: &Endpoint) -> RoutePolicy {
        // Of the rules that always apply, only the first of each verdict can decide.
        let mut certain = HashSet::new();
        let rules = self.rules.matches(endpoint.route(), |rule| {
            rule.covers(endpoint.effect)
                && (!rule.is_unconditional() || certain.insert(rule.verdict))
        });
        let access = self.access.matches(endpoint.route(), |_| true);
        RoutePolicy { policy: self.clone(), endpoint: endpoint.clone(), rules, access }
    }

    /// Judges one call that has no principal, no approver and no budget.
    ///
    /// # Errors
    /// `policy_denied`, or `approval_required` where a rule asks.
    pub fn authorize(&self, call: ValidCall) -> Result<Authorized> {
        let permit = self.route(call.endpoint()).judge(call, None).permit()?;
        permit.unasked()?.charge(&Ledger::default(), true)
    }
}

/// The part of a [`Policy`] that concerns one endpoint.
#[derive(Debug)]
pub struct RoutePolicy {
    policy: Policy,
    endpoint: Endpoint,
    rules: Matches,
    access: Matches,
}

impl RoutePolicy {
    /// The output fields that are hidden from the principal, or `None` when the whole route is.
    pub fn view(&self, principal: Option<&Principal>) -> Option<Vec<&str>> {
        self.policy.view(&self.access, principal)
    }

    /// Judges a call. One that is not for this very endpoint is denied.
    pub fn judge(&self, call: ValidCall, principal: Option<&Principal>) -> Ruling {
        let (mine, theirs) = (&self.endpoint, call.endpoint());
        let decision = if mine.route() == theirs.route() && mine.effect == theirs.effect {
            self.decide(call.arguments(), principal)
        } else {
            Decision::new(Verdict::Deny, Basis::Concealed)
        };
        Ruling::new(call, principal.cloned(), decision)
    }

    /// What would be decided about a call with these arguments. It grants nothing.
    pub fn decide(
        &self,
        arguments: &Map<String, Value>,
        principal: Option<&Principal>,
    ) -> Decision {
        let decision = self.weigh(principal, |rule| rule.accepts(&self.endpoint, arguments));
        if !decision.is_denial() || decision.basis() != Basis::Default {
            return decision;
        }
        let mut granting = self.matching().filter(|(_, rule)| rule.verdict != Verdict::Deny);
        granting.next().map_or(decision, |(number, _)| Decision::unmet(number))
    }

    /// The most that any arguments could earn, for listings. `deny` means that no call can run.
    pub fn foresee(&self, principal: Option<&Principal>) -> Decision {
        let meeting = |most: Verdict| {
            let helps =
                |rule: &Rule| rule.verdict <= most && rule.includes(principal) == Truth::Yes;
            self.weigh(principal, |rule| (rule.arguments.is_empty() || helps(rule)).into())
        };
        match meeting(Verdict::Allow) {
            decision if decision.basis() == Basis::Default && decision.is_denial() => {
                meeting(Verdict::Ask)
            }
            decision => decision,
        }
    }

    /// The rules that match the route and may concern the principal, numbered from one.
    pub fn rules(&self, principal: Option<&Principal>) -> impl Iterator<Item = (usize, &Rule)> {
        self.matching().filter(move |(_, rule)| rule.includes(principal) != Truth::No)
    }

    fn matching(&self) -> impl Iterator<Item = (usize, &Rule)> {
        let policy = &self.policy.rules;
        let matching = policy.at(policy.globs.owners(self.endpoint.route()));
        let covering = matching.filter(|(_, rule)| rule.covers(self.endpoint.effect));
        covering.map(|(position, rule)| (position + 1, rule))
    }

    fn weigh(&self, principal: Option<&Principal>, accepts: impl Fn(&Rule) -> Truth) -> Decision {
        if self.view(principal).is_none() {
            return Decision::new(Verdict::Deny, Basis::Concealed);
        }
        let rules = self.policy.rules.concerning(&self.rules, principal);
        let decisions = rules.filter_map(|(position, rule)| {
            match rule.includes(principal).min(accepts(rule)) {
                Truth::No => None,
                Truth::Unknown => Some((Verdict::Deny, Basis::Unevaluable, position, rule)),
                Truth::Yes => Some((rule.verdict, Basis::Rule, position, rule)),
            }
        });
        let strongest = decisions
            .max_by_key(|&(verdict, _, position, _)| (verdict, std::cmp::Reverse(position)));
        let decision = match strongest {
            Some((verdict, basis, position, rule)) => {
                Decision::new(verdict, basis).by_rule(position + 1, rule)
            }
            None => Decision::new(default_verdict(self.endpoint.effect), Basis::Default),
        };
        if decision.verdict() == Verdict::Allow && self.policy.approval.covers(self.endpoint.effect)
        {
            return Decision::new(Verdict::Ask, Basis::ApprovalMode);
        }
        decision
    }
}

fn default_verdict(effect: Effect) -> Verdict {
    match effect {
        Effect::ReadOnly => Verdict::Allow,
        Effect::Mutating | Effect::Destructive | Effect::Unclassified => Verdict::Deny,
    }
}
