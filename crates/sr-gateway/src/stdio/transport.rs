//! One message on each line. Every request is answered, also one that cannot be read.

use std::io;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::skeleton::{Head, Skeleton};
use crate::Gateway;
use crate::handler::Admitted;
use crate::message::Message;

/// The way to the task that writes, which finishes each line even if its sender has given up.
#[derive(Clone)]
struct Output {
    lines: mpsc::UnboundedSender<(Vec<u8>, oneshot::Sender<io::Result<()>>)>,
    unwritten_bytes: watch::Sender<usize>,
}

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
    let output = Output::start(output);
    let input = BufReader::new(input);
    let reader = Reader { gateway: gateway.clone(), input, output: output.clone() };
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
        let written = self.output.write(&message);
        async { written?.await.map_err(io::Error::other)? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.next().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Output {
    fn start(mut stream: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        let (lines, mut queue) = mpsc::unbounded_channel();
        let output = Self { lines, unwritten_bytes: watch::Sender::new(0) };
        let unwritten = output.unwritten_bytes.clone();
        tokio::spawn(async move {
            while let Some((line, done)) = queue.recv().await {
                let written = stream.write_all(&line).await.and(stream.flush().await);
                unwritten.send_modify(|bytes| *bytes -= line.len());
                let _ = done.send(written);
            }
        });
        output
    }

    fn write(
        &self,
        message: &ServerJsonRpcMessage,
    ) -> io::Result<oneshot::Receiver<io::Result<()>>> {
        let (mut line, (done, written)) = (serde_json::to_vec(message)?, oneshot::channel());
        line.push(b'\n');
        self.unwritten_bytes.send_modify(|bytes| *bytes += line.len());
        self.lines.send((line, done)).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(written)
    }
}

struct Reader<R> {
    gateway: Gateway,
    input: BufReader<R>,
    output: Output,
}

impl<R: AsyncRead + Unpin> Reader<R> {
    async fn next(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let state = self.gateway.state();
            let (max_bytes, max_unread) =
                (state.settings.max_request_bytes.get(), state.settings.max_held_bytes);
            // Held across the wait for a line, it would keep a replaced router alive.
            drop(state);
            self.output
                .unwritten_bytes
                .subscribe()
                .wait_for(|bytes| *bytes <= max_unread)
                .await
                .ok()?;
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
            self.output.write(&JsonRpcMessage::error(error, Some(id))).ok()?;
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
