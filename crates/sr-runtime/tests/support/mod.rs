//! A scripted upstream that records what reaches it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use sr_model::{Compiled, RawOutput};
use sr_ports::{CacheValidators, Import, Imported};
use sr_runtime::*;

/// The draft of a small shop, as JSON that tests can edit.
pub(crate) fn shop() -> Value {
    let argument = |name: &str, kind: &str| json!({"name": name, "wire_name": name, "location": "argument", "required": false, "schema": {"type": kind}});
    let order = json!({"type": "object", "properties": {
        "id": {"type": "integer"},
        "customer": {"type": "object", "properties": {"name": {"type": "string"}, "ssn": {"type": "string"}}},
    }});
    let endpoint = |name: &str, effect: &str, summary: &str| {
        json!({
            "name": name, "source_name": name, "effect": effect, "summary": summary,
            "parameters": [argument("id", "integer"), argument("tenant", "string")],
            "outputs": [{"schema": order}],
        })
    };
    json!({"name": "shop", "kind": "custom", "endpoints": [
        endpoint("getOrder", "read_only", "Read an order"),
        endpoint("addNote", "mutating", "Add a note to an order"),
        endpoint("deleteOrder", "destructive", "Delete an order"),
        endpoint("recount", "unclassified", "Count the stock again"),
    ]})
}

pub(crate) fn order() -> Value {
    json!({"id": 7, "customer": {"name": "Ada", "ssn": "078-05-1120"}})
}

#[derive(Clone, Default)]
pub(crate) struct Upstream(Arc<Mutex<State>>);

#[derive(Default)]
pub(crate) struct State {
    /// What an import gives; `null` makes it fail.
    pub(crate) contract: Value,
    /// The next replies. After them, each is [`order`].
    pub(crate) replies: VecDeque<Result<RawOutput>>,
    pub(crate) delay: Duration,
    pub(crate) received: Vec<Value>,
    /// The `ETag` that each import came with.
    pub(crate) imports: Vec<Option<String>>,
    pub(crate) unbound: bool,
    pub(crate) lacks_credentials: bool,
    pub(crate) closed: usize,
}

impl Upstream {
    pub(crate) fn serving(contract: Value) -> Self {
        Self(Arc::new(Mutex::new(State { contract, ..State::default() })))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub(crate) fn sent(&self) -> usize {
        self.state().received.len()
    }

    /// Makes the next attempts fail with these statuses, classified as HTTP adapters do.
    pub(crate) fn fail_with(&self, statuses: &[u16]) {
        self.state().replies.extend(statuses.iter().map(|&status| Err(http_error(status))));
    }

    pub(crate) fn source(&self, options: Value) -> Source {
        let name =
            self.state().contract.get("name").and_then(Value::as_str).unwrap_or("shop").into();
        let options = serde_json::from_value(options).unwrap();
        Source { name, location: "here", upstream: self.clone(), options }
    }
}

pub(crate) fn http_error(status: u16) -> Error {
    let outcome = if status < 500 { Outcome::Rejected } else { Outcome::Unknown };
    let error = Error::new(ErrorCode::UpstreamError, format!("status {status}"))
        .with_outcome(outcome)
        .with_upstream(Some(status), json!("no"));
    if [429, 503].contains(&status) { error.transient(None) } else { error }
}

impl Invoker for Upstream {
    fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>> {
        self.state().received.push(call.call().arguments().clone().into());
        let delay = self.state().delay;
        Box::pin(async move {
            tokio::time::sleep(delay).await;
            let mut usual = RawOutput::new(order());
            usual.status = Some(200);
            self.state().replies.pop_front().unwrap_or(Ok(usual))
        })
    }

    fn ready(&self, _: &sr_model::Endpoint) -> Result<()> {
        if self.state().unbound { Err(Error::new(ErrorCode::Unbound, "unbound")) } else { Ok(()) }
    }

