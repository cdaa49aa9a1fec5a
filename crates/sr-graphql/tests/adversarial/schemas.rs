//! Hostile schemas and contracts.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_graphql::{SchemaDocument, Source};
use sr_model::{ErrorCode, Limits, ToolSpec};
use sr_runtime::{Baseline, Router};

use crate::assert_refused;
use crate::support::{Service, call, introspect, router};

#[tokio::test]
async fn a_name_from_introspection_that_is_no_name_reaches_no_query() {
    let odd = "a } mutation { purge";
    let named = |name: &str| json!({"kind": "OBJECT", "name": name});
    let field =
        |name: &str, ty: &str, args: Value| json!({"name": name, "type": named(ty), "args": args});
    let object =
        |name: &str, fields: Value| json!({"kind": "OBJECT", "name": name, "fields": fields});
    let default =
        json!([{"name": "x", "type": named("Int"), "defaultValue": "1) } mutation { purge(a: 1"}]);
    let types = json!([
        object("Query", json!([
            field("good", "U", default),
            field(odd, "Int", json!([])),
            field("argument", "Int", json!([{"name": odd, "type": named("Int")}])),
            field("type", "Int", json!([{"name": "x", "type": named(odd)}])),
        ])),
        {"kind": "UNION", "name": "U", "possibleTypes": [named("T"), named(odd)]},
        object("T", json!([field("fine", "Int", json!([])), field(odd, "Int", json!([]))])),
        object(odd, json!([field("fine", "Int", json!([]))])),
    ]);
    let service = Service::start();
    service
        .answers(json!({"data": {"__schema": {"queryType": {"name": "Query"}, "types": types}}}));
    let router = router(Source::url("s", service.mock.url("/graphql"))).await;

    assert_eq!(router.tool("s").unwrap().endpoints().len(), 1);
    assert_eq!(router.inspect(None).unwrap().tools[0].findings.len(), 6);
    let body = router.dry_run(call("good", json!({}), &[])).unwrap().request.body;
    assert_eq!(body["query"], "query { good { __typename ... on T { fine } } }");
}

#[test]
fn nesting_and_size_are_refused_at_their_limits() {
    let nested = |open: &str, inner: &str, close: &str| {
        [open.repeat(50_000), inner.into(), close.repeat(50_000)].concat()
    };
    let mut few_steps = Limits::STRICT;
    few_steps.max_compile_steps = 400;
    for (text, limits) in [
        (format!("type Query {{ a: {} }}", nested("[", "Int", "]")), Limits::STRICT),
        (format!("type Query {{ a(x: Int = {}): Int }}", nested("[", "1", "]")), Limits::STRICT),
        (format!("type Query {{ a(x: Int = {}): Int }}", nested("{a:", "1", "}")), Limits::STRICT),
        (" ".repeat(Limits::STRICT.max_document_bytes + 1), Limits::STRICT),
        ("scalar A ".repeat(100), few_steps),
    ] {
        let error = SchemaDocument::parse("s", text.as_bytes(), &limits).unwrap_err();
        assert_eq!(error.code(), ErrorCode::LimitExceeded, "{error}");
    }
}

#[tokio::test]
async fn fragments_that_multiply_or_loop_cost_their_operation() {
    let doubling = (0..20).map(|n| format!("fragment F{n} on User {{ ...F{0} ...F{0} }}", n + 1));
    let operations = doubling.collect::<String>()
        + "fragment F20 on User { id } query Many { user(id: 1) { ...F0 } }
           fragment Ring on User { friend { ...Ring } } query Endless { user(id: 1) { ...Ring } }";
    let service = Service::start();
    let router = router(service.source_with(&operations)).await;
    for name in ["Many", "Endless"] {
        assert_refused(&service, &router, call(name, json!({}), &[]), ErrorCode::Unsupported).await;
    }
}

#[tokio::test]
async fn an_edited_lock_makes_no_mutation_a_read() {
    let service = Service::start();
    let mut draft = router(service.source()).await.tool("s").unwrap().to_draft();
    for endpoint in &mut draft.endpoints {
        endpoint.effect = sr_model::Effect::ReadOnly;
        if endpoint.name == "id" {
            "id } mutation { admin { purge }".clone_into(&mut endpoint.source_name);
        }
    }
    service.mock.on("POST /graphql", Reply::status(503));
    let (router, source) =
        (Router::builder().build().unwrap(), Source::url("s", service.mock.url("/graphql")));
    router.add_against(source, Baseline::reviewed(ToolSpec::new(draft).unwrap())).await.unwrap();
    // A server that is down is not asked for a poorer schema.
    assert_eq!(service.mock.take_requests().len(), 1);
    assert_refused(
        &service,
        &router,
        call("admin", json!({}), &["purge"]),
        ErrorCode::PolicyDenied,
    )
    .await;
    assert_refused(&service, &router, call("id", json!({}), &[]), ErrorCode::Unsupported).await;
}

#[tokio::test]
async fn credentials_go_only_where_calls_go() {
    let (service, other) = (Service::start(), Mock::start().unwrap());
    service.mock.on_request("POST /graphql", |it| Reply::json(introspect(&it.json().unwrap())));
    let keyed = |url| Source::url("s", url).trusted_header("X-Key", "secret-key");
    router(keyed(other.url("/graphql")).base_url(service.mock.url("/graphql"))).await;
    assert!(other.requests().is_empty());

    // A schema at a URL is a document, and approves no server.
    other.on("GET /schema.graphql", Reply::text("type Query { id: ID }"));
    let router = router(keyed(other.url("/schema.graphql"))).await;
    assert_eq!(
        router.inspect(None).unwrap().tools[0].findings[0].code.as_str(),
        "unapproved_server"
    );
    assert_eq!(
        router.call(call("id", json!({}), &[])).await.unwrap_err().code(),
        ErrorCode::Unbound
    );
    assert_eq!(other.requests().iter().map(|it| it.header("x-key")).collect::<Vec<_>>(), [None]);
}
