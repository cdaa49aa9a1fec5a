//! A gateway, and what a reload replaces.

mod builder;
mod health;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arc_swap::ArcSwap;
use futures::future::join_all;
use sr_model::{Finding, FindingCode, Result};
use sr_runtime::Router;
use sr_toolbox::{Consent, Toolbox};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::builder::GatewayBuilder;
use self::health::Health;
use crate::auth::Authenticator;
use crate::metrics::Metrics;
use crate::{GatewaySettings, invalid_config};

const OPEN_GATEWAY: FindingCode = FindingCode::new("open_gateway");
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// Serves a router to MCP hosts. Clones share everything.
#[derive(Clone)]
pub struct Gateway(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    state: ArcSwap<State>,
    reloads: watch::Sender<()>,
    /// Whether a server that others can reach has been bound.
    is_public: AtomicBool,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) health: Health,
    /// Holds a token for each request that is under way.
    pub(crate) requests: TaskTracker,
    pub(crate) draining: CancellationToken,
}

/// One configuration. A call keeps the one that it started with.
pub(crate) struct State {
    pub(crate) toolbox: Toolbox,
    pub(crate) settings: GatewaySettings,
    pub(crate) authenticator: Authenticator,
}

impl Gateway {
    /// Starts making a gateway, with the default settings and its stores in memory.
    pub fn builder(router: Router) -> GatewayBuilder {
        GatewayBuilder {
            toolbox: Toolbox::builder(router),
            settings: GatewaySettings::default(),
            health: Health::default(),
        }
    }

    /// Serves new calls from `router` under `settings`, and tells hosts that tools have changed.
    /// Calls under way finish as they began. Connections, sessions, stores and the keys that
    /// were fetched from a token issuer stay.
    ///
    /// # Errors
    /// `invalid_config`, and then nothing changes.
    pub fn reload(&self, router: Router, settings: GatewaySettings) -> Result<()> {
        let earlier = self.state();
        let state = State::new(earlier.toolbox.successor(router, settings.toolbox())?, settings)?;
        state.authenticator.keep_keys_of(&earlier.authenticator);
        if self.is_public() {
            state.require_authentication()?;
        }
        state.warn_if_open();
        self.0.metrics.change_router(earlier.toolbox.router(), state.toolbox.router());
        self.0.metrics.reloaded(true);
        self.0.state.store(Arc::new(state));
        self.0.reloads.send_replace(());
        Ok(())
    }

    /// Counts a reload in `/metrics` that failed, in [`Gateway::reload`] or before it.
    pub fn count_failed_reload(&self) {
        self.0.metrics.reloaded(false);
    }

    /// The router that serves new calls.
    pub fn router(&self) -> Router {
        self.state().toolbox.router().clone()
    }

    /// The tools that serve new calls, for use without MCP.
    pub fn toolbox(&self) -> Toolbox {
        self.state().toolbox.clone()
    }

    /// Finds limits and their prices that match nothing among the router's tools.
    pub fn check(&self) -> Vec<Finding> {
        self.state().toolbox.check()
    }

    /// Advice about settings that work as written, and may not be what was meant.
    pub fn notes(&self) -> Vec<Finding> {
        self.state().openness().into_iter().collect()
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
        self.state().toolbox.drain().await;
        tokio::time::sleep(HANDOVER).await;
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").field("router", &self.router()).finish_non_exhaustive()
    }
}

impl State {
    fn new(toolbox: Toolbox, settings: GatewaySettings) -> Result<Self> {
        let authenticator =
            Authenticator::new(&settings.auth).map_err(|e| e.context("`gateway.auth`"))?;
        Ok(Self { toolbox, settings, authenticator })
    }

    /// What a host says about approvals counts only while `elicitation` is on.
    pub(crate) fn honoured(&self, consent: Consent) -> Consent {
        if self.settings.elicitation { consent } else { Consent::Unavailable }
    }

    /// A proxy in front of a loopback address makes it as public as any other.
    fn openness(&self) -> Option<Finding> {
        let message = "`gateway.public_url` or `allowed_hosts` is set without `gateway.auth`, so \
            anybody who reaches the gateway can call every permitted route";
        (self.settings.is_proxied() && !self.authenticator.is_on())
            .then(|| Finding::new(OPEN_GATEWAY, "/gateway", message))
    }

    pub(crate) fn warn_if_open(&self) {
        if let Some(note) = self.openness() {
            tracing::warn!("{}", note.message);
        }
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
