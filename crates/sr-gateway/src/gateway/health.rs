//! Whether the gateway can serve, and how the services behind it are doing.
//!
//! They are asked when a probe or a scrape comes, so an idle gateway costs them nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::future::{join, join_all, join3};
use sr_model::{Error, ErrorCode, Result};
use sr_ports::stores::HealthCheck;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use super::{Gateway, State};
use crate::metrics::Readings;

/// Anybody can send a probe, so an answer serves all that come within this time.
const FRESH_FOR: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(3);

/// The names of the checks that readiness can depend on.
const STORE: &str = "store";
const REDIS: &str = "redis";

#[derive(Default)]
pub(crate) struct Health {
    pub(crate) services: Vec<Service>,
    parked_calls: Reading<u64>,
    /// Whether something has asked `/readyz`, and so may route calls by its answer.
    pub(crate) is_probed: AtomicBool,
    is_stopping: AtomicBool,
}

pub(crate) struct Service {
    name: &'static str,
    check: Arc<dyn HealthCheck>,
    reading: Reading<()>,
}

impl Health {
    pub(crate) fn stop(&self) {
        self.is_stopping.store(true, Relaxed);
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }
}

impl Gateway {
    /// What keeps it from being ready. These are fixed words, since a probe has no credential.
    pub(crate) async fn not_ready(&self) -> Vec<&'static str> {
        let (health, state) = (&self.0.health, self.state());
        health.is_probed.store(true, Relaxed);
        if health.is_stopping() {
            return vec!["stopping"];
        }
        let router = state.toolbox.router();
        let needed = health.services.iter().filter(|service| match service.name {
            STORE => router.has_strict_audit(),
            REDIS => !state.settings.limits.is_empty(),
            _ => false,
        });
        let (mut states, has_keys) =
            join(join_all(needed.map(Service::state)), has_keys(&state)).await;
        states.push(("jwks", has_keys));
        // One working source is enough: the others must not take it out of service.
        states.push(("sources", !router.tools().is_empty() || router.failures().is_empty()));
        states.into_iter().filter(|(_, is_up)| !is_up).map(|(name, _)| name).collect()
    }

    pub(crate) async fn metrics_page(&self) -> String {
        let (shared, state) = (&*self.0, self.state());
        let toolbox = state.toolbox.clone();
        let count_parked = async move { toolbox.approvals().count_waiting().await };
        let (mut services, parked_calls, _) = join3(
            join_all(shared.health.services.iter().map(Service::state)),
            shared.health.parked_calls.take("approvals", count_parked),
            has_keys(&state),
        )
        .await;
        services.extend(state.authenticator.reaches_issuer().map(|is_up| ("jwks", is_up)));
        let readings = Readings { services, parked_calls, under_way: shared.requests.len() };
        shared.metrics.render(state.toolbox.router(), &readings)
    }
}

/// Whether tokens can be checked. While keys are at hand, it does not wait for a slow issuer.
async fn has_keys(state: &Arc<State>) -> bool {
    if state.authenticator.reaches_issuer().is_none() {
        return true;
    }
    let owned = Arc::clone(state);
    let refreshing = tokio::spawn(async move { owned.authenticator.refresh_keys().await });
    state.authenticator.has_keys() || (refreshing.await.is_ok() && state.authenticator.has_keys())
}

impl Service {
    pub(crate) fn new(name: &'static str, check: Arc<dyn HealthCheck>) -> Self {
        Self { name, check, reading: Reading::default() }
    }

    async fn state(&self) -> (&'static str, bool) {
        let check = Arc::clone(&self.check);
        let answer = self.reading.take(self.name, async move { check.check().await }).await;
        (self.name, answer.is_some())
    }
}

/// When a service answered, and what. `None` stands for a failure.
type Answer<T> = (Instant, Option<T>);

/// The last answer of a service.
#[derive(Default)]
struct Reading<T>(Arc<Mutex<Option<Answer<T>>>>);

impl<T: Copy + Send + 'static> Reading<T> {
    async fn take(
        &self,
        service: &'static str,
        ask: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Option<T> {
        let mut last = Arc::clone(&self.0).lock_owned().await;
        if let Some((_, answer)) = last.filter(|(at, _)| at.elapsed() < FRESH_FOR) {
            return answer;
        }
        // On a task of its own, so that the answer is kept even if the probe gives up.
        let asking = tokio::spawn(async move {
            let late = |_| Err(Error::new(ErrorCode::Timeout, format!("no answer in {TIMEOUT:?}")));
            let answer = timeout(TIMEOUT, ask).await.unwrap_or_else(late);
            match (&answer, last.is_none_or(|(_, earlier)| earlier.is_some())) {
                (Err(cause), true) => tracing::warn!(service, %cause, "a service is down"),
                (Ok(_), false) => tracing::info!(service, "a service is back"),
                _ => {}
            }
            last.insert((Instant::now(), answer.ok())).1
        });
        asking.await.ok().flatten()
    }
}