    fn serves(&self, _: Option<&Principal>) -> Result<()> {
        let refusal = Error::new(ErrorCode::PolicyDenied, "no credentials");
        if self.state().lacks_credentials { Err(refusal) } else { Ok(()) }
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { self.state().closed += 1 })
    }
}

pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) location: &'static str,
    upstream: Upstream,
    options: ToolOptions,
}

impl Adapter for Source {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> Fingerprint {
        Fingerprint::of("source", &json!(self.location))
    }

    fn options(&self) -> &ToolOptions {
        &self.options
    }

    fn import<'a>(&'a self, cached: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        Box::pin(async move {
            tokio::task::yield_now().await;
            let mut state = self.upstream.state();
            let known = cached.and_then(|cached| cached.etag.clone());
            state.imports.push(known.clone());
            let tool: ToolSpec = serde_json::from_value(state.contract.clone())
                .map_err(|_| Error::new(ErrorCode::InvalidDocument, "no document"))?;
            let etag = Some(tool.fingerprint().to_string());
            if etag == known {
                return Ok(Import::Unchanged);
            }
            let mut imported = Imported::from(Compiled::new(tool, Vec::new()));
            imported.validators = Some(CacheValidators::new(self.identity(), etag, None));
            Ok(Import::Fresh(imported))
        })
    }

    fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        Ok(Binding::new(tool, self.identity(), Arc::new(self.upstream.clone())))
    }
}

pub(crate) fn policy(rules: Value) -> Policy {
    Policy::new(serde_json::from_value::<Vec<Rule>>(rules).unwrap()).unwrap()
}

pub(crate) fn with_rules(rules: Value) -> RouterBuilder {
    Router::builder().policy(policy(rules))
}

pub(crate) fn allow_all() -> RouterBuilder {
    with_rules(json!([{"allow": "*"}]))
}

/// A router with the shop in it.
pub(crate) async fn open(builder: RouterBuilder, options: Value) -> (Router, Upstream) {
    let (router, upstream) = (builder.build().unwrap(), Upstream::serving(shop()));
    router.add(upstream.source(options)).await.unwrap();
    (router, upstream)
}

pub(crate) fn alice() -> Principal {
    Principal::new("alice").with_role("support").with_attribute("tenant", "acme")
}

pub(crate) fn read() -> Call {
    Call::new("shop.getOrder").arg("id", 7)
}

pub(crate) fn write() -> Call {
    Call::new("shop.addNote").arg("id", 7)
}

pub(crate) fn failure<T: std::fmt::Debug>(result: Result<T>) -> (ErrorCode, Outcome) {
    let error = result.unwrap_err();
    (error.code(), error.outcome())
}

/// Asserts that a call was refused with `code`, and that nothing has reached the upstream.
#[track_caller]
pub(crate) fn assert_refused(result: Result<Output>, code: ErrorCode, upstream: &Upstream) {
    assert_eq!((failure(result), upstream.sent()), ((code, Outcome::NotSent), 0));
}

/// Collects events and audit records as JSON.
#[derive(Default)]
pub(crate) struct Log(Mutex<Vec<Value>>);

impl Log {
    pub(crate) fn new() -> Arc<Self> {
        Arc::default()
    }

    pub(crate) fn all(&self) -> Vec<Value> {
        self.0.lock().unwrap().clone()
    }

    /// The named members of each entry, where it has them.
    pub(crate) fn summary(&self, keys: &[&str]) -> Vec<String> {
        let line = |entry: &Value| {
            let members = keys.iter().filter_map(|key| entry.get(key)).filter(|v| !v.is_null());
            members.map(|v| v.to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
        };
        self.all().iter().map(line).collect()
    }
}

impl EventSink for Log {
    fn emit(&self, event: &Event) {
        assert_eq!(serde_json::from_value::<Event>(json!(event)).as_ref().ok(), Some(event));
        self.0.lock().unwrap().push(json!(event));
    }
}

impl AuditSink for Log {
    fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        self.0.lock().unwrap().push(json!(record));
        Box::pin(async { Ok(()) })
    }
}
