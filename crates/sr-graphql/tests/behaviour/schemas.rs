//! From SDL or introspection to a contract.

use serde_json::{Value, json};
use sr_change::{Diff, Severity};
use sr_demo::Reply;
use sr_graphql::{SchemaDocument, Source};
use sr_model::{Compiled, Effect, ErrorCode, Limits, Result};
use sr_runtime::{Describe, Router};

use crate::support::{SHOP, Service, call, introspect, router};

fn compile(text: impl AsRef<[u8]>) -> Result<Compiled> {
    SchemaDocument::parse("s.graphql", text.as_ref(), &Limits::STRICT)?
        .compile("s", &Limits::STRICT)
}

fn names(compiled: &Compiled) -> Vec<String> {
    compiled.tool.endpoints().map(|it| it.name.clone()).collect()
}

#[test]
fn root_fields_are_endpoints_with_the_effect_of_their_root() {
    let Compiled { tool, findings, .. } = compile(SHOP).unwrap();
    let effect = |name| tool.endpoint(name).map(|it| it.effect);
    assert_eq!(effect("user"), Some(Effect::ReadOnly));
    assert_eq!(effect("user-mutation"), Some(Effect::Mutating));
    assert_eq!((effect("rename"), effect("paid")), (Some(Effect::Mutating), None));
    assert!(findings.iter().any(|it| it.code.as_str() == "subscription" && it.line.is_some()));
}

#[test]
fn schemas_are_read_as_they_are_published() {
    for text in [
        "\u{feff}type Query { a: Int }\r\ntype Mutation { b: Int }\r\n",
        "schema { query: Read  mutation: Write } type Read { a: Int } type Write { b: Int } type Query { c: Int }",
        "extend type Query { a: Int } extend type Mutation { b: Int }",
        "type Query { a: Int } type Write { b: Int } extend schema { mutation: Write }",
        "extend schema @link(url: \"x\") type Query @key { a: Int } type Mutation { b: Int } scalar String",
        "type Query { a: Int  a: String } type Mutation { b: Int } type Query { c: Int }",
        "interface I { a: Int } interface J { a: Int } type Query implements I, J { a(x: X = {}): Int }
         input X { y: Int } type Mutation {} extend type Mutation { b: Int }",
    ] {
        assert_eq!(names(&compile(text).unwrap()), ["a", "b"], "{text}");
    }
    let wide = "\u{feff}type Query { a: Int }".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(names(&compile(wide.collect::<Vec<_>>()).unwrap()), ["a"]);
}

#[test]
fn a_malformed_schema_names_its_line() {
    let error = compile("type Query {\n  a: Int\n  b Int\n}").unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidDocument);
    assert!(error.message().starts_with("s.graphql, line 3: not valid GraphQL"), "{error}");
    assert_eq!(compile("query A { a }").unwrap_err().code(), ErrorCode::InvalidDocument);
}

#[tokio::test]
async fn one_bad_field_costs_that_field() {
    let text = "type Query {\n good(x: Gone): T\n bad: Gone\n}\ntype T { a: Int\n b: Gone }";
    let mut lines: Vec<_> = compile(text).unwrap().findings.iter().map(|it| it.line).collect();
    lines.sort();
    assert_eq!(lines, [Some(2), Some(3), Some(6)]);

    let router = router(Source::text("s", text).base_url(Service::start().mock.url("/"))).await;
    let sent = router.dry_run(call("good", json!({}), &[])).unwrap().request.body;
    assert_eq!(sent["query"], "query { good { a } }");
    for refused in [call("bad", json!({}), &[]), call("good", json!({"x": 1}), &[])] {
        assert_eq!(router.dry_run(refused).unwrap_err().code(), ErrorCode::Unsupported);
    }
}

