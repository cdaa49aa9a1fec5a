//! Pins and conditions hold however a document spells a name, and whichever body is chosen.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_model::ErrorCode::{self, InvalidArguments, PolicyDenied, Unsupported};
use sr_openapi::Source;
use sr_runtime::{Call, Pin, Policy, Router, Rule};

/// A router with the source `s`, whose server answers every call.
pub(crate) struct Api {
    pub(crate) router: Router,
    pub(crate) mock: Mock,
}

impl Api {
    pub(crate) async fn new(
        paths: Value,
        rules: Value,
        edit: impl FnOnce(Source) -> Source,
    ) -> Self {
        let document = json!({"openapi": "3.1.0", "paths": paths});
        let mock = Mock::serving(|_| Reply::json(json!({}))).unwrap();
        mock.on("/openapi.json", Reply::json(document));
        let policy = Policy::new(serde_json::from_value::<Vec<Rule>>(rules).unwrap()).unwrap();
        let router = Router::builder().policy(policy).build().unwrap();
        router.add(edit(Source::url("s", mock.url("/openapi.json")))).await.unwrap();
        mock.take_requests();
        Self { router, mock }
    }

    /// Why the call is refused. A refused call sends nothing, and any other sends one request.
    pub(crate) async fn refusal(&self, call: Call) -> Option<ErrorCode> {
        let refusal = self.router.call(call).await.err().map(|error| error.code());
        assert_eq!(self.mock.take_requests().len(), usize::from(refusal.is_none()), "{refusal:?}");
        refusal
    }
}

fn call(arguments: Value) -> Call {
    Call::new("s.op").args(serde_json::from_value::<serde_json::Map<_, _>>(arguments).unwrap())
}

fn deny(path: &str, value: &str) -> Value {
    json!([{"allow": "*"}, {"deny": "*", "arguments": {path: {"equals": value}}}])
}

#[tokio::test]
async fn a_pin_and_a_denial_cover_each_operations_spelling() {
    let get = |id: &str, names: [&str; 2]| json!({"get": {"operationId": id, "parameters": names.map(|name| json!({"name": name, "in": "header"}))}});
    let paths = json!({"/a": get("other", ["X-Tenant-Id", "X-Env"]), "/b": get("op", ["x_tenant_ID", "x-env"])});
    let api =
        Api::new(paths, deny("X-Env", "prod"), |it| it.pin("X-Tenant-Id", Pin::constant("acme")))
            .await;
    assert_eq!(api.refusal(call(json!({"x_tenant_ID": "other"}))).await, Some(InvalidArguments));
    assert_eq!(api.refusal(call(json!({"x-env": "prod"}))).await, Some(PolicyDenied));
    assert_eq!(api.router.dry_run(call(json!({}))).unwrap().request.headers["x_tenant_ID"], "acme");
}

#[tokio::test]
async fn a_delimiter_or_a_suffix_hides_no_value() {
    let list = json!({"type": ["array", "string"]});
    for (place, schema, hostile, innocent) in [
        ("query", &list, json!(["dev,prod"]), json!(["dev,test"])),
        ("query", &list, json!("dev, prod"), json!("production")),
        ("header", &list, json!("dev,prod"), json!(["dev"])),
        ("query", &json!({"type": "string"}), json!("Prod"), json!("dev,prod")),
        ("path", &json!({"type": "string"}), json!("prod.json"), json!("prod.example")),
        ("path", &json!({"type": "string"}), json!("./prod;a"), json!("a/prod")),
    ] {
        let parameter = json!({"name": "env", "in": place, "explode": false, "schema": schema});
        let path = if place == "path" { "/x/{env}" } else { "/x" };
        let paths = json!({path: {"get": {"operationId": "op", "parameters": [parameter]}}});
        let api = Api::new(paths, deny("env", "prod"), |it| it).await;
        assert_eq!(
            api.refusal(call(json!({"env": hostile}))).await,
            Some(PolicyDenied),
            "{hostile}"
        );
        assert_eq!(api.refusal(call(json!({"env": innocent}))).await, None, "{innocent}");
    }
}

