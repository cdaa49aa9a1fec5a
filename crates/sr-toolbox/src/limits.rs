//! Rate limits and budgets.

use std::time::Duration;

use globset::{Glob, GlobMatcher};
use serde_json::json;
use sr_model::{Error, ErrorCode, Finding, FindingCode, Result, ToolSpec};
use sr_ports::stores::{Charge, Charged, CounterStore};
use sr_runtime::{Authorized, Principal};

use crate::{LimitSettings, Per, invalid_config, short_hash};

/// Marks a refusal that is due to a store that is away, and not to a limit that is reached.
pub(crate) const OUTAGE: &str = "outage";
const UNMATCHED_LIMIT: FindingCode = FindingCode::new("unmatched_limit");

pub(crate) struct Limits {
    rules: Vec<Limit>,
}

struct Limit {
    settings: LimitSettings,
    routes: Option<GlobMatcher>,
    /// The same for the same settings, in any replica and after any reload.
    id: String,
}

impl Limits {
    pub(crate) fn new(settings: &[LimitSettings]) -> Result<Self> {
        let mut rules: Vec<Limit> = Vec::new();
        for (index, limit) in settings.iter().enumerate() {
            let limit = Limit::new(limit)?;
            if rules.iter().any(|earlier| earlier.id == limit.id) {
                return Err(invalid_config(format!("limit {} repeats an earlier one", index + 1)));
            }
            rules.push(limit);
        }
        Ok(Self { rules })
    }

    /// A mistyped glob would limit nothing, and a mistyped price would be 1.
    pub(crate) fn lint(&self, tools: &[ToolSpec]) -> Vec<Finding> {
        let endpoints: Vec<_> = tools.iter().flat_map(ToolSpec::endpoints).collect();
        let mut findings = Vec::new();
        for (index, limit) in self.rules.iter().enumerate() {
            let covered: Vec<_> = endpoints.iter().filter(|it| limit.covers(it.route())).collect();
            let is_covered = |name: &String| {
                covered.iter().any(|it| it.route() == name || it.tool().name() == name)
            };
            let idle = covered.is_empty().then(|| "matches no route".to_owned());
            let prices = limit.settings.costs.keys().filter(|name| !is_covered(name));
            let prices = prices.map(|name| format!("prices `{name}`, which it does not cover"));
            findings.extend(idle.into_iter().chain(prices).map(|fault| {
                let message = format!("limit {} {fault}", index + 1);
                Finding::new(UNMATCHED_LIMIT, format!("/gateway/limits/{index}"), message)
            }));
        }
        findings
    }

    pub(crate) async fn charge(
        &self,
        call: &Authorized,
        counters: &dyn CounterStore,
    ) -> Result<()> {
        let charges: Vec<_> = self.rules.iter().filter_map(|limit| limit.charge(call)).collect();
        if charges.is_empty() {
            return Ok(());
        }
        match counters.charge(&charges).await {
            Ok(Charged::Accepted) => Ok(()),
            Ok(Charged::Refused { index, retry_after }) => {
                Err(spent(charges.get(index), retry_after))
            }
            Err(cause) => {
                tracing::warn!(%cause, "limits cannot be counted");
                let message = "the call is refused, since its limits cannot be counted at present";
                let error = Error::new(ErrorCode::BudgetExceeded, message);
                Err(error.with_help("try again later").with_detail(OUTAGE, true))
            }
        }
    }
}

impl Limit {
    fn new(settings: &LimitSettings) -> Result<Self> {
        let LimitSettings { max, window_seconds, per, routes, role, costs } = settings;
        let outline = json!([max, crate::seconds(*window_seconds), per, routes, role, costs]);
        let glob = routes.as_deref().map(Glob::new).transpose();
        let glob = glob.map_err(|cause| invalid_config(cause.to_string()))?;
        Ok(Self {
            settings: settings.clone(),
            routes: glob.map(|glob| glob.compile_matcher()),
            id: short_hash(&outline.to_string(), 16),
        })
    }

    fn covers(&self, route: &str) -> bool {
        self.routes.as_ref().is_none_or(|glob| glob.is_match(route))
    }

    fn charge(&self, call: &Authorized) -> Option<Charge> {
        let LimitSettings { max, window_seconds, per, role, costs, .. } = &self.settings;
        let (endpoint, principal) = (call.call().endpoint(), call.principal());
        let (route, source) = (endpoint.route(), endpoint.tool().name());
        let applies = self.covers(route)
            && role.as_ref().is_none_or(|role| principal.is_some_and(|who| who.has_role(role)));
        applies.then(|| {
            let who = || principal.map(Principal::pseudonym).unwrap_or_default();
            let key = match per {
                Per::Gateway => self.id.clone(),
                Per::Principal => format!("{}:{}", self.id, who()),
                Per::Source => format!("{}:{source}", self.id),
                Per::PrincipalAndSource => format!("{}:{}:{source}", self.id, who()),
            };
            let price = costs.get(route).or(costs.get(source)).copied().unwrap_or(1);
            Charge::new(key, price, *max, crate::seconds(*window_seconds))
        })
    }
}

fn spent(charge: Option<&Charge>, retry_after: Duration) -> Error {
    let limit = charge.map(|c| format!(" of {} in {:?}", c.limit, c.window)).unwrap_or_default();
    let seconds = retry_after.as_secs() + 1;
    Error::new(ErrorCode::BudgetExceeded, format!("the limit{limit} (`gateway.limits`) is reached"))
        .with_help(format!("try again in {seconds} seconds"))
        .with_detail("retry_after_seconds", seconds)
}
