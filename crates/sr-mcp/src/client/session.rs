//! One connection that is kept, and opened again when it has died.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value};
use sr_http::Context;
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_transport::Masker;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::protocol::Caller;
use super::{Client, ClientFactory, discover};

pub(super) struct Session {
    cx: Context,
    caller: Caller,
    environment: Masker,
    factory: Arc<dyn ClientFactory>,
    current: Mutex<Option<Arc<Link>>>,
}

struct Link {
    client: Box<dyn Client>,
    /// A client learns from the tool list which arguments it must mirror in headers.
    has_listed: AtomicBool,
}

#[derive(Clone, Copy)]
enum Request<'a> {
    List { cursor: Option<&'a str> },
    Call { name: &'a str, arguments: &'a Map<String, Value>, needs_list: bool },
}

impl Session {
    pub(super) fn new(cx: &Context, caller: Caller, factory: Arc<dyn ClientFactory>) -> Self {
        let environment = Masker::default().with(cx.settings().env.values());
        Self { cx: cx.clone(), caller, environment, factory, current: Mutex::default() }
    }

    pub(super) async fn list_tools(&self, cursor: Option<&str>) -> Result<Value> {
        self.request(Request::List { cursor }).await
    }

    pub(super) async fn call_tool(
        &self,
        name: &str,
        arguments: &Map<String, Value>,
        needs_list: bool,
    ) -> Result<Value> {
        self.request(Request::Call { name, arguments, needs_list }).await
    }

    pub(super) async fn close(&self) {
        let link = self.current.lock().await.take();
        if let Some(link) = link {
            link.client.close().await;
        }
    }

    async fn request(&self, request: Request<'_>) -> Result<Value> {
        let result = self.request_with_recovery(request).await;
        let masker = self.caller.credentials(&self.cx)?.masker().and(&self.environment);
        let mut result = result.map_err(|error| masker.error(error))?;
        masker.json(&mut result);
        Ok(result)
    }

    /// A request that met a dead connection goes to a new one, once, and only if it is certain
    /// that the server did nothing with it.
    async fn request_with_recovery(&self, request: Request<'_>) -> Result<Value> {
        let link = self.link().await?;
        match self.send(&link, request).await {
            Err(error)
                if matches!(error.outcome(), Outcome::NotSent | Outcome::Rejected)
                    && !link.client.is_open() =>
            {
                self.send(&*self.link().await?, request).await
            }
            result => result,
        }
    }

    async fn send(&self, link: &Link, request: Request<'_>) -> Result<Value> {
        let reply = match request {
            Request::List { cursor } => {
                link.has_listed.store(true, Ordering::Relaxed);
                link.client.list_tools(cursor)
            }
            Request::Call { name, arguments, needs_list } => {
                if needs_list && !link.has_listed.load(Ordering::Relaxed) {
                    let listed = Box::pin(discover::tools(self, self.cx.limits())).await;
                    listed.map_err(|error| error.with_outcome(Outcome::NotSent))?;
                }
                link.client.call_tool(name, arguments)
            }
        };
        let late = |_| self.late("answer").with_outcome(Outcome::Unknown);
        timeout(self.cx.timeout(), reply).await.map_err(late)?
    }

    async fn link(&self) -> Result<Arc<Link>> {
        let open = async {
            let mut current = self.current.lock().await;
            if let Some(link) = current.take().filter(|link| link.client.is_open()) {
                return Ok(Arc::clone(current.insert(link)));
            }
            let client = self.factory.connect().await?;
            let link = Link { client, has_listed: AtomicBool::new(false) };
            Ok(Arc::clone(current.insert(Arc::new(link))))
        };
        let link = timeout(self.cx.timeout(), open).await;
        let link: Result<_> = link.map_err(|_| self.late("complete the handshake"))?;
        link.map_err(|error| error.with_outcome(Outcome::NotSent))
    }

    fn late(&self, what: &str) -> Error {
        let message = format!("the MCP server did not {what} within {:?}", self.cx.timeout());
        Error::new(ErrorCode::Timeout, message)
            .with_help("if it is only slow, raise `timeout_seconds`")
            .transient(None)
    }
}
