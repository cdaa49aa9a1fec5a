//! What an authorised call must still pass: its source's queue, then rate limits and budgets.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use globset::{Glob, GlobMatcher};
use serde_json::json;
use sr_model::{Error, ErrorCode, Finding, FindingCode, Result, ToolSpec};
use sr_ports::stores::{Charge, Charged, CounterStore};
use sr_runtime::{Admission, Authorized, BoxFuture, Principal};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::gateway::State;
use crate::settings::{LimitSettings, Per};
use crate::{GatewaySettings, invalid_config, locked, short_hash};

const QUEUE_PATIENCE: Duration = Duration::from_secs(30);
const UNMATCHED_LIMIT: FindingCode = FindingCode::new("unmatched_limit");

/// Admits the attempts of one call, and holds the call's place until it is dropped.
pub(crate) struct Ticket {
    state: Arc<State>,
    counters: Arc<dyn CounterStore>,
    place: OnceLock<[OwnedSemaphorePermit; 2]>,
}

impl Ticket {
    pub(crate) fn new(state: Arc<State>, counters: Arc<dyn CounterStore>) -> Self {
        Self { state, counters, place: OnceLock::new() }
    }
}

impl Admission for Ticket {
    fn admit<'a>(&'a self, call: &'a Authorized, _: u32) -> BoxFuture<'a, Result<()>> {
        Box::pin(async {
            let limits = &self.state.limits;
            if self.place.get().is_none() {
                let place = limits.enter(call.call().endpoint().tool().name()).await?;
                self.place.get_or_init(|| place);
            }
            limits.charge(call, &*self.counters).await
        })
    }
}

pub(crate) struct Limits {
    rules: Vec<Limit>,
    /// Each source has a lane of its own, so that one that stalls holds up no other.
    lanes: Mutex<HashMap<String, Lane>>,
    max_running: usize,
    max_queued: usize,
}

#[derive(Clone)]
struct Lane {
    present: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

struct Limit {
    settings: LimitSettings,
    routes: Option<GlobMatcher>,
    /// The same for the same settings, in any replica and after any reload.
    id: String,
}

impl Limits {
    pub(crate) fn new(settings: &GatewaySettings) -> Result<Self> {
        let mut rules: Vec<Limit> = Vec::new();
        for (index, limit) in settings.limits.iter().enumerate() {
            let limit = Limit::new(limit)?;
            if rules.iter().any(|earlier| earlier.id == limit.id) {
                return Err(invalid_config(format!("limit {} repeats an earlier one", index + 1)));
            }
            rules.push(limit);
        }
        Ok(Self {
            rules,
            lanes: Mutex::default(),
            max_running: settings.max_calls_per_source.get().into(),
            max_queued: settings.max_queued_calls.into(),
        })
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

    async fn enter(&self, source: &str) -> Result<[OwnedSemaphorePermit; 2]> {
        let busy = || {
            let (running, queued) = (self.max_running, self.max_queued);
            let message = format!(
                "`{source}` is busy: it takes {running} calls at once \
                 (`gateway.max_calls_per_source`), and {queued} more may wait \
                 (`gateway.max_queued_calls`) for {QUEUE_PATIENCE:?}"
            );
            Error::new(ErrorCode::BudgetExceeded, message).with_help("try again later")
        };
        let Lane { present, running } = self.lane(source);
        let present = present.try_acquire_owned().map_err(|_| busy())?;
        match tokio::time::timeout(QUEUE_PATIENCE, running.acquire_owned()).await {
            Ok(Ok(running)) => Ok([present, running]),
            Ok(Err(_)) | Err(_) => Err(busy()),
        }
    }

    fn lane(&self, source: &str) -> Lane {
        let new = || Lane {
            present: Arc::new(Semaphore::new(self.max_running + self.max_queued)),
            running: Arc::new(Semaphore::new(self.max_running)),
        };
        locked(&self.lanes).entry(source.to_owned()).or_insert_with(new).clone()
    }

    async fn charge(&self, call: &Authorized, counters: &dyn CounterStore) -> Result<()> {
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
                Err(Error::new(ErrorCode::BudgetExceeded, message).with_help("try again later"))
            }
        }
    }
}

impl Limit {
    fn new(settings: &LimitSettings) -> Result<Self> {
        let LimitSettings { max, window_seconds, per, routes, role, costs } = settings;
        let outline = json!([max, window_seconds.duration(), per, routes, role, costs]);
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
            Charge::new(key, price, *max, window_seconds.duration())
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
