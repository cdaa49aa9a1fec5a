use serde_json::{Value, json};
use sr_model::{Compiled, ErrorCode, Limits, Result};
use sr_resolve::{Bundle, Document};

use crate::support::document;

fn compile(document: &Value) -> Result<Compiled> {
    let text = format!("{document:#}");
    let bundle = Bundle::local(Document::parse("doc", text.as_bytes(), &Limits::STRICT)?);
    sr_openrpc::compile("api", &bundle, &Limits::STRICT)
}

#[test]
fn components_resolve_and_schemas_are_read_as_draft_7() {
    let mut document = document(json!({
        "tags": [{"$ref": "#/components/tags/T"}],
        "params": [{"$ref": "#/components/contentDescriptors/Pair"}],
    }));
    document["components"] = json!({
        "tags": {"T": {"name": "maths"}},
        "contentDescriptors": {"Pair": {"name": "pair", "required": true, "schema": {"$ref": "#/components/schemas/Pair"}}},
        "schemas": {"Pair": {"items": [{"type": "integer"}]}},
    });
    let compiled = compile(&document).unwrap();
    let endpoint = compiled.tool.endpoint("op").unwrap();
    assert_eq!(endpoint.tags, ["maths"]);
    assert!(endpoint.parameter("pair").unwrap().required);
    assert_eq!(
        json!(compiled.tool.definitions()),
        json!({"Pair": {"prefixItems": [{"type": "integer"}]}})
    );
    assert_eq!(compiled.findings, []);
}

#[test]
fn a_method_that_cannot_be_called_says_why_and_where() {
    let gone = json!({"$ref": "#/gone"});
    let cases = [
        (json!({"result": null}), "notification"),
        (json!({"paramStructure": "by-magic"}), "invalid_method"),
        (json!({"params": {}}), "invalid_method"),
        (json!({"params": [{"name": "a"}, {"name": "a"}]}), "invalid_method"),
        (json!({"params": [gone]}), "unresolved_ref"),
        (json!({"params": [{"name": "a", "required": true, "schema": gone}]}), "unresolved_ref"),
        (json!({"result": {"schema": {"$ref": "other.json"}}}), "external_ref"),
    ];
    for (changes, code) in cases {
        let compiled = compile(&document(changes)).unwrap();
        assert_eq!(compiled.tool.endpoint("op").unwrap().blocker().unwrap().code.as_str(), code);
        let finding = &compiled.findings[0];
        assert_eq!((finding.code.as_str(), finding.route.as_deref()), (code, Some("api.op")));
        assert!(finding.pointer.starts_with("/methods/0") && finding.line > Some(1), "{finding:?}");
    }
}

#[test]
fn a_broken_optional_parameter_blocks_only_itself() {
    let compiled =
        compile(&document(json!({"params": [{"name": "a", "schema": {"$ref": "#/gone"}}]})))
            .unwrap();
    let endpoint = compiled.tool.endpoint("op").unwrap();
    assert!(endpoint.blocker().is_none() && endpoint.parameters[0].blocked.is_some());
}

#[test]
fn positional_parameters_get_names_and_are_required_up_to_the_last_that_is() {
    let params = json!([{"name": "a"}, {"name": "a", "required": true}, {}]);
    let compiled =
        compile(&document(json!({"paramStructure": "by-position", "params": params}))).unwrap();
    let endpoint = compiled.tool.endpoint("op").unwrap();
    let parameters: Vec<_> =
        endpoint.parameters.iter().map(|one| (one.name.as_str(), one.required)).collect();
    assert_eq!(parameters, [("a", true), ("param2", true), ("param3", false)]);
}

#[test]
fn every_method_keeps_a_route_of_its_own_whatever_its_siblings() {
    let routes = |names: &[&str]| {
        let methods: Vec<_> =
            names.iter().map(|name| json!({"name": name, "result": {}})).collect();
        let compiled = compile(&json!({"openrpc": "1.0.0-rc1", "methods": methods})).unwrap();
        let routes: Vec<_> =
            compiled.tool.endpoints().map(|endpoint| endpoint.name.clone()).collect();
        (routes, compiled.findings.len())
    };
    let (all, left_out) = routes(&["a b", "a_b", "a*b", "a_b", ""]);
    assert_eq!((all.len(), all[1].as_str(), left_out), (3, "a_b", 2));
    assert_eq!(routes(&["a*b"]).0, all[2..]);
}

#[test]
fn server_variables_take_their_defaults_and_a_method_overrides_the_root() {
    let variables = json!({"host": {"default": "rpc.example"}, "port": {"default": 8545}});
    let servers = json!([{"url": "https://${host}:{port}/{unset}", "variables": variables}]);
    let compiled = compile(&document(json!({"servers": servers}))).unwrap();
    assert_eq!(compiled.tool.endpoint("op").unwrap().servers, ["https://rpc.example:8545/{unset}"]);
}

#[test]
fn another_kind_of_document_is_refused() {
    for root in [
        json!({"openapi": "3.1.0"}),
        json!({"openrpc": "2.0.0", "methods": []}),
        json!({"openrpc": "1.3.2"}),
    ] {
        assert_eq!(compile(&root).unwrap_err().code(), ErrorCode::InvalidDocument);
    }
}
