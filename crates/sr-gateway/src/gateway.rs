//! A gateway, and what a reload replaces.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arc_swap::ArcSwap;
use futures::future::join_all;
use sr_model::{Finding, Result};
use sr_ports::stores::{ApprovalStore, CounterStore, ResultStore};
use sr_runtime::Router;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::admission::Limits;
use crate::auth::Authenticator;
use crate::metrics::Metrics;
use crate::tools::DirectTools;
use crate::{GatewaySettings, MemoryStore, invalid_config};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// Leaves room for data beside the notes of a cut result.
const LEAST_RESULT_BYTES: usize = 2_000;

/// Serves a router to MCP hosts. Clones share everything.
#[derive(Clone)]
pub struct Gateway(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    state: ArcSwap<State>,
    reloads: watch::Sender<()>,
    /// Whether a server that others can reach has been bound.
    is_public: AtomicBool,
    pub(crate) approvals: Arc<dyn ApprovalStore>,
    pub(crate) counters: Arc<dyn CounterStore>,
    pub(crate) results: Arc<dyn ResultStore>,
    pub(crate) metrics: Metrics,
    /// Holds a token for each request that is under way.
    pub(crate) requests: TaskTracker,
    pub(crate) draining: CancellationToken,
}

/// One configuration. A call keeps the one that it started with.
pub(crate) struct State {
    pub(crate) router: Router,
    pub(crate) settings: GatewaySettings,
    pub(crate) authenticator: Authenticator,
    pub(crate) limits: Limits,
    pub(crate) direct: DirectTools,
}

impl Gateway {
    /// Starts making a gateway, with the default settings and its stores in memory.
    pub fn builder(router: Router) -> GatewayBuilder {
        let memory = Arc::new(MemoryStore::default());
        GatewayBuilder {
            router,
            settings: GatewaySettings::default(),
            approvals: memory.clone(),
            counters: memory.clone(),
            results: memory,
        }
    }

    /// Serves new calls from `router` under `settings`, and tells hosts that tools have changed.
    /// Calls under way finish as they began. Connections, sessions and stores stay.
    ///
    /// # Errors
    /// `invalid_config`, and then nothing changes.
    pub fn reload(&self, router: Router, settings: GatewaySettings) -> Result<()> {
        let state = State::new(router, settings)?;
        if self.is_public() {
            state.require_authentication()?;
        }
        self.0.state.store(Arc::new(state));
        self.0.reloads.send_replace(());
        Ok(())
    }

    /// The router that serves new calls.
    pub fn router(&self) -> Router {
        self.state().router.clone()
    }

    /// Finds limits and their prices that match nothing among the router's tools.
    pub fn check(&self) -> Vec<Finding> {
        let state = self.state();
        state.limits.lint(&state.router.tools())
    }

    pub(crate) fn state(&self) -> Arc<State> {
        self.0.state.load_full()
    }

    pub(crate) fn is_public(&self) -> bool {
        self.0.is_public.load(Ordering::SeqCst)
    }

    pub(crate) fn make_public(&self) -> Result<()> {
        self.state()
            .require_authentication()
            .map(|()| self.0.is_public.store(true, Ordering::SeqCst))
    }

    pub(crate) fn changes(&self) -> Changes {
        let reloads = self.0.reloads.subscribe();
        Changes { gateway: self.clone(), reloads, tools: self.router().subscribe() }
    }

    /// Imports failed sources again, ever more slowly.
    pub(crate) async fn revive_sources(&self) -> Infallible {
        let mut pause = FIRST_RETRY;
        loop {
            tokio::time::sleep(pause).await;
            let router = self.router();
            let failures = router.failures();
            join_all(failures.iter().map(async |(source, _)| {
                if router.refresh(source).await.is_ok() {
                    tracing::info!(source, "source recovered");
                }
            }))
            .await;
            pause = if failures.is_empty() { FIRST_RETRY } else { LONGEST_RETRY.min(pause * 2) };
        }
    }

