//! One connection that is kept, and opened again when it has died.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Map, Value};
use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_ports::{BoxFuture, TraceParent};
use sr_source::Context;
use sr_transport::{Credentials, Masker};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::discover;
use super::factory::{Client, ClientFactory};

/// The longest that a program gets to show that it has not hung.
const HANG_CHECK: Duration = Duration::from_secs(5);

pub(super) struct Session {
    cx: Context,
    credentials: Arc<Credentials>,
    environment: Masker,
    factory: Arc<dyn ClientFactory>,
    current: Mutex<Option<Arc<Link>>>,
}

struct Link {
    client: Box<dyn Client>,
    /// A client learns from the tool list which arguments it must mirror in headers.
    has_listed: AtomicBool,
    has_timed_out: AtomicBool,
}

/// One `tools/call`.
#[derive(Clone, Copy)]
pub(super) struct ToolCall<'a> {
    pub(super) name: &'a str,
    pub(super) arguments: &'a Map<String, Value>,
    pub(super) is_read: bool,
    /// Whether the connection must have read the tool list first.
    pub(super) needs_list: bool,
    pub(super) trace_parent: Option<TraceParent>,
}

impl Session {
    pub(super) fn new(
        cx: &Context,
        credentials: Arc<Credentials>,
        factory: Arc<dyn ClientFactory>,
    ) -> Self {
        let environment = Masker::default().with(cx.settings().env.values());
        Self { cx: cx.clone(), credentials, environment, factory, current: Mutex::default() }
    }

    /// The whole tool list, masked.
    pub(super) async fn list_tools(&self) -> Result<Value> {
        let tools = self.with_recovery(|link| async move { self.list(&link).await }).await;
        let masker = self.masker();
        let mut tools = tools.map_err(|error| masker.error(error))?;
        masker.json(&mut tools);
        Ok(tools)
    }

    /// The JSON text of the result, masked.
    pub(super) async fn call_tool(&self, call: ToolCall<'_>) -> Result<Bytes> {
        let result = self.with_recovery(|link| async move { self.call(&link, call).await }).await;
        let masker = self.masker();
        result.map(|text| masker.body(text)).map_err(|error| masker.error(error))
    }

    pub(super) async fn close(&self) {
        let link = self.current.lock().await.take();
        if let Some(link) = link {
            link.client.close().await;
        }
    }

    fn masker(&self) -> Masker {
        self.credentials.masker().and(&self.environment)
    }

    /// A request that met a dead connection goes to a new one, once, and only if it is certain
    /// that the server did nothing with it.
    async fn with_recovery<T, Sent>(&self, send: impl Fn(Arc<Link>) -> Sent) -> Result<T>
    where
        Sent: Future<Output = Result<T>>,
    {
        let link = self.link().await?;
        match send(Arc::clone(&link)).await {
            Err(error)
                if matches!(error.outcome(), Outcome::NotSent | Outcome::Rejected)
                    && !link.client.is_open() =>
            {
                drop(link);
                send(self.link().await?).await
            }
            result => result,
        }
    }

    /// Listing runs no tool, so it can always be repeated.
    async fn list(&self, link: &Link) -> Result<Value> {
        let page = |cursor: Option<String>| async move {
            self.in_time(link, link.client.list_tools(cursor.as_deref())).await
        };
        let tools = discover::tools(page, self.cx.limits()).await;
        link.has_listed.fetch_or(tools.is_ok(), Ordering::Relaxed);
        tools.map_err(|error| error.with_outcome(Outcome::NotSent))
    }

    async fn call(&self, link: &Link, call: ToolCall<'_>) -> Result<Bytes> {
        if call.needs_list && !link.has_listed.load(Ordering::Relaxed) {
            self.list(link).await?;
        }
        let ToolCall { name, arguments, is_read, trace_parent, .. } = call;
        self.in_time(link, link.client.call_tool_text(name, arguments, is_read, trace_parent)).await
    }

    async fn in_time<T>(&self, link: &Link, reply: BoxFuture<'_, Result<T>>) -> Result<T> {
        timeout(self.cx.timeout(), reply).await.map_err(|_| {
            link.has_timed_out.store(true, Ordering::Relaxed);
            self.late("answer").with_outcome(Outcome::Unknown)
        })?
    }

    async fn link(&self) -> Result<Arc<Link>> {
        let open = async {
            let mut current = self.current.lock().await;
            if let Some(link) = &*current
                && link.client.is_open()
                && !self.has_hung(link).await
            {
                return Ok(Arc::clone(link));
            }
            *current = None;
            let client = self.factory.connect().await?;
            let (has_listed, has_timed_out) = Default::default();
            Ok(Arc::clone(current.insert(Arc::new(Link { client, has_listed, has_timed_out }))))
        };
        let link = timeout(self.cx.timeout(), open).await;
        let link: Result<_> = link.map_err(|_| self.late("complete the handshake"))?;
        link.map_err(|error| error.with_outcome(Outcome::NotSent))
    }

    /// After a timeout, a program must answer a harmless request before it gets another call.
    /// One that does not ends as soon as no call waits for it.
    async fn has_hung(&self, link: &Link) -> bool {
        if self.cx.settings().command.is_none() || !link.has_timed_out.load(Ordering::Relaxed) {
            return false;
        }
        let limit = HANG_CHECK.min(self.cx.timeout() / 2);
        let has_hung = timeout(limit, link.client.list_tools(None)).await.is_err();
        if has_hung {
            tracing::warn!(source = self.cx.settings().name, "a program has hung and is replaced");
        }
        link.has_timed_out.store(has_hung, Ordering::Relaxed);
        has_hung || !link.client.is_open()
    }

    fn late(&self, what: &str) -> Error {
        let message = format!("the MCP server did not {what} within {:?}", self.cx.timeout());
        Error::new(ErrorCode::Timeout, message)
            .with_help("if it is only slow, raise `timeout_seconds`")
            .transient(None)
    }
}
