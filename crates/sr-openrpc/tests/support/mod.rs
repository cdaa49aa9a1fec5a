//! A scripted JSON-RPC service with the one method `op`.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_model::Result;
use sr_openrpc::Source;
use sr_runtime::{Call, Router};

/// A document whose method takes `a`, `b` and `c` and returns anything, except as `changes` say.
pub(crate) fn document(changes: Value) -> Value {
    let params = ["a", "b", "c"].map(|name| json!({"name": name, "schema": {"type": "integer"}}));
    let method = json!({"name": "op", "params": params, "result": {"name": "r", "schema": {}}});
    json!({"openrpc": "1.3.2", "servers": [{"url": "/rpc"}], "methods": [merged(method, changes)]})
}

/// Serves `document`, and answers each call with a right envelope that has `members` laid over it.
pub(crate) fn service(document: Value, members: Value) -> Mock {
    let mock = Mock::start().unwrap();
    mock.on("GET /openrpc.json", Reply::json(document));
    mock.on_request("POST /rpc", move |request| {
        let envelope = json!({"jsonrpc": "2.0", "id": request.json().unwrap().get("id")});
        Reply::json(merged(envelope, members.clone()))
    });
    mock
}

pub(crate) async fn router(source: Source) -> Result<Router> {
    let router = Router::builder().build()?;
    router.add(source).await?;
    Ok(router)
}

/// Imports the service's document and calls `op`, classified as read-only.
pub(crate) async fn call(mock: &Mock, arguments: Value) -> Result<sr_runtime::Output> {
    let router = router(Source::url("api", mock.url("/openrpc.json")).read_only("op")).await?;
    router
        .call(
            Call::new("api.op")
                .args(serde_json::from_value::<serde_json::Map<_, _>>(arguments).unwrap()),
        )
        .await
}

/// The JSON-RPC requests that arrived.
pub(crate) fn sent(mock: &Mock) -> Vec<Value> {
    mock.requests().iter().filter_map(|request| request.json()).collect()
}

fn merged(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}
