//! Serving the one host that started this process.

mod skeleton;
mod transport;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use sr_model::{Error, ErrorCode, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;

use crate::handler::Handler;
use crate::{Gateway, seconds};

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
        let (input_ended, stop) = (CancellationToken::new(), CancellationToken::new());
        let transport = transport::lines(self, input, output, input_ended.clone(), stop.clone());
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
            let timeout = seconds(self.state().settings.drain_seconds);
            // What was read last may not have reached its handler yet.
            let drained = async { (self.drain().await, self.drain().await) };
            let _ = tokio::time::timeout(timeout, drained).await;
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
