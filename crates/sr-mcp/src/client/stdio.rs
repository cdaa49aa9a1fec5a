//! A server that is a child process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sr_model::{Error, ErrorCode, Result};
use sr_ports::BoxFuture;
use sr_source::Context;
use sr_transport::process::{Process, Program};
use sr_transport::{Masker, Network, Secret};
use tokio::sync::Mutex;

use super::connection::{Connection, Opening, Remote};
use super::factory::{Client, ClientFactory};
use super::pipes::{Pipes, Traffic};
use super::{failure, revision};

pub(super) struct StdioFactory {
    source: String,
    program: Program,
    masker: Masker,
    timeout: Duration,
    /// Some older servers exit on a request that comes before `initialize`.
    dies_on_probe: AtomicBool,
}

impl StdioFactory {
    pub(super) fn new(cx: &Context) -> Result<Self> {
        refuse_network_settings(cx)?;
        let settings = cx.settings();
        let mut words = settings.command.iter().flatten().map(Secret::expose);
        let mut program = Program::new(words.next().unwrap_or_default())
            .args(words)
            .max_line_bytes(cx.limits().max_response_bytes);
        for (name, value) in &settings.env {
            program = program.env(name, value.expose());
        }
        if let Some(folder) = &settings.cwd {
            program = program.current_dir(folder);
        }
        let masker = cx.masker().with(settings.env.values());
        let (source, dies_on_probe) = (settings.name.clone(), AtomicBool::new(false));
        Ok(Self { source, program, masker, timeout: cx.timeout(), dies_on_probe })
    }

    async fn start(&self, opening: Opening) -> Result<Box<dyn Client>> {
        let (process, writer, reader) = self.program.spawn()?;
        let pipes = Pipes::new(reader, writer, self.timeout);
        let child = Child {
            source: self.source.clone(),
            process: Mutex::new(process),
            traffic: pipes.traffic(),
            masker: self.masker.clone(),
            is_stopped: AtomicBool::new(false),
        };
        Connection::open(|| pipes.clone(), child, opening).await
    }
}

impl ClientFactory for StdioFactory {
    fn connect(&self) -> BoxFuture<'_, Result<Box<dyn Client>>> {
        Box::pin(async {
            // The program may have been replaced by one that no longer knows `initialize`.
            if self.dies_on_probe.load(Ordering::Relaxed)
                && let Ok(client) = self.start(Opening::Initialize).await
            {
                return Ok(client);
            }
            let (client, has_died) = match self.start(Opening::Probe).await {
                Err(error) if error.is_transient() || revision::stumbled_over_probe(&error) => {
                    (self.start(Opening::Initialize).await, true)
                }
                settled => (settled, false),
            };
            self.dies_on_probe.store(has_died && client.is_ok(), Ordering::Relaxed);
            client
        })
    }
}

/// A program makes its own connections, so these settings would promise what nothing keeps.
fn refuse_network_settings(cx: &Context) -> Result<()> {
    let (settings, credentials) = (cx.settings(), cx.discovery_credentials());
    let given = [
        ("`network`", settings.network != Network::Any),
        ("`allowed_hosts`", settings.allowed_hosts.is_some()),
        ("`proxy`", settings.proxy.has_url()),
        ("`tls`", settings.tls.is_set()),
        ("`credentials_by_principal`", !settings.credentials_by_principal.is_empty()),
        ("`auth` or `trusted_headers`", !credentials.is_empty()),
    ];
    given.into_iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(key, _)| {
        Err(Error::new(ErrorCode::InvalidConfig, format!("{key} has no effect on a `command`"))
            .with_help(
                "remove it; a program makes its own connections, and takes secrets in `env`",
            ))
    })
}

/// The process. It is not the transport's, so it ends at once when its connection is dropped.
struct Child {
    source: String,
    process: Mutex<Process>,
    traffic: Arc<Traffic>,
    masker: Masker,
    is_stopped: AtomicBool,
}

impl Remote for Child {
    fn is_alive(&self) -> bool {
        // The lock is held for long only while the process is being stopped.
        self.traffic.fault.get().is_none()
            && self.process.try_lock().map_or(true, |mut process| process.is_running())
    }

    fn masker(&self) -> Masker {
        self.masker.clone()
    }

    fn exit_error(&self, is_sent_call: bool) -> BoxFuture<'_, Error> {
        Box::pin(async move {
            let fault = self.traffic.fault.get_or_init(failure::disconnected);
            self.is_stopped.store(true, Ordering::Relaxed);
            let mut process = self.process.lock().await;
            let is_alone =
                self.traffic.calls_sent.load(Ordering::SeqCst) == usize::from(is_sent_call);
            let ended = process.report_exit(&self.source, &self.masker, is_alone).await;
            match fault.code() {
                ErrorCode::UpstreamUnreachable => ended.context("the MCP server"),
                _ => fault.clone(),
            }
        })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.is_stopped.store(true, Ordering::Relaxed);
            self.process.lock().await.stop().await;
        })
    }
}

/// A child that ended between calls has had no call to report it.
impl Drop for Child {
    fn drop(&mut self) {
        if !*self.is_stopped.get_mut() && !self.is_alive() {
            self.process.get_mut().log_exit(&self.source, &self.masker);
        }
    }
}