    /// Ends subscriptions and prompts, and waits until no request is under way.
    pub(crate) async fn drain(&self) {
        /// A finished call's reply is still on its way through rmcp's queues.
        const HANDOVER: Duration = Duration::from_millis(100);
        self.0.draining.cancel();
        self.0.requests.close();
        self.0.requests.wait().await;
        tokio::time::sleep(HANDOVER).await;
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").field("router", &self.router()).finish_non_exhaustive()
    }
}

impl State {
    fn new(router: Router, settings: GatewaySettings) -> Result<Self> {
        if settings.max_result_bytes < LEAST_RESULT_BYTES {
            let message = format!("`gateway.max_result_bytes` is below {LEAST_RESULT_BYTES}");
            return Err(invalid_config(message));
        }
        Ok(Self {
            authenticator: Authenticator::new(&settings.auth)
                .map_err(|e| e.context("`gateway.auth`"))?,
            limits: Limits::new(&settings).map_err(|e| e.context("`gateway.limits`"))?,
            direct: DirectTools::new(&router),
            router,
            settings,
        })
    }

    fn require_authentication(&self) -> Result<()> {
        match self.authenticator.is_on() {
            true => Ok(()),
            false => {
                Err(invalid_config("a gateway that listens beyond loopback needs authentication")
                    .with_help("set `gateway.auth.api_keys` or `gateway.auth.jwt`"))
            }
        }
    }
}

/// Follows the catalogue across reloads.
pub(crate) struct Changes {
    gateway: Gateway,
    reloads: watch::Receiver<()>,
    tools: watch::Receiver<u64>,
}

impl Changes {
    /// Waits for a change. `false` means that the gateway is shutting down.
    pub(crate) async fn next(&mut self) -> bool {
        tokio::select! {
            biased;
            () = self.gateway.0.draining.cancelled() => return false,
            _ = self.reloads.changed() => self.tools = self.gateway.router().subscribe(),
            Ok(()) = self.tools.changed() => {}
        }
        true
    }
}

/// Makes a [`Gateway`]. Replicas agree with each other as far as they share stores.
#[must_use]
pub struct GatewayBuilder {
    router: Router,
    settings: GatewaySettings,
    approvals: Arc<dyn ApprovalStore>,
    counters: Arc<dyn CounterStore>,
    results: Arc<dyn ResultStore>,
}

impl GatewayBuilder {
    /// Replaces the settings.
    pub fn settings(self, settings: GatewaySettings) -> Self {
        Self { settings, ..self }
    }

    /// Where calls wait for a person's answer.
    pub fn approvals(self, approvals: Arc<dyn ApprovalStore>) -> Self {
        Self { approvals, ..self }
    }

    /// Where rate limits and budgets are counted.
    pub fn counters(self, counters: Arc<dyn CounterStore>) -> Self {
        Self { counters, ..self }
    }

    /// Where the rest of a cut result is kept.
    pub fn results(self, results: Arc<dyn ResultStore>) -> Self {
        Self { results, ..self }
    }

    /// Checks the settings and reads the files that they name.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn build(self) -> Result<Gateway> {
        let Self { router, settings, approvals, counters, results } = self;
        Ok(Gateway(Arc::new(Shared {
            state: ArcSwap::from_pointee(State::new(router, settings)?),
            reloads: watch::Sender::new(()),
            is_public: AtomicBool::new(false),
            approvals,
            counters,
            results,
            metrics: Metrics::new(),
            requests: TaskTracker::new(),
            draining: CancellationToken::new(),
        })))
    }
}

impl fmt::Debug for GatewayBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GatewayBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Here, since a test must not listen beyond loopback.
    #[test]
    fn a_reload_cannot_take_authentication_from_a_public_gateway() {
        let router = Router::builder().build().unwrap();
        let keyed = json!({"auth": {"api_keys": [{"key": "key-of-ann", "subject": "ann"}]}});
        let builder = Gateway::builder(router.clone());
        let gateway = builder.settings(serde_json::from_value(keyed).unwrap()).build().unwrap();
        gateway.make_public().unwrap();

        let error = gateway.reload(router, GatewaySettings::default()).unwrap_err();
        assert_eq!(error.code(), sr_model::ErrorCode::InvalidConfig);
        assert!(gateway.state().authenticator.is_on());
    }
}
