use serde_json::json;
use sr_model::Limits;
use sr_resolve::{Bundle, Dialect, RootCompiler, SchemaCompiler};

use crate::support::{api, bundler, compile, compile_alone, gather, parse, url};

#[test]
fn only_reached_definitions_are_kept_and_recursion_stays_a_reference() {
    let outcome = compile_alone(&json!({
        "$ref": "#/$defs/Node",
        "$defs": {"Node": {"items": {"$ref": "#/$defs/Node"}}, "Unused": {"$ref": "#/nowhere"}},
    }));
    assert_eq!(outcome.schema, json!({"$ref": "#/$defs/Node"}));
    assert_eq!(json!(outcome.definitions), json!({"Node": {"items": {"$ref": "#/$defs/Node"}}}));
    assert_eq!(outcome.blocker, None);
}

#[test]
fn every_spelling_of_one_place_gives_one_definition() {
    let spellings = [
        "#/x/~1a~1{b} c",
        "#/x/~1a~1%7Bb%7D%20c",
        "./api.json#/x/~1a~1{b} c",
        "HTTPS://API.example:443/spec/api.json#/x/~1a~1{b} c",
    ];
    let root = json!({"allOf": spellings.map(|to| json!({"$ref": to})), "x": {"/a/{b} c": {"minimum": 1}}});
    let bundle =
        Bundle::single(parse(&root.to_string()).unwrap(), &url("api.json?key=secret")).unwrap();
    let outcome = compile(&bundle);
    assert_eq!((outcome.blocker.as_deref(), outcome.definitions.len()), (None, 1));
    assert_eq!(outcome.target("/allOf/3"), &json!({"minimum": 1}));
}

#[test]
fn names_differ_by_place_and_do_not_depend_on_order() {
    let places = ["#/$defs/A", "#/definitions/A", "#/$defs/A «B»", "#/$defs/AB"];
    let names = |order: [usize; 4]| {
        let outcome = compile_alone(&json!({
            "allOf": order.map(|index| json!({"$ref": places[index]})),
            "$defs": {"A": {"const": 1}, "A «B»": {"const": 2}, "AB": {"const": 3}},
            "definitions": {"A": {"const": 4}},
        }));
        assert_eq!(outcome.definitions.len(), 4);
        outcome.definitions
    };
    assert_eq!(names([0, 1, 2, 3]), names([3, 2, 1, 0]));
}

#[test]
fn a_blocker_reaches_through_cycles_and_spares_the_rest() {
    let text = "{A: {items: {$ref: '#/B'}}, B: {anyOf: [{$ref: '#/A'}, {$ref: '#/C'}, {$ref: '#/D'}]}, \
                C: {$ref: '#/gone'}, D: {}, E: {$ref: '#/A'}, F: {$ref: '#/D'}}";
    let bundle = Bundle::local(parse(text).unwrap());
    let mut compiler = SchemaCompiler::new(&bundle, Dialect::Draft2020);
    let blocked =
        bundle.root().entries().filter(|(_, node)| compiler.compile(node).blocker.is_some());
    assert_eq!(blocked.map(|(name, _)| name).collect::<String>(), "ABCE");
}

#[test]
fn a_pasted_schema_finds_its_own_definitions() {
    let pasted = json!({"items": {"$ref": "#/$defs/N"}, "$defs": {"N": {"minimum": 1}}});
    let outcome = compile_alone(&api("3.1.0", &pasted));
    assert_eq!(outcome.target("/items"), &json!({"minimum": 1}));
    assert_eq!(outcome.codes(), ["schema_repaired"]);
}

