//! `schemarouter console`

use std::net::Ipv4Addr;

use clap::Args;
use schemarouter::Result;
use serde_json::json;
use sr_config::Supervisor;

use super::approvals::approver;
use crate::service::Signal;
use crate::{App, console};

#[derive(Args)]
#[command(after_help = "It shows the calls that `schemarouter serve` parks under the same \
configuration, and runs until Ctrl-C.
An answer is recorded under the name of --principal, or else your login name.")]
pub(crate) struct Console {
    /// The port on loopback [default: a free one]
    #[arg(long, value_name = "PORT")]
    port: Option<u16>,
    /// Print the link, and do not open it
    #[arg(long)]
    no_browser: bool,
}

impl Console {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let mut config = app.options.load_config()?;
        config.gateway.principal = app.options.principal().or(config.gateway.principal.take());
        let path = config.serve_local_console(approver(app).as_deref().unwrap_or("local"))?;
        let (router, mut stop) = (app.router(&config)?, Signal::stop()?);
        app.close_on_exit(router.clone(), config.records()?);
        let mut supervisor = Supervisor::start(config, router)?;
        let address = (Ipv4Addr::LOCALHOST, self.port.unwrap_or(0)).into();
        let server = supervisor.gateway().bind(address).await?;

        let url = format!("http://{}{path}", server.address());
        app.console.result(&json!({"ok": true, "url": url}), || url.clone());
        console::note("This link opens the console, and works once. Ctrl-C ends the console.");
        if !self.no_browser && open::that_detached(&url).is_err() {
            console::note("No browser could be started, so open the link yourself.");
        }
        tokio::select! {
            () = server.serve(stop.received()) => Ok(()),
            never = supervisor.maintain() => match never {},
        }
    }
}
