use serde_json::{Value, json};
use sr_mcp::{Source, codes};
use sr_model::{Compiled, ErrorCode};
use sr_resolve::Document;
use sr_runtime::Call;

use crate::support::*;

fn compile(tools: Value) -> Compiled {
    sr_mcp::compile("s", &Document::from_value("tools", json!({"tools": tools}))).unwrap()
}

#[test]
fn a_faulty_tool_costs_only_itself() {
    let dangling = json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/gone"}}});
    let compiled = compile(json!([
        7, tool("a"), tool("a"), {"name": "bare"}, {"name": "dangling", "inputSchema": dangling},
    ]));
    let callable = compiled.tool.endpoints().filter(|endpoint| endpoint.blocker().is_none());
    assert_eq!(callable.map(|endpoint| endpoint.name.clone()).collect::<Vec<_>>(), ["a"]);
    let found: Vec<_> =
        compiled.findings.iter().map(|f| (f.code.as_str(), f.route.as_deref())).collect();
    let expected = [
        ("invalid_tool", None),
        ("duplicate_tool", None),
        ("invalid_tool", Some("s.bare")),
        ("unresolved_ref", Some("s.dangling")),
    ];
    assert_eq!(found, expected);
}

#[test]
fn null_members_count_as_absent() {
    let mut nulls = tool("a");
    for key in ["annotations", "description", "outputSchema", "title"] {
        nulls[key] = Value::Null;
    }
    assert_eq!(
        compile(json!([nulls])).tool.fingerprint(),
        compile(json!([tool("a")])).tool.fingerprint()
    );
}

#[test]
fn names_that_clash_once_cleaned_keep_their_routes_in_any_order() {
    let name = |tools, source_name| {
        let tool = compile(tools).tool;
        tool.endpoints().find(|e| e.source_name == source_name).unwrap().name.clone()
    };
    let (forwards, backwards) =
        (json!([tool("a b"), tool("a_b")]), json!([tool("a_b"), tool("a b")]));
    assert_eq!(name(forwards.clone(), "a_b"), "a_b");
    assert_eq!(name(forwards, "a b"), name(backwards, "a b"));
}

#[test]
fn each_tool_has_definitions_of_its_own() {
    let with = |name: &str, kind: &str| {
        let properties = json!({"a": {"$ref": "#/$defs/A"}});
        json!({"name": name, "inputSchema": {"properties": properties, "$defs": {"A": {"type": kind}}}})
    };
    let tool = compile(json!([with("x", "string"), with("y", "integer")])).tool;
    let kinds = tool
        .endpoints()
        .map(|e| e.definitions().target(&e.parameters[0].schema).unwrap()["type"].clone());
    assert_eq!(kinds.collect::<Vec<_>>(), ["string", "integer"]);
}

#[tokio::test]
async fn alternatives_at_the_root_are_arguments_and_still_constrain() {
    let by = |name: &str| json!({"properties": {name: {"type": "string"}}, "required": [name]});
    let schema = json!({"type": "object", "oneOf": [by("id"), by("url")]});
    let mock =
        offering(json!({"name": "get", "inputSchema": schema}), |m, _| answer(m, said("ok")));
    let router = serving(at(&mock)).await;

    for wrong in [Call::new("s.get"), Call::new("s.get").arg("id", "1").arg("url", "u")] {
        assert_eq!(router.call(wrong).await.unwrap_err().code(), ErrorCode::InvalidArguments);
    }
    assert!(received(&mock, "tools/call").is_empty());
    router.call(Call::new("s.get").arg("url", "u")).await.unwrap();
}

#[tokio::test]
async fn an_input_without_fixed_members_is_given_whole() {
    let untyped = json!({"name": "run", "inputSchema": {"image": "...", "detach": true}});
    assert_eq!(compile(json!([untyped])).findings[0].code, codes::UNTYPED_INPUT);

    let mock = offering(untyped, |message, _| answer(message, said("ok")));
    let input = json!({"image": "alpine"});
    serving(at(&mock))
        .await
        .call(Call::new("s.run").arg("arguments", input.clone()))
        .await
        .unwrap();
    assert_eq!(received(&mock, "tools/call")[0].json().unwrap()["params"]["arguments"], input);
}

#[tokio::test]
async fn a_saved_list_is_called_only_at_an_approved_server() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let response = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool("a")]}});
    std::fs::write(&file, format!("\u{feff}{response:#}").replace('\n', "\r\n")).unwrap();
    let router = serving(Source::file("s", file.path())).await;
    assert_eq!(call(&router, "a").await.unwrap_err().code(), ErrorCode::Unbound);

    let mock = offering(tool("a"), |message, _| answer(message, said("ok")));
    let router = serving(Source::file("s", file.path()).base_url(mock.url("/mcp"))).await;
    assert_eq!(text(&router, "a").await, "ok");
}

#[tokio::test]
async fn a_lenient_source_reads_schemas_as_they_were_meant() {
    let input =
        json!({"properties": {"n": {"type": "integer", "nullable": true}}, "required": ["n"]});
    let listed = json!({"name": "a", "inputSchema": input});
    let mock = offering(listed, |message, _| answer(message, said("ok")));
    let null = || Call::new("s.a").arg("n", Value::Null);

    let refusal = serving(at(&mock)).await.call(null()).await.unwrap_err();
    assert!(refusal.help().unwrap().contains("`lenient: true`"), "{refusal}");
    assert!(received(&mock, "tools/call").is_empty());
    serving(at(&mock).lenient(true)).await.call(null()).await.unwrap();
}
