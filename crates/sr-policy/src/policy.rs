//! The rules as a whole.

use std::sync::Arc;

use serde::Deserialize;
use sr_model::{Endpoint, Result};
use sr_schema::ValidCall;

use crate::table::{Matches, Table};
use crate::{AccessRule, ApprovalMode, Authorized, Ledger, Principal, RoutePolicy, Rule, access};

/// Compiled rules. The default lets read-only endpoints run and nothing else. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(crate) rules: Arc<Table<Rule>>,
    pub(crate) access: Arc<Table<AccessRule>>,
    pub(crate) approval: ApprovalMode,
    pub(crate) reads: Reads,
}

/// What becomes of a call to a read-only endpoint when no rule applies to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reads {
    /// It runs.
    #[default]
    Allow,
    /// It is denied, as any other call is.
    Deny,
}

impl Policy {
    /// Compiles rules. Deny beats ask beats allow, in any order.
    ///
    /// # Errors
    /// `invalid_config` when a glob or a path is malformed, or an exception is empty.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Result<Self> {
        let rules: Vec<_> = rules.into_iter().collect();
        rules.iter().try_for_each(Rule::check)?;
        Ok(Self { rules: Arc::new(Table::new(rules)?), ..Self::default() })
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

    /// Says whether reads need a rule.
    #[must_use]
    pub fn with_reads(self, reads: Reads) -> Self {
        Self { reads, ..self }
    }

    /// Whether principals may see different things.
    pub fn has_access_rules(&self) -> bool {
        !self.access.rules.is_empty()
    }

    /// Whether the principal could see a route of this name, registered or not.
    pub fn shows(&self, route: &str, principal: Option<&Principal>) -> bool {
        self.view(&self.access.matches(route, |_, _| true), principal).is_some()
    }

    pub(crate) fn view<'a>(
        &'a self,
        route: &'a Matches,
        who: Option<&Principal>,
    ) -> Option<Vec<&'a str>> {
        if !self.has_access_rules() {
            return Some(Vec::new());
        }
        let who = who?;
        access::hidden_fields(self.access.concerning(route, Some(who)).map(|(_, rule)| rule), who)
    }

    /// Matches the globs against one endpoint. Keep the result, and no call matches a glob again.
    pub fn route(&self, endpoint: &Endpoint) -> RoutePolicy {
        RoutePolicy::new(self, endpoint)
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
