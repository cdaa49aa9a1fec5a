//! Keeps a gateway's sources imported, through reloads and changes of the lock.

mod reload;
mod restart;
mod sources;
mod upkeep;

use std::time::Duration;

use schemarouter::Router;
use sr_gateway::Gateway;
use sr_model::{ErrorCode, Result};

pub(crate) use self::restart::RestartKeys;
use self::sources::Sources;
use crate::Config;

/// How long sources that are ready wait for a slow one before they are served without it.
const HEAD_START: Duration = Duration::from_secs(5);

/// Runs a configuration for a process that keeps serving it. It reports through `tracing`.
///
/// ```no_run
/// # async fn serve(config: sr_config::Config) -> sr_model::Result<()> {
/// let router = config.router()?.build()?;
/// let mut supervisor = sr_config::Supervisor::start(config, router)?;
/// supervisor.ready().await?;
/// let gateway = supervisor.gateway().clone();
/// tokio::select! {
///     served = gateway.serve_stdio(std::future::pending()) => served,
///     never = supervisor.maintain() => match never {},
/// }
/// # }
/// ```
pub struct Supervisor {
    gateway: Gateway,
    sources: Sources,
    started_with: RestartKeys,
}

impl Supervisor {
    /// Makes the gateway, and starts importing into `router`, which [`Config::router`] built.
    /// It needs a Tokio runtime. Dropping it ends the imports that are under way.
    pub fn start(config: Config, router: Router) -> Result<Self> {
        let gateway = config.gateway(router.clone())?;
        let started_with = config.restart_keys.clone();
        let mut sources = Sources::new(config, router);
        for name in sources.names() {
            sources.import(&name, sources.locked(&name));
        }
        Ok(Self { gateway, sources, started_with })
    }

    /// The gateway, which stays the same through reloads.
    pub fn gateway(&self) -> &Gateway {
        &self.gateway
    }

    /// Waits until there is something to serve: until every source is imported or has failed, or
    /// after five seconds until one is there. A locked source that is slow runs from the lock.
    ///
    /// # Errors
    /// `invalid_config` when every source is misconfigured, so that waiting could not help.
    pub async fn ready(&mut self) -> Result<()> {
        self.sources.wait_for_imports(HEAD_START).await;
        let router = self.sources.router.clone();
        while router.tools().is_empty() && self.sources.next_import().await {}
        let mut failures = router.failures();
        let is_hopeless = router.tools().is_empty()
            && failures.iter().all(|(_, error)| error.code() == ErrorCode::InvalidConfig);
        failures.pop().filter(|_| is_hopeless).map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl std::fmt::Debug for Supervisor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Supervisor").field("gateway", &self.gateway).finish_non_exhaustive()
    }
}
