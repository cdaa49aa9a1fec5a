//! `schemarouter serve`

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use clap::{Args, ValueEnum};
use schemarouter::{Error, ErrorCode, Result, Router};
use sr_config::Config;
use sr_gateway::{Gateway, Mode};
use tokio::sync::watch;

use crate::App;
use crate::memory::Thrift;
use crate::service::{Signal, start_log};

/// How long sources that are ready wait for a slow one before they are served without it.
const HEAD_START: Duration = Duration::from_secs(5);

#[derive(Args)]
#[command(after_help = "Examples:
  schemarouter serve --config /path/to/schemarouter.yaml
  schemarouter serve --http 8080 --mode direct

SIGHUP reloads the configuration. SIGINT and SIGTERM let calls finish, then exit.")]
pub(crate) struct Serve {
    /// Listen at /mcp instead of on stdio: a port on loopback, or HOST:PORT
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// Which tools hosts see [default: `gateway.mode`, else router]
    #[arg(long)]
    mode: Option<ModeName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    /// search, describe, read and write
    Router,
    /// One tool for each permitted endpoint
    Direct,
}

impl Serve {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = self.config(app)?;
        let _flushed_on_drop = start_log(config.gateway.log);
        let (mut stop, reload) = (Signal::stop()?, Signal::reload()?);
        let gateway = config.gateway(app.router(&config)?)?;

        let (imported, progress) = watch::channel(false);
        let upkeep = async {
            import(&config, &gateway.router()).await;
            imported.send_replace(true);
            self.reload_on(reload, app, &config, &gateway).await
        };
        let served = tokio::select! {
            served = self.serve(&gateway, progress, &mut stop) => served,
            never = upkeep => match never {},
        };
        app.close_on_exit(gateway.router(), config.records()?);
        served
    }

    async fn serve(
        &self,
        gateway: &Gateway,
        imported: watch::Receiver<bool>,
        stop: &mut Signal,
    ) -> Result<()> {
        sr_gateway::raise_open_file_limit();
        let server = match self.http {
            Some(address) => Some(gateway.bind(address).await?),
            None => None,
        };
        let router = gateway.router();
        tokio::select! {
            ready = ready(router, imported) => ready?,
            () = stop.received() => return Ok(()),
        }
        match server {
            Some(server) => {
                tracing::info!(url = format!("http://{}/mcp", server.address()), "serving");
                server.serve(stop.received()).await;
                Ok(())
            }
            None => {
                tracing::info!("serving on stdio");
                gateway.serve_stdio(stop.received()).await
            }
        }
    }

    async fn reload_on(
        &self,
        mut signal: Signal,
        app: &App,
        first: &Config,
        gateway: &Gateway,
    ) -> Infallible {
        let mut latest = None;
        loop {
            let (config, router) = (latest.as_ref().unwrap_or(first), gateway.router());
            tokio::select! {
                () = signal.received() => {}
                () = config.follow_lock(&router, log_accepted) => {}
            }
            match self.reload(app, config, gateway).await {
                Ok(config) => {
                    tracing::info!("configuration reloaded");
                    latest = Some(config);
                }
                Err(cause) => tracing::warn!(%cause, "the running configuration stays"),
            }
        }
    }

    /// A source that cannot be reached holds up no reload, which may bring a stricter policy.
    async fn reload(&self, app: &App, earlier: &Config, gateway: &Gateway) -> Result<Config> {
        let config = self.config(app)?.succeeding(earlier, &gateway.router())?;
        let router = app.router(&config)?;
        import(&config, &router).await;
        let breaks = |(name, error): &(String, Error)| {
            error.code() == ErrorCode::InvalidConfig && gateway.router().tool(name).is_ok()
        };
        router.failures().into_iter().find(breaks).map_or(Ok(()), |(_, error)| Err(error))?;
        gateway.reload(router, config.gateway.clone()).map(|()| config)
    }

    fn config(&self, app: &App) -> Result<Config> {
        let mut config = app.options.load_config()?;
        let settings = &mut config.gateway;
        settings.principal = app.options.principal().or(settings.principal.take());
        settings.mode = match self.mode {
            Some(ModeName::Router) => Mode::Router,
            Some(ModeName::Direct) => Mode::Direct,
            None => settings.mode,
        };
        Ok(config)
    }
}

async fn import(config: &Config, router: &Router) {
    let report = |source: &str| match router.tool(source) {
        Ok(tool) => tracing::info!(source, endpoints = tool.endpoints().len(), "source imported"),
        Err(cause) => tracing::warn!(source, %cause, "source failed, and will be tried again"),
    };
    let _thrift = Thrift::begin();
    config.import(router, |_| true, report).await;
    for drift in router.drift() {
        tracing::warn!(source = drift.tool, "source has changed, and keeps its locked contract");
    }
}

fn log_accepted(source: &str, accepted: Result<()>) {
    match accepted {
        Ok(()) => tracing::info!(source, "the accepted change is in force"),
        Err(cause) => tracing::warn!(source, %cause, "the accepted change does not fit"),
    }
}

/// Waits until there is something to serve. Fails only if waiting longer could not help.
async fn ready(router: Router, mut imported: watch::Receiver<bool>) -> Result<()> {
    while tokio::time::timeout(HEAD_START, imported.wait_for(|done| *done)).await.is_err() {
        if !router.tools().is_empty() {
            return Ok(());
        }
    }
    let mut failures = router.failures();
    let is_hopeless = router.tools().is_empty()
        && failures.iter().all(|(_, error)| error.code() == ErrorCode::InvalidConfig);
    failures.pop().filter(|_| is_hopeless).map_or(Ok(()), |(_, error)| Err(error))
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback =
        text.trim_start_matches(':').parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let named = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    on_loopback.ok().or_else(named).ok_or("write it as PORT or HOST:PORT")
}
