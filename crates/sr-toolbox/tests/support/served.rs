//! A toolbox in front of an API that a test describes and answers itself.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply, Request};
use sr_openapi::Source;
use sr_runtime::{Policy, Router, Rule};
use sr_toolbox::{Toolbox, ToolboxSettings};

use super::Rig;

impl Rig {
    /// The source `api` has these `paths` and `options`. All but `pay` is allowed.
    pub(crate) async fn serving(
        paths: Value,
        options: Value,
        settings: ToolboxSettings,
        answer: impl FnMut(&Request) -> Reply + Send + 'static,
    ) -> Self {
        let upstream = Mock::serving(answer).unwrap();
        let rules = json!([{"allow": "api.put*"}, {"ask": "api.pay"}]);
        let policy = Policy::new(serde_json::from_value::<Vec<Rule>>(rules).unwrap()).unwrap();
        let router = Router::builder().policy(policy).build().unwrap();
        let document = json!({"openapi": "3.0.3", "paths": paths}).to_string();
        let source = Source::text("api", document).base_url(upstream.url("/v1"));
        router.add(source.with_options(serde_json::from_value(options).unwrap())).await.unwrap();
        Self { upstream, toolbox: Toolbox::builder(router).settings(settings).build().unwrap() }
    }

    /// `api.list` takes `query`, schemas by name, and its replies have the schema `reply`.
    pub(crate) async fn listing(
        query: Value,
        reply: Value,
        options: Value,
        answer: impl FnMut(&Request) -> Reply + Send + 'static,
    ) -> Self {
        let query = query.as_object().unwrap().iter();
        let query =
            query.map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema}));
        let responses = json!({"200": {"content": {"application/json": {"schema": reply}}}});
        let parameters: Vec<_> = query.collect();
        let list = json!({"operationId": "list", "parameters": parameters, "responses": responses});
        Self::serving(json!({"/items": {"get": list}}), options, Default::default(), answer).await
    }

    pub(crate) async fn all_pages(&self, arguments: Value) -> Value {
        let input = json!({"route": "api.list", "arguments": arguments, "all_pages": true});
        self.call("ann", "read", input).await
    }
}

/// At most `most` of the records 1 to 25, after the first `start`.
pub(crate) fn records(start: usize, most: usize) -> Value {
    (1..=25).skip(start).take(most).map(|id| json!({"id": id})).collect()
}

/// A number in the query.
pub(crate) fn asked(request: &Request, name: &str) -> Option<usize> {
    request.query(name)?.trim_start_matches('t').parse().ok()
}

/// `putForm` and `pay` take a file in a form, `putJson` takes base64, and `get` gives `content`.
pub(crate) async fn with_files(settings: ToolboxSettings, content: &'static [u8]) -> Rig {
    let body = |name: &str, media_type: &str, properties: Value| {
        let content = json!({media_type: {"schema": {"type": "object", "properties": properties}}});
        json!({"post": {"operationId": name, "requestBody": {"content": content}}})
    };
    let form = json!({"file": {"type": "string", "format": "binary"}});
    let members = json!({
        "content": {"type": "string", "description": "Must be base64 encoded"},
        "title": {"type": "string"},
        "filter": {"type": "object"},
    });
    let paths = json!({
        "/form": body("putForm", "multipart/form-data", form.clone()),
        "/pay": body("pay", "multipart/form-data", form),
        "/json": body("putJson", "application/json", members),
        "/blob": {"get": {"operationId": "get"}},
    });
    Rig::serving(paths, json!({}), settings, move |request| match request.path() {
        "/v1/blob" => Reply::bytes("application/zip", content),
        _ => Reply::json(json!({})),
    })
    .await
}