#[tokio::test]
async fn inputs_are_validated_by_their_types() {
    let text = "scalar Any  enum E { A B }  input One @oneOf { a: Int  b: String }
                input Tree { e: E = A  any: Any!  kids: [Tree!] }
                type Query { f(one: One, tree: Tree, n: Int! = 1, id: ID): Int }";
    let router = router(Source::text("s", text).base_url(Service::start().mock.url("/"))).await;
    let fits = |arguments: &Value| router.dry_run(call("f", arguments.clone(), &[])).is_ok();
    for good in [
        json!({}),
        json!({"one": {"a": 1}, "id": 7, "tree": null}),
        json!({"tree": {"e": null, "any": [{"x": 1}], "kids": [{"any": "y", "e": "B"}]}}),
    ] {
        assert!(fits(&good), "{good}");
    }
    for bad in [
        json!({"one": {}}),
        json!({"one": {"a": 1, "b": "x"}}),
        json!({"one": {"a": null}}),
        json!({"tree": {"any": null}}),
        json!({"tree": {"any": 1, "kids": [{"any": 1, "e": "C"}]}}),
        json!({"tree": {"any": 1, "other": 1}}),
        json!({"n": null}),
        json!({"n": 1_u64 << 31}),
    ] {
        assert!(!fits(&bad), "{bad}");
    }
}

#[tokio::test]
async fn introspection_gives_the_contract_of_the_sdl_and_falls_back_for_an_older_server() {
    let service = Service::start();
    service.mock.on_request("POST /graphql", |it| Reply::json(introspect(&it.json().unwrap())));
    let source = Source::url("s", service.mock.url("/graphql")).trusted_header("X-Key", "k");
    let expected = compile(SHOP).unwrap().tool;
    assert_eq!(Diff::between(&expected, &router(source).await.tool("s").unwrap()).changes(), []);

    let requests = service.mock.take_requests();
    assert_eq!(requests.iter().map(|it| it.header("x-key")).collect::<Vec<_>>(), [Some("k"); 2]);
    let whole = introspect(&requests[1].json().unwrap());
    for saved in [&whole, &whole["data"], &whole["data"]["__schema"]] {
        let router = router(Source::text("s", format!("\u{feff}{saved}"))).await;
        assert_eq!(router.tool("s").unwrap().fingerprint(), expected.fingerprint());
    }
}

#[tokio::test]
async fn disabled_introspection_asks_for_a_file() {
    let refusal = json!({"errors": [{"message": "introspection is off"}]});
    for status in [200, 400, 403] {
        let service = Service::start();
        service.mock.on("POST /graphql", Reply::json(refusal.clone()).with_status(status));
        let source = Source::url("s", service.mock.url("/graphql"));
        let error = Router::builder().build().unwrap().add(source).await.unwrap_err();
        assert!(error.help().unwrap().contains("`file`"), "{error:?}");
        // `check` shows no help.
        assert!(status == 403 || error.message().contains("`file`"), "{error:?}");
    }
}

#[test]
fn a_diff_knows_that_the_arguments_of_a_field_are_input() {
    let tool = |arguments: &str, members: &str| {
        let text = format!(
            "type Query {{ t: T }} type T {{ f({arguments}): Int }} input I {{ {members} }}"
        );
        compile(text).unwrap().tool
    };
    let old = tool("i: I, n: Int!", "a: Int");
    for (new, severity) in [
        (tool("i: I, n: Int!, more: Int", "a: Int"), Severity::Compatible),
        (tool("i: I, n: Int", "a: Int, b: Int"), Severity::Compatible),
        (tool("i: I, n: Int!, more: Int!", "a: Int"), Severity::Breaking),
        (tool("i: I, n: Int!", "a: Int!"), Severity::Breaking),
    ] {
        assert_eq!(Diff::between(&old, &new).severity(), Some(severity));
    }
}

#[tokio::test]
async fn search_and_describe_show_fields_with_their_arguments() {
    let router = router(Service::start().source()).await;
    assert_eq!(router.search("one customer", 1).hits[0].route, "s.user");
    let fields = router.describe("s.user").unwrap().fields;
    let orders = fields.iter().find(|field| field.id == "orders").unwrap();
    assert_eq!(orders.arguments, ["first!", "after", "last", "before", "state"]);

    let request = Describe::new("s.user").argument("field_arguments.friend.orders");
    let schema = router.describe(request).unwrap().input_schema;
    let arguments = &schema["properties"]["field_arguments"]["properties"]["friend.orders"];
    assert_eq!(arguments["required"], json!(["first"]));
    assert_eq!(schema["$defs"]["State"]["enum"], json!(["OPEN", "PAID"]));
}
