//! A gateway in front of a mock API, and the hosts that talk to it.
#![expect(dead_code, reason = "each suite uses a part")]

mod host;
mod pipe;
mod wire;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_gateway::{Gateway, GatewayBuilder, MemoryStore};
use sr_openapi::{OpenApi, Source};
use sr_runtime::{AccessRule, Policy, Router, Rule};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub(crate) use self::host::{EARLIER, Host, STATELESS};
pub(crate) use self::pipe::Pipe;
pub(crate) use self::wire::Exchange;

/// A gateway on loopback, whose source `shop` is `upstream`.
pub(crate) struct Rig {
    pub(crate) upstream: Arc<Mock>,
    pub(crate) gateway: Gateway,
    pub(crate) store: Arc<MemoryStore>,
    pub(crate) address: SocketAddr,
    pub(crate) stop: CancellationToken,
    pub(crate) served: JoinHandle<()>,
}

impl Rig {
    /// `setup` may have `document`, `source`, `options`, `policy`, `access` and `gateway`.
    pub(crate) async fn start(setup: Value) -> Self {
        Self::customised(setup, |builder| builder).await
    }

    pub(crate) async fn customised(
        setup: Value,
        change: impl FnOnce(GatewayBuilder) -> GatewayBuilder,
    ) -> Self {
        let upstream = Arc::new(upstream(setup.get("document").cloned().unwrap_or_else(shop)));
        Self::serve(upstream, Arc::default(), &setup, change).await
    }

    /// Another gateway with the same upstream and stores.
    pub(crate) async fn replica(&self, setup: Value) -> Self {
        Self::serve(self.upstream.clone(), self.store.clone(), &setup, |builder| builder).await
    }

    async fn serve(
        upstream: Arc<Mock>,
        store: Arc<MemoryStore>,
        setup: &Value,
        change: impl FnOnce(GatewayBuilder) -> GatewayBuilder,
    ) -> Self {
        let builder = Gateway::builder(router(&upstream, setup).await);
        let builder = builder.settings(section(setup, "gateway")).approvals(store.clone());
        let builder = builder.counters(store.clone()).results(store.clone());
        let gateway = change(builder).build().unwrap();
        let server = gateway.bind("127.0.0.1:0".parse().unwrap()).await.unwrap();
        let (address, stop) = (server.address(), CancellationToken::new());
        let served = tokio::spawn(server.serve(stop.clone().cancelled_owned()));
        Self { upstream, gateway, store, address, stop, served }
    }

    pub(crate) async fn reload(&self, setup: Value) -> sr_runtime::Result<()> {
        self.gateway.reload(router(&self.upstream, &setup).await, section(&setup, "gateway"))
    }

    /// A host of protocol 2026-07-28 that cannot prompt.
    pub(crate) fn host(&self) -> Host {
        Host::new(self.address)
    }

    /// The calls that reached the upstream.
    pub(crate) fn sent(&self) -> Vec<sr_demo::Request> {
        self.upstream.requests_to("/v1/*")
    }

    /// The result has this error code, and the upstream has had no call.
    #[track_caller]
    pub(crate) fn assert_refused(&self, result: &Value, code: &str) {
        assert_eq!(self::code(result), code, "{result}");
        assert_eq!(result["error"]["outcome"], "not_sent");
        assert!(self.sent().is_empty());
    }
}

/// Serves `document`, and answers every call with an order.
pub(crate) fn upstream(document: Value) -> Mock {
    let mock = Mock::start().unwrap();
    mock.on("/openapi.json", Reply::json(document));
    mock.on("/v1/*", Reply::json(json!({"id": 7, "status": "open", "note": "ring twice"})));
    mock
}

/// `settings` are keys of a source, beside its `url`.
pub(crate) fn source(name: &str, upstream: &Mock, settings: &Value) -> Source {
    let settings = with(json!({"url": upstream.url("/openapi.json")}), settings);
    Source::new(serde_json::from_value(settings).unwrap(), OpenApi::default())
        .configure(|settings| settings.name = name.to_owned())
}

