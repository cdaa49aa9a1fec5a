//! One message on each line. Every request is answered, also one that cannot be read.

use std::io;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::skeleton::{Head, Skeleton};
use crate::Gateway;
use crate::handler::Admitted;
use crate::message::Message;

type Output = Arc<Mutex<dyn AsyncWrite + Send + Unpin>>;

pub(super) struct Lines {
    messages: BoxStream<'static, ClientJsonRpcMessage>,
    output: Output,
}

/// Cancels `ended` at the end of the input, and hides that end from rmcp until `stop`, since rmcp
/// would give the calls under way only a few seconds more.
pub(super) fn lines(
    gateway: &Gateway,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
    ended: CancellationToken,
    stop: CancellationToken,
) -> Lines {
    let output: Output = Arc::new(Mutex::new(output));
    let input = BufReader::new(input);
    let reader = Reader { gateway: gateway.clone(), input, output: Arc::clone(&output) };
    let messages = stream::unfold(reader, async |mut reader| Some((reader.next().await?, reader)));
    let end = stream::once(async move { ended.cancel() }).flat_map(|()| stream::pending());
    Lines { messages: messages.chain(end).take_until(stop.cancelled_owned()).boxed(), output }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        write(Arc::clone(&self.output), message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.next().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A line that was begun is finished on a task of its own, even if this future is dropped.
async fn write(output: Output, message: ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(&message)?;
    drop(message);
    line.push(b'\n');
    let mut output = output.lock_owned().await;
    tokio::spawn(async move {
        output.write_all(&line).await?;
        output.flush().await
    })
    .await?
}

struct Reader<R> {
    gateway: Gateway,
    input: BufReader<R>,
    output: Output,
}

impl<R: AsyncRead + Unpin> Reader<R> {
    async fn next(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            // A host that reads no replies gets no further requests read.
            drop(self.output.lock().await);
            let max_bytes = self.gateway.state().settings.max_request_bytes.get();
            let mut line = self.up_to_newline(max_bytes.saturating_add(2)).await?;
            let reason = match line.trim_ascii_end().len() {
                0 => continue,
                length if length <= max_bytes => match parse(&self.gateway, &line).await {
                    Ok(message) => return Some(message),
                    Err(reason) => reason,
                },
                _ => format!("the request exceeds {max_bytes} bytes (`gateway.max_request_bytes`)"),
            };
            tracing::info!(reason, "message refused");
            let mut skeleton = Skeleton::default();
            skeleton.feed(&line);
            while !line.ends_with(b"\n") && line.len() > max_bytes {
                line = self.up_to_newline(max_bytes.saturating_add(2)).await?;
                skeleton.feed(&line);
            }
            // What has no id is not answered, or a host that echoes would start a storm of errors.
            let Some(Head { id, method }) = skeleton.head() else { continue };
            let error = ErrorData::invalid_request(reason, None);
            if method.is_none() {
                return Some(JsonRpcMessage::error(error, Some(id)));
            }
            write(Arc::clone(&self.output), JsonRpcMessage::error(error, Some(id))).await.ok()?;
        }
    }

    async fn up_to_newline(&mut self, max_bytes: usize) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.input).take(max_bytes as u64).read_until(b'\n', &mut line).await.ok()?;
        Some(line).filter(|line| !line.is_empty())
    }
}

async fn parse(gateway: &Gateway, line: &[u8]) -> Result<ClientJsonRpcMessage, String> {
    let state = gateway.state();
    let principal = state.settings.principal.clone();
    let room = state.toolbox.reserve(principal.as_ref(), line.len()).await;
    let (rest, arguments) = Message::read(line)?.split(room.map_err(|full| full.to_string())?);
    let mut message = serde_json::from_slice::<ClientJsonRpcMessage>(&rest)
        .map_err(|_| "the message is not JSON-RPC as MCP defines it")?;
    if let JsonRpcMessage::Request(request) = &mut message {
        let admitted = Admitted { principal, arguments, ..Admitted::default() };
        request.request.extensions_mut().insert(admitted);
    }
    Ok(message)
}
