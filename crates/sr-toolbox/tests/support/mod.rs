//! A toolbox in front of a mock API.

pub(crate) mod served;

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_openapi::Source;
use sr_runtime::{Policy, Principal, Router, Rule};
use sr_toolbox::{Toolbox, ToolboxSettings};

/// The source `api` has `list`, `put`, which is allowed, and `pay`, which needs approval.
pub(crate) struct Rig {
    pub(crate) upstream: Mock,
    pub(crate) toolbox: Toolbox,
}

impl Rig {
    pub(crate) async fn start(change: impl FnOnce(&mut ToolboxSettings)) -> Self {
        let upstream = Mock::start().unwrap();
        upstream.on("/openapi.json", Reply::json(document())).on("/v1/*", Reply::json(json!([])));
        let rules = json!([{"allow": "api.put*"}, {"ask": "api.pay"}]);
        let policy = Policy::new(serde_json::from_value::<Vec<Rule>>(rules).unwrap()).unwrap();
        let router = Router::builder().policy(policy).build().unwrap();
        router.add(Source::url("api", upstream.url("/openapi.json"))).await.unwrap();
        let mut settings = ToolboxSettings::default();
        change(&mut settings);
        Self { upstream, toolbox: Toolbox::builder(router).settings(settings).build().unwrap() }
    }

    pub(crate) async fn call(&self, who: &str, tool: &str, input: impl ToString) -> Value {
        let reply =
            self.toolbox.dispatch(Some(Principal::new(who)), tool, &input.to_string()).await;
        let json: Value = serde_json::from_str(reply.json()).unwrap();
        assert_eq!(reply.is_error(), json["ok"] == false);
        json
    }

    pub(crate) fn sent(&self) -> Vec<sr_demo::Request> {
        self.upstream.requests_to("/v1/*")
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, result: &Value, expected: &str) {
        assert_eq!(code(result), expected, "{result}");
        assert_eq!(result["error"]["outcome"], "not_sent");
        assert!(self.sent().is_empty());
    }
}

fn document() -> Value {
    let object = |properties| json!({"schema": {"type": "object", "properties": properties}});
    let note = object(json!({"text": {"type": "string"}, "n": {"type": "integer"}}));
    let items = object(json!({"id": {"type": "integer"}, "text": {"type": "string"}}));
    let list = json!({"application/json": {"schema": {"type": "array", "items": items["schema"]}}});
    let either = json!({"application/json": note, "text/plain": {"schema": {"type": "string"}}});
    json!({"openapi": "3.1.0", "servers": [{"url": "/v1"}], "paths": {
        "/items": {"get": {
            "operationId": "list",
            "parameters": [{"name": "page", "in": "query", "schema": {"type": "integer"}}],
            "responses": {"200": {"description": "", "content": list}},
        }},
        "/put": {"post": {"operationId": "put", "requestBody": {"content": either}}},
        "/long": {"post": {"operationId": "putSomethingWithARatherLongName"}},
        "/pay": {"post": {"operationId": "pay", "requestBody": {"content": {"application/json": note}}}},
    }})
}

/// The input of `write` for a route of `api`.
pub(crate) fn writing(name: &str, text: impl ToString) -> Value {
    json!({"route": format!("api.{name}"), "arguments": {"text": text.to_string()}})
}

pub(crate) fn code(result: &Value) -> &str {
    result["error"]["code"].as_str().unwrap_or("ok")
}