#[tokio::test]
async fn a_joined_object_hides_no_member() {
    let filter =
        json!({"name": "filter", "in": "query", "explode": false, "schema": {"type": "object"}});
    let paths = json!({"/x": {"get": {"operationId": "op", "parameters": [filter]}}});
    let api = Api::new(paths, deny("filter.env", "prod"), |it| it).await;
    assert_eq!(api.refusal(call(json!({"filter": {"a": "1,env,prod"}}))).await, Some(PolicyDenied));
    assert_eq!(api.refusal(call(json!({"filter": {"a": "1,2", "b": "3"}}))).await, None);
}

fn with_body(media_type: &str, schema: Value) -> Value {
    let tenant = json!({"name": "tenant", "in": "query"});
    let body = json!({"content": {media_type: {"schema": schema}}});
    json!({"/x": {"patch": {"operationId": "op", "parameters": [tenant], "requestBody": body}}})
}

#[tokio::test]
async fn a_json_patch_cannot_change_a_guarded_name() {
    let paths = with_body("application/json-patch+json", json!({"type": "array"}));
    let api =
        Api::new(paths, deny("user.role", "admin"), |it| it.pin("tenant", Pin::constant("a")))
            .await;
    for (operation, expected) in [
        (json!({"op": "replace", "path": "/user/Role", "value": "admin"}), Some(PolicyDenied)),
        (json!({"op": "add", "path": "/user", "value": {"role": "admin"}}), Some(PolicyDenied)),
        (json!({"Op": "copy", "from": "/note", "Path": "/user/role/-"}), Some(PolicyDenied)),
        (json!({"op": "move", "from": "/tenant", "path": "/note"}), Some(InvalidArguments)),
        (json!({"op": "replace", "path": "", "value": {}}), Some(InvalidArguments)),
        (json!({"op": "replace", "path": "/user/name", "value": "role"}), None),
    ] {
        assert_eq!(api.refusal(call(json!({"body": [operation]}))).await, expected, "{operation}");
    }
}

