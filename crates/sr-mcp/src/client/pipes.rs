//! A child's standard streams as a transport of rmcp.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::json;
use sr_model::{Error, Result};
use sr_transport::process::{LineReader, LineWriter};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::failure;
use super::message::{self, MAX_SERVER_REQUESTS};
use super::receipt::Receipt;

/// Clones share the streams, so that a second handshake can follow a failed one.
#[derive(Clone)]
pub(super) struct Pipes(Arc<Streams>);

struct Streams {
    reader: Mutex<LineReader>,
    writer: Mutex<Option<LineWriter>>,
    timeout: Duration,
    traffic: Arc<Traffic>,
}

/// What has happened on the streams.
#[derive(Default)]
pub(super) struct Traffic {
    /// Why they are of no more use.
    pub(super) fault: OnceLock<Error>,
    pub(super) calls_sent: AtomicUsize,
    /// The child's requests whose answers have not been written yet.
    answers_owed: AtomicUsize,
}

impl Pipes {
    pub(super) fn new(reader: LineReader, writer: LineWriter, timeout: Duration) -> Self {
        let (reader, writer) = (Mutex::new(reader), Mutex::new(Some(writer)));
        Self(Arc::new(Streams { reader, writer, timeout, traffic: Arc::default() }))
    }

    pub(super) fn traffic(&self) -> Arc<Traffic> {
        Arc::clone(&self.0.traffic)
    }

    async fn write(self, message: ClientJsonRpcMessage) -> Result<()> {
        let Traffic { fault, calls_sent, answers_owed } = &*self.0.traffic;
        let mut writer = self.0.writer.lock().await;
        let writer = writer.as_mut().filter(|_| fault.get().is_none());
        let writer = writer.ok_or_else(failure::disconnected)?;
        match &message {
            ClientJsonRpcMessage::Request(request) => {
                let is_call = matches!(request.request, ClientRequest::CallToolRequest(_));
                calls_sent.fetch_add(is_call.into(), Ordering::SeqCst);
            }
            ClientJsonRpcMessage::Notification(_) => {}
            _ => {
                answers_owed.fetch_sub(1, Ordering::SeqCst);
            }
        }
        Receipt::sending(&message);
        // Half a line cannot be taken back, so a server that stops reading is given up.
        match timeout(self.0.timeout, writer.write_line(json!(message).to_string().into())).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(_)) | Err(_) => Err(fault.get_or_init(failure::disconnected).clone()),
        }
    }

    /// A child that sends requests faster than it reads the answers must not pile them up here.
    fn admits(&self, message: &ServerJsonRpcMessage) -> bool {
        let owed = &self.0.traffic.answers_owed;
        let one_more = |owed: usize| (owed < MAX_SERVER_REQUESTS).then(|| owed + 1);
        !matches!(message, ServerJsonRpcMessage::Request(_))
            || owed.try_update(Ordering::SeqCst, Ordering::SeqCst, one_more).is_ok()
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<()>> + 'static {
        self.clone().write(message)
    }

    /// Banners and log lines on stdout are skipped.
    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let mut reader = self.0.reader.lock().await;
        let fault = loop {
            match reader.next_line().await {
                Ok(Some(line)) => match message::read(&line).map(serde_json::from_value) {
                    Some(Ok(message)) if self.admits(&message) => return Some(message),
                    _ => tokio::task::consume_budget().await,
                },
                Ok(None) => break failure::disconnected(),
                Err(error) => break error,
            }
        };
        self.0.traffic.fault.get_or_init(|| fault);
        None
    }

    async fn close(&mut self) -> Result<()> {
        self.0.writer.lock().await.take();
        Ok(())
    }
}
