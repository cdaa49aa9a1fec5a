//! What a session needs from a transport.

use serde_json::{Map, Value};
use sr_model::Result;
use sr_model::wire::Bytes;
use sr_ports::{BoxFuture, TraceParent};

/// Connects to a server in a way that this crate does not offer, such as interactive OAuth.
///
/// Deadlines, discovery bounds, masking, reconnection and result checks still apply.
pub trait ClientFactory: Send + Sync {
    /// Opens a connection and completes the handshake.
    fn connect(&self) -> BoxFuture<'_, Result<Box<dyn Client>>>;
}

/// One open connection to a server.
///
/// It bounds the messages that it reads, sends each request once, and gives each error the
/// [`Outcome`](sr_model::Outcome) of the request.
pub trait Client: Send + Sync {
    /// The result of one `tools/list` request.
    fn list_tools<'a>(&'a self, cursor: Option<&'a str>) -> BoxFuture<'a, Result<Value>>;

    /// The result of one `tools/call` request.
    fn call_tool<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a Map<String, Value>,
    ) -> BoxFuture<'a, Result<Value>>;

    /// The same result as JSON text, which is what a source asks for. Implement it to save building
    /// a tree. `is_read` says that the call does no harm if it arrives twice. A `trace_parent`
    /// belongs in the request's `_meta`.
    fn call_tool_text<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a Map<String, Value>,
        _is_read: bool,
        _trace_parent: Option<TraceParent>,
    ) -> BoxFuture<'a, Result<Bytes>> {
        Box::pin(async { Ok(self.call_tool(name, arguments).await?.to_string().into()) })
    }

    /// Whether it can take another request. Once it cannot, a new connection is opened.
    fn is_open(&self) -> bool;

    /// Ends the connection.
    fn close(&self) -> BoxFuture<'_, ()>;
}