pub(crate) async fn router(upstream: &Mock, setup: &Value) -> Router {
    let policy = Policy::new(section::<Vec<Rule>>(setup, "policy")).unwrap();
    let policy = policy.with_access(section::<Vec<AccessRule>>(setup, "access")).unwrap();
    let router = Router::builder().policy(policy).build().unwrap();
    let source = source("shop", upstream, &setup["source"]);
    router.add(source.with_options(section(setup, "options"))).await.unwrap();
    router
}

fn section<T: Default + DeserializeOwned>(setup: &Value, key: &str) -> T {
    setup.get(key).map(|section| T::deserialize(section).unwrap()).unwrap_or_default()
}

/// Why a gateway cannot be built with these settings.
pub(crate) fn refusal_of(settings: Value) -> String {
    let builder = Gateway::builder(Router::builder().build().unwrap());
    let error = builder.settings(serde_json::from_value(settings).unwrap()).build().unwrap_err();
    assert_eq!(error.code(), sr_runtime::ErrorCode::InvalidConfig);
    error.to_string()
}

/// An object with more members.
pub(crate) fn with(mut object: Value, more: &Value) -> Value {
    let more = more.as_object().cloned().unwrap_or_default();
    object.as_object_mut().unwrap().extend(more);
    object
}

pub(crate) fn document(paths: Value, schemas: Value) -> Value {
    json!({
        "openapi": "3.1.0",
        "servers": [{"url": "/v1"}],
        "paths": paths,
        "components": {"schemas": schemas},
    })
}

/// A request body or a response.
pub(crate) fn content(schema: Value) -> Value {
    json!({"description": "", "required": true, "content": {"application/json": {"schema": schema}}})
}

pub(crate) fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

pub(crate) fn shop() -> Value {
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}});
    let note = json!({"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}, "weight": {"type": "number"}}});
    let order = json!({"type": "object", "properties": {"id": {"type": "integer"}, "status": {"type": "string"}, "note": {"type": "string"}}});
    let orders = json!({"type": "array", "items": reference("Order")});
    let paths = json!({
        "/orders": {"get": {"operationId": "listOrders", "summary": "List orders", "responses": {"200": content(orders)}}},
        "/orders/{id}": {
            "parameters": [id],
            "get": {"operationId": "getOrder", "summary": "Get an order", "responses": {"200": content(reference("Order"))}},
            "delete": {"operationId": "deleteOrder", "summary": "Delete an order"},
        },
        "/notes": {"post": {"operationId": "addNote", "summary": "Add a note", "requestBody": content(note)}},
        "/export": {"get": {"operationId": "export", "summary": "Export anything"}},
    });
    document(paths, json!({"Order": order}))
}

/// The input of `read` for one order.
pub(crate) fn get_order() -> Value {
    json!({"route": "shop.getOrder", "arguments": {"id": 7}})
}

/// The input of `write` for one note.
pub(crate) fn add_note(text: &str) -> Value {
    json!({"route": "shop.addNote", "arguments": {"text": text}})
}

/// `auth` with a key for each of `ann`, an admin, and `bob`. Their keys are `key-of-NAME`.
pub(crate) fn two_keys() -> Value {
    json!({"api_keys": [
        {"key": "key-of-ann", "subject": "ann", "roles": ["admin"]},
        {"key": "key-of-bob", "subject": "bob"},
    ]})
}

/// The error code of a tool's structured content, or `ok`.
pub(crate) fn code(result: &Value) -> &str {
    result["error"]["code"].as_str().unwrap_or("ok")
}

pub(crate) fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

/// Waits for something that must happen. The deadline only turns a hang into a failure.
pub(crate) async fn soon<T>(event: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), event).await.unwrap()
}

pub(crate) async fn until(mut holds: impl AsyncFnMut() -> bool) {
    soon(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
