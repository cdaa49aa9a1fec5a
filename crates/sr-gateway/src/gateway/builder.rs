//! How a gateway is made.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use arc_swap::ArcSwap;
use sr_model::Result;
use sr_ports::stores::{ApprovalStore, CounterStore, HealthCheck, ResultStore};
use sr_toolbox::ToolboxBuilder;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::health::{Health, Service};
use super::{Gateway, Shared, State};
use crate::GatewaySettings;
use crate::metrics::Metrics;

/// Makes a [`Gateway`]. Replicas agree with each other as far as they share stores.
#[must_use]
pub struct GatewayBuilder {
    pub(super) toolbox: ToolboxBuilder,
    pub(super) settings: GatewaySettings,
    pub(super) health: Health,
}

impl GatewayBuilder {
    /// Replaces the settings.
    pub fn settings(self, settings: GatewaySettings) -> Self {
        Self { settings, ..self }
    }

    /// Where calls wait for a person's answer.
    pub fn approvals(self, approvals: Arc<dyn ApprovalStore>) -> Self {
        Self { toolbox: self.toolbox.approvals(approvals), ..self }
    }

    /// Where rate limits and budgets are counted.
    pub fn counters(self, counters: Arc<dyn CounterStore>) -> Self {
        Self { toolbox: self.toolbox.counters(counters), ..self }
    }

    /// Where the rest of a cut result is kept.
    pub fn results(self, results: Arc<dyn ResultStore>) -> Self {
        Self { toolbox: self.toolbox.results(results), ..self }
    }

    /// Shows a service in `/metrics` under `name`. `/readyz` needs the one called `store` while
    /// the audit is strict, and the one called `redis` while there are limits.
    pub fn health_check(mut self, name: &'static str, check: Arc<dyn HealthCheck>) -> Self {
        self.health.services.push(Service::new(name, check));
        self
    }

    /// Checks the settings and reads the files that they name.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn build(self) -> Result<Gateway> {
        let metrics = Arc::new(Metrics::new());
        let counting = Arc::clone(&metrics);
        let toolbox = self.toolbox.settings(self.settings.toolbox());
        let toolbox = toolbox.observer(move |call| counting.record(call)).build()?;
        Ok(Gateway(Arc::new(Shared {
            state: ArcSwap::from_pointee(State::new(toolbox, self.settings)?),
            reloads: watch::Sender::new(()),
            is_public: AtomicBool::new(false),
            metrics,
            health: self.health,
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