#[test]
fn operations_path_items_parameters_and_responses_bundle() {
    let root = json!({"openapi": "3.0.3", "paths": {"/a": {"$ref": "paths/a.yaml"}}});
    let files = json!({
        "paths/a.yaml": "get: {$ref: 'get a.yaml'}",
        "paths/get%20a.yaml": "parameters: [$ref: '../shared.yaml#/alias']\nresponses: {default: {$ref: '../shared.yaml#/ok'}}",
        "shared.yaml": "alias: {$ref: '#/id'}\nid: {name: id}\nok:\n  schema: {$ref: 'name.yaml'}\nunused: {$ref: 'unused.yaml'}",
        "name.yaml": "nullable: true\ntype: str",
    });
    let (bundle, asked) = gather(bundler(&root, &Limits::LARGE), &files);
    assert_eq!(asked, ["paths/a.yaml", "paths/get%20a.yaml", "shared.yaml", "name.yaml"]);

    let bundle = bundle.unwrap();
    let [operation, response] =
        [&["paths", "/a", "get"][..], &["paths", "/a", "get", "responses", "default"]].map(
            |keys| {
                keys.iter()
                    .fold(bundle.root(), |node, key| node.get(key).unwrap().follow().unwrap())
            },
        );
    let parameter = operation.get("parameters").unwrap().items().next().unwrap().follow().unwrap();
    assert_eq!(parameter.str("name"), Some("id"));

    let mut compiler = SchemaCompiler::new(&bundle, Dialect::OpenApi30);
    let compiled = compiler.compile(&response.get("schema").unwrap());
    let (definitions, mut findings) = compiler.finish();
    assert_eq!(
        **definitions.target(&compiled.schema).unwrap(),
        json!({"type": ["string", "null"]})
    );
    bundle.locate(&mut findings);
    let found = &findings[0];
    assert_eq!(
        (found.document.as_deref(), found.pointer.as_str(), found.line),
        (Some("name.yaml"), "/type", Some(2))
    );
}

#[test]
fn an_id_rebases_references_and_a_nested_one_is_not_fetched() {
    let files = json!({
        "a.json": {
            "$id": "v2/a.json",
            "properties": {"near": {"$ref": "n.json"}, "inner": {"$ref": "inner.json"}, "named": {"$ref": "#Named"}},
            "$defs": {"I": {"$id": "inner.json", "const": 2}, "N": {"$anchor": "Named", "const": 3}},
        },
        "v2/n.json": {"const": 1},
    });
    let (bundle, asked) =
        gather(bundler(&api("3.1.0", &json!({"$ref": "a.json"})), &Limits::STRICT), &files);
    assert_eq!(asked, ["a.json", "v2/n.json"]);
    let outcome = compile(&bundle.unwrap());
    assert_eq!(outcome.target("").as_object().unwrap().len(), 1);
    for (property, constant) in [("near", 1), ("inner", 2), ("named", 3)] {
        let target = outcome.definitions.target(&outcome.target("")["properties"][property]);
        assert_eq!(**target.unwrap(), json!({"const": constant}));
    }
}

#[test]
fn a_redirected_document_is_the_base_of_its_references() {
    let mut bundler = bundler(&json!({"$ref": "a.json"}), &Limits::STRICT);
    assert_eq!(bundler.next_document().unwrap(), Some(url("a.json")));
    bundler.supply(&url("v2/a.json"), b"$ref: b.json").unwrap();
    assert_eq!(bundler.next_document().unwrap(), Some(url("v2/b.json")));
}

#[test]
fn schemas_that_are_their_own_roots_share_one_table() {
    let schema = |constant| json!({"$id": "urn:tool", "$ref": "#/$defs/A", "$defs": {"A": {"const": constant, "title": 1}}});
    let mut compiler = RootCompiler::new(Dialect::Draft2020);
    let compiled =
        [compiler.compile("one", "/0", schema(1)), compiler.compile("two", "/1", schema(2))];
    let (definitions, findings) = compiler.finish();
    assert_eq!(
        compiled.map(|one| definitions.target(&one.schema).unwrap()["const"].clone()),
        [1, 2]
    );
    assert_eq!(findings[1].pointer, "/1/$defs/A/title");
}

#[test]
fn a_document_is_known_by_its_self_and_nothing_is_read_from_another_origin() {
    for (own, sibling) in
        [("v2/openapi", "v2/a.json"), ("https://other.example/v2/openapi", "a.json")]
    {
        let schema = json!({"allOf": [{"$ref": "openapi#/x"}, {"$ref": "a.json"}]});
        let mut root = api("3.2.0", &schema);
        (root["$self"], root["x"]) = (own.into(), json!({"minimum": 1}));
        let (bundle, asked) = gather(bundler(&root, &Limits::STRICT), &json!({sibling: {}}));
        assert_eq!(asked, [sibling]);
        assert_eq!(compile(&bundle.unwrap()).target("/allOf/0"), &json!({"minimum": 1}));
    }
}
