//! A server that is a child process.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::json;
use sr_http::Context;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::BoxFuture;
use sr_transport::process::{LineReader, LineWriter, Process, Program};
use sr_transport::{Masker, Secret};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::connection::{Connection, Opening, Remote};
use super::message::{self, Receipt};
use super::{Client, ClientFactory, failure};

pub(super) struct StdioFactory {
    program: Program,
    masker: Masker,
    timeout: Duration,
    /// Some older servers exit on a request that comes before `initialize`.
    dies_on_probe: AtomicBool,
}

impl StdioFactory {
    pub(super) fn new(cx: &Context) -> Self {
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
        Self { program, masker, timeout: cx.timeout(), dies_on_probe: AtomicBool::new(false) }
    }

    async fn start(&self, opening: Opening) -> Result<Box<dyn Client>> {
        let (process, writer, reader) = self.program.spawn()?;
        let fault = Arc::default();
        let writer = Arc::new(Mutex::new(Some(writer)));
        let pipes = Pipes { reader, writer, fault: Arc::clone(&fault), timeout: self.timeout };
        let child = Child { process: Mutex::new(process), fault, masker: self.masker.clone() };
        Connection::open(pipes, child, opening).await
    }
}

impl ClientFactory for StdioFactory {
    fn connect(&self) -> BoxFuture<'_, Result<Box<dyn Client>>> {
        Box::pin(async {
            if !self.dies_on_probe.load(Ordering::Relaxed) {
                match self.start(Opening::Probe).await {
                    Err(error) if error.is_transient() || failure::misread_probe(&error) => {}
                    settled => return settled,
                }
            }
            let client = self.start(Opening::Initialize).await;
            self.dies_on_probe.store(client.is_ok(), Ordering::Relaxed);
            client
        })
    }
}

/// The process. It is not the transport's, so it ends at once when its connection is dropped.
struct Child {
    process: Mutex<Process>,
    fault: Arc<OnceLock<Error>>,
    masker: Masker,
}

impl Remote for Child {
    fn is_alive(&self) -> bool {
        // The lock is held for long only while the process is being stopped.
        self.fault.get().is_none() && self.process.try_lock().map_or(true, |mut p| p.is_running())
    }

    fn masker(&self) -> Masker {
        self.masker.clone()
    }

    fn obituary(&self) -> BoxFuture<'_, Error> {
        Box::pin(async {
            let fault = self.fault.get_or_init(failure::disconnected);
            let mut process = self.process.lock().await;
            let status = process.stop().await;
            if fault.code() != ErrorCode::UpstreamUnreachable {
                return fault.clone();
            }
            let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
            let error = Error::new(fault.code(), format!("the MCP server's process ended{status}"));
            match self.masker.text(&process.stderr_tail()) {
                said if said.is_empty() => error.transient(None),
                said => error.transient(None).with_upstream(None, said.into()),
            }
        })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.process.lock().await.stop().await;
        })
    }
}

struct Pipes {
    reader: LineReader,
    writer: Arc<Mutex<Option<LineWriter>>>,
    fault: Arc<OnceLock<Error>>,
    timeout: Duration,
}

impl Transport<RoleClient> for Pipes {
    type Error = Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<()>> + 'static {
        let (writer, fault, patience) = (self.writer.clone(), self.fault.clone(), self.timeout);
        async move {
            let mut writer = writer.lock().await;
            let writer = writer.as_mut().filter(|_| fault.get().is_none());
            let writer = writer.ok_or_else(failure::disconnected)?;
            Receipt::sending(&message);
            // Half a line cannot be taken back, so a server that stops reading is given up.
            let written = timeout(patience, writer.write_line(json!(message).to_string().into()));
            match written.await {
                Ok(Ok(())) => Ok(()),
                Ok(Err(_)) | Err(_) => Err(fault.get_or_init(failure::disconnected).clone()),
            }
        }
    }

    /// Banners and log lines on stdout are skipped.
    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let fault = loop {
            match self.reader.next_line().await {
                Ok(Some(line)) => match message::read(&line).map(serde_json::from_value) {
                    Some(Ok(message)) => return Some(message),
                    Some(Err(_)) | None => tokio::task::consume_budget().await,
                },
                Ok(None) => break failure::disconnected(),
                Err(error) => break error,
            }
        };
        self.fault.get_or_init(|| fault);
        None
    }

    async fn close(&mut self) -> Result<()> {
        self.writer.lock().await.take();
        Ok(())
    }
}
