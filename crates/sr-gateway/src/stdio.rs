//! Serving the one host that started this process.

use bytes::Bytes;
use futures::stream;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use sr_model::{Error, ErrorCode, Result};
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;

use crate::handler::Handler;
use crate::{Gateway, numbers};

impl Gateway {
    /// Serves on stdin and stdout until the input closes or `shutdown` completes, and then lets
    /// calls under way finish.
    ///
    /// # Errors
    /// `invalid_arguments` if the host does not open with an MCP handshake.
    pub async fn serve_stdio(&self, shutdown: impl Future<Output = ()>) -> Result<()> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        self.serve_streams(input, output, shutdown).await
    }

    /// Like [`Gateway::serve_stdio`], on any pair of streams.
    ///
    /// # Errors
    /// Those of [`Gateway::serve_stdio`].
    pub async fn serve_streams(
        &self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        shutdown: impl Future<Output = ()>,
    ) -> Result<()> {
        let max_bytes = self.state().settings.max_request_bytes.get();
        let (input_ended, stop) = (CancellationToken::new(), CancellationToken::new());
        let input = screened(input, max_bytes, input_ended.clone(), stop.clone());
        let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(max_bytes);
        let serve = async {
            match Handler::new(self.clone()).serve(transport).await {
                Ok(service) => drop(service.waiting().await),
                Err(ServerInitializeError::ConnectionClosed(_)) => {}
                Err(_) => return Err(no_handshake()),
            }
            Ok(())
        };
        let wind_down = async {
            input_ended.run_until_cancelled(shutdown).await;
            let patience = self.state().settings.drain_seconds.duration();
            // What was read last may not have reached its handler yet.
            let drained = async { (self.drain().await, self.drain().await) };
            let _ = tokio::time::timeout(patience, drained).await;
            stop.cancel();
            std::future::pending().await
        };
        tokio::select! {
            served = serve => served,
            never = wind_down => never,
            never = self.revive_sources() => match never {},
        }
    }
}

fn no_handshake() -> Error {
    Error::new(ErrorCode::InvalidArguments, "the host did not open with an MCP handshake")
        .with_help("`serve` is started by an MCP host; to listen on a port, add `--http`")
}

/// The input, line by line through [`numbers::screen`]. Its end is held back until `stop`, since
/// rmcp would give the calls under way only a few seconds more.
fn screened(
    input: impl AsyncRead + Send + Unpin + 'static,
    max_bytes: usize,
    ended: CancellationToken,
    stop: CancellationToken,
) -> impl AsyncRead + Send + Unpin {
    let next = move |mut input: BufReader<_>| {
        let (ended, stop) = (ended.clone(), stop.clone());
        async move {
            let mut line = Vec::new();
            let mut bounded = (&mut input).take((max_bytes as u64).saturating_add(2));
            if let Some(Ok(1..)) =
                stop.run_until_cancelled(bounded.read_until(b'\n', &mut line)).await
            {
                return Some((io::Result::<Bytes>::Ok(numbers::screen(line.into())), input));
            }
            ended.cancel();
            stop.cancelled().await;
            None
        }
    };
    StreamReader::new(Box::pin(futures::StreamExt::fuse(stream::unfold(
        BufReader::new(input),
        next,
    ))))
}