#[tokio::test]
async fn text_cannot_stand_in_for_a_guarded_document() {
    for (media_type, text, expected) in [
        ("application/xml", "<role>admin</role>", Some(PolicyDenied)),
        ("text/plain", r#"{"role": "admin"}"#, Some(PolicyDenied)),
        ("application/xml", "<!DOCTYPE a SYSTEM 'a.dtd'><a>&b;</a>", Some(PolicyDenied)),
        ("application/xml", "PHJvbGU+YWRtaW48L3JvbGU+", Some(PolicyDenied)),
        ("application/yaml", "RO_LE: admin", Some(PolicyDenied)),
        ("application/yaml", r#""\x72ole": admin"#, Some(PolicyDenied)),
        ("application/yaml", "!!binary cm9sZQ==: admin", Some(PolicyDenied)),
        ("application/xml", "<note>Tom &amp; Ann, hello!</note>", None),
        ("text/plain", "{{ greeting }}", None),
        ("text/plain", "my role is admin", None),
    ] {
        let paths = with_body(media_type, json!({"type": "string"}));
        let api =
            Api::new(paths, deny("role", "admin"), |it| it.pin("tenant", Pin::constant("a"))).await;
        assert_eq!(api.refusal(call(json!({"body": text}))).await, expected, "{text}");
    }
}

#[tokio::test]
async fn a_chosen_media_type_gets_past_no_guard() {
    let record =
        json!({"schema": {"type": "object", "properties": {"role": {}, "org": {}, "name": {}}}});
    let mut paths = with_body("text/plain", json!({"type": "string"}));
    let content = &mut paths["/x"]["patch"]["requestBody"]["content"];
    content["application/json"] = record;
    content["application/x-www-form-urlencoded"] = json!({"schema": {"type": "object"}});
    let text = || call(json!({"body": "role=admin"})).content_type("text/plain");
    let form = |body| call(json!({"body": body})).content_type("application/x-www-form-urlencoded");

    let api = Api::new(paths.clone(), deny("role", "admin"), |it| it).await;
    for hostile in [text(), form(json!({"Role[]": "admin"})), form(json!({"role": ["a,admin"]}))] {
        assert_eq!(api.refusal(hostile).await, Some(PolicyDenied));
    }
    assert_eq!(api.refusal(form(json!({"role": "guest"}))).await, None);

    let api =
        Api::new(paths, json!([{"allow": "*"}]), |it| it.pin("org", Pin::constant("a"))).await;
    assert_eq!(api.refusal(text()).await, Some(InvalidArguments));
    assert_eq!(api.refusal(form(json!({"name": "b"}))).await, Some(Unsupported));
    assert_eq!(api.refusal(call(json!({"name": "b"}))).await, None);
}

#[tokio::test]
async fn a_body_cannot_contradict_the_query_that_was_allowed() {
    let rules = json!([{"allow": "*", "arguments": {"tenant": {"equals": "a"}}}]);
    let api =
        Api::new(with_body("application/json", json!({"type": "object"})), rules, |it| it).await;
    let with = |tenant| call(json!({"tenant": "a", "body": {"Tenant": tenant}}));
    assert_eq!(
        [api.refusal(with("b")).await, api.refusal(with("a")).await],
        [Some(PolicyDenied), None]
    );
}

#[tokio::test]
async fn no_argument_overrides_the_method() {
    let mut paths = with_body("application/json", json!({"type": "object"}));
    paths["/x"]["patch"]["parameters"] = json!([{"name": "_METHOD", "in": "query"}]);
    let api = Api::new(paths.clone(), json!([{"allow": "*"}]), |it| it).await;
    for arguments in [json!({"_METHOD": "DELETE"}), json!({"body": {"_method": "DELETE"}})] {
        assert_eq!(api.refusal(call(arguments)).await, Some(InvalidArguments));
    }
    assert_eq!(
        api.refusal(call(json!({"body": {"method": "card", "a": {"_method": 1}}}))).await,
        None
    );

    let api =
        Api::new(paths, json!([{"allow": "*"}]), |it| it.pin("_method", Pin::constant("PUT")))
            .await;
    assert_eq!(api.refusal(call(json!({}))).await, None);
}

#[tokio::test]
async fn an_endpoint_that_a_pin_cannot_reach_is_not_offered() {
    let open = json!({"type": "object", "properties": {"Org": {}}, "additionalProperties": true});
    let mut paths = with_body("application/json", open);
    paths["/x"]["get"] = json!({"parameters": [{"name": "org", "in": "query"}]});
    let api =
        Api::new(paths, json!([{"allow": "*"}]), |it| it.pin("org", Pin::constant("a"))).await;
    assert_eq!(api.refusal(call(json!({"body": {}}))).await, Some(Unsupported));

    let report = api.router.inspect(None).unwrap().tools.remove(0);
    assert!(report.endpoints.iter().all(|it| it.callable == (it.name != "op")));
    assert!(api.router.view(None).route("s.op").unwrap().decision().is_denial());
    assert!(api.router.explain(&call(json!({}))).unwrap().decision.is_denial());
    assert_eq!(api.router.notes()[0].code.as_str(), "pin_out_of_reach");
}

#[tokio::test]
async fn a_member_that_a_json_patch_ignores_earns_no_grant() {
    let paths = with_body("application/json-patch+json", json!({"type": "array"}));
    let patch = call(json!({"body": [{"op": "replace", "path": "/size", "value": 99, "size": 1}]}));
    for (name, condition, expected) in [
        ("body.size", json!({"range": {"max": 3}}), Some(PolicyDenied)),
        ("body[].path", json!({"equals": "/size"}), None),
    ] {
        let rules = json!([{"allow": "*", "arguments": {name: condition}}]);
        let api = Api::new(paths.clone(), rules, |it| it).await;
        assert_eq!(api.refusal(patch.clone()).await, expected, "{name}");
    }
}
