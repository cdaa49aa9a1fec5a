//! `schemarouter serve`

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use clap::{Args, ValueEnum};
use schemarouter::Result;
use sr_config::{Config, Supervisor};
use sr_gateway::Mode;

use crate::App;
use crate::memory::EagerRelease;
use crate::service::{Signal, start_log};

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
    /// search, describe, read, write and script
    Router,
    /// One tool for each permitted endpoint
    Direct,
}

impl Serve {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = self.config(app).await?;
        let _flushed_on_drop = start_log(config.gateway.log);
        let (stop, reload) = (Signal::stop()?, Signal::reload()?);
        let (router, records) = (app.router(&config)?, config.records()?);
        let eager_release = EagerRelease::begin();
        let mut supervisor = Supervisor::start(config, router)?;
        let served = self.serve(app, &mut supervisor, stop, reload, eager_release).await;
        app.close_on_exit(supervisor.gateway().router(), records);
        served
    }

    async fn serve(
        &self,
        app: &App,
        supervisor: &mut Supervisor,
        mut stop: Signal,
        reload: Signal,
        eager_release: EagerRelease,
    ) -> Result<()> {
        sr_gateway::raise_open_file_limit();
        let gateway = supervisor.gateway().clone();
        let server = match self.http {
            Some(address) => Some(gateway.bind(address).await?),
            None => None,
        };
        tokio::select! {
            ready = supervisor.ready() => ready?,
            () = stop.received() => return Ok(()),
        }
        drop(eager_release);
        let serving = async {
            let Some(server) = server else {
                tracing::info!("serving on stdio");
                return gateway.serve_stdio(stop.received()).await;
            };
            tracing::info!(url = format!("http://{}/mcp", server.address()), "serving");
            server.serve(stop.received()).await;
            Ok(())
        };
        tokio::select! {
            served = serving => served,
            never = self.reload_on(reload, app, supervisor) => match never {},
        }
    }

    async fn reload_on(
        &self,
        mut signal: Signal,
        app: &App,
        supervisor: &mut Supervisor,
    ) -> Infallible {
        loop {
            tokio::select! {
                () = signal.received() => {}
                never = supervisor.maintain() => return never,
            }
            let _eager_release = EagerRelease::begin();
            let reload = async {
                let config = self.config(app).await;
                let config = config.inspect_err(|_| supervisor.gateway().count_failed_reload())?;
                supervisor.reload(config, |it| app.router(it)).await
            };
            match reload.await {
                Ok(()) => tracing::info!("configuration reloaded"),
                Err(cause) => tracing::warn!(%cause, "the running configuration stays"),
            }
        }
    }

    /// A secret's command may take long, and calls are served meanwhile.
    async fn config(&self, app: &App) -> Result<Config> {
        let options = app.options.clone();
        let loaded = tokio::task::spawn_blocking(move || options.load_config()).await;
        let cut_short = |_| crate::setup::usage("reading the configuration was cut short");
        let mut config = loaded.map_err(cut_short)??;
        let settings = &mut config.gateway;
        settings.principal = app.options.principal().or(settings.principal.take());
        settings.mode = match self.mode {
            Some(ModeName::Router) => Mode::Router,
            Some(ModeName::Direct) => Mode::Direct,
            None => settings.mode,
        };
        settings.script_engine = Some(app.script_engine.clone());
        if self.http.is_none() {
            settings.scripts.get_or_insert_default();
        }
        Ok(config)
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback =
        text.trim_start_matches(':').parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let named = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    on_loopback.ok().or_else(named).ok_or("write it as PORT or HOST:PORT")
}
