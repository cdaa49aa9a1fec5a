use serde_json::{Value, json};
use sr_model::{ErrorCode, Limits};
use sr_resolve::{Bundler, Location};

use crate::support::{api, bundler, compile, compile_alone, gather, parse, url};

/// The error of bundling from a schema, and the documents that were named before it.
fn refusal(schema: &Value, files: &Value, limits: &Limits) -> (sr_model::Error, Vec<String>) {
    let (bundle, asked) = gather(bundler(&api("3.1.0", schema), limits), files);
    (bundle.unwrap_err(), asked)
}

fn flawed_schemas() -> Vec<Value> {
    vec![
        json!({"$id": "https://other.example/a.json"}),
        json!({"$id": "b.json#part"}),
        json!({"$ref": "#missing"}),
        json!({"$anchor": "1 bad"}),
        json!({"$ref": "#twice", "$defs": {"a": {"$anchor": "twice"}, "b": {"$anchor": "twice"}}}),
        json!({"allOf": [{"$id": "twice.json", "const": 1}, {"$id": "twice.json", "const": 2}]}),
        json!({"$dynamicRef": "#a"}),
        json!({"$dynamicAnchor": "a"}),
        json!({"$recursiveRef": "#"}),
        json!({"$recursiveAnchor": true}),
    ]
}

#[test]
fn no_other_origin_is_ever_named() {
    let references = [
        "https://other.example/a.json",
        "//other.example/a.json",
        "http://api.example/a.json",
        "https://api.example:8443/a.json",
        "https://api.example.other.example/a.json",
        "https://api.example@other.example/a.json",
        "https://user:pass@api.example/a.json",
        "file:///a.json",
        "urn:a",
    ];
    for reference in references {
        let (error, asked) = refusal(&json!({"$ref": reference}), &json!({}), &Limits::STRICT);
        assert_eq!((error.code(), asked.len()), (ErrorCode::ReferenceRefused, 0), "{reference}");
    }
}

#[test]
fn a_redirect_to_another_origin_is_refused_and_cannot_be_skipped() {
    let mut bundler = bundler(&json!({"$ref": "a.json"}), &Limits::STRICT);
    bundler.next_document().unwrap();
    let error = bundler.supply(&url("https://other.example/a.json"), b"{}").unwrap_err();
    assert_eq!(error.code(), ErrorCode::ReferenceRefused);
    assert_eq!(bundler.finish().unwrap_err().code(), ErrorCode::ReferenceRefused);
}

#[cfg(unix)]
#[test]
fn a_file_cannot_leave_its_folder_tree() {
    let start = |reference: &str| {
        let document = parse(&json!({"$ref": reference}).to_string()).unwrap();
        Bundler::new(document, &Location::File("/my specs/api.json".into()), &Limits::LARGE)
            .unwrap()
    };
    let escapes = [
        "../a",
        "/a",
        "%2e%2e/a",
        "..%2Fa",
        "b/..%2f..%2fa",
        "../my specs2/a",
        "file://host/my specs/a",
        "https://api.example/a",
    ];
    for reference in escapes {
        assert_eq!(
            start(reference).next_document().unwrap_err().code(),
            ErrorCode::ReferenceRefused,
            "{reference}"
        );
    }
    let mut linked = start("b/../é [1].json");
    assert_eq!(
        linked.next_document().unwrap(),
        Some(Location::File("/my specs/é [1].json".into()))
    );
    let error = linked.supply(&Location::File("/elsewhere/a.json".into()), b"{}").unwrap_err();
    assert_eq!(error.code(), ErrorCode::ReferenceRefused);
}

#[test]
fn with_external_references_off_they_only_block() {
    for reference in ["a.json", "https://other.example/a.json#/a"] {
        let outcome = compile_alone(&api("3.1.0", &json!({"$ref": reference})));
        assert_eq!(
            (outcome.blocker.as_deref(), &outcome.schema),
            (Some("external_ref"), &json!(false))
        );
    }
}

#[test]
fn a_flaw_anywhere_in_a_referenced_document_fails_the_bundle() {
    for flawed in flawed_schemas() {
        let files = json!({"a.json": {"$defs": {"used": {}, "unused": flawed}}});
        let (error, asked) =
            refusal(&json!({"$ref": "a.json#/$defs/used"}), &files, &Limits::STRICT);
        assert_eq!((error.code(), asked.len()), (ErrorCode::ReferenceRefused, 1), "{flawed}");
    }
}

#[test]
fn a_flaw_in_a_lone_document_blocks_only_what_reaches_it() {
    for flawed in flawed_schemas() {
        for (root, blocker) in [
            (json!({"$ref": "#/components/schemas/Flawed"}), Some("reference_refused")),
            (json!({}), None),
        ] {
            let mut document = api("3.1.0", &root);
            document["components"]["schemas"]["Flawed"] = flawed.clone();
            let (bundle, _) = gather(bundler(&document, &Limits::STRICT), &json!({}));
            assert_eq!(compile(&bundle.unwrap()).blocker.as_deref(), blocker, "{flawed}");
        }
    }
}

#[test]
fn a_document_that_is_not_structured_is_refused() {
    for text in ["<html><body>Sign in</body></html>", "", "42", "{\"a\": "] {
        let (error, _) =
            refusal(&json!({"$ref": "a.json"}), &json!({"a.json": text}), &Limits::STRICT);
        assert_eq!(error.code(), ErrorCode::ReferenceRefused, "{text}");
    }
}

#[test]
fn each_budget_stops_the_naming_of_documents() {
    let reference = |n: usize| json!({"$ref": n.to_string()});
    let chain: Value = (0..20).map(|n| (n.to_string(), reference(n + 1))).collect();
    let leaves: Value = (0..20).map(|n| (n.to_string(), json!({"title": "ten bytes."}))).collect();
    let wide = json!({"allOf": (0..20).map(reference).collect::<Value>()});
    let mut small = Limits::STRICT;
    small.max_ref_bytes = 50;
    let budgets = [
        (&reference(0), &chain, Limits::STRICT, "max_ref_depth", 3),
        (&wide, &leaves, Limits::STRICT, "max_ref_documents", 8),
        (&wide, &leaves, small, "max_ref_bytes", 3),
    ];
    for (schema, files, limits, setting, named) in budgets {
        let (error, asked) = refusal(schema, files, &limits);
        assert_eq!((error.code(), asked.len()), (ErrorCode::LimitExceeded, named), "{error}");
        assert!(error.message().contains(setting), "{error}");
    }
}

#[test]
fn documents_that_refer_to_each_other_are_read_once() {
    let files = json!({"a": {"items": {"$ref": "./b"}}, "b": {"anyOf": [{"$ref": "x/../a"}, {"$ref": "api.json"}]}});
    let (bundle, asked) = gather(bundler(&json!({"$ref": "a"}), &Limits::STRICT), &files);
    assert_eq!(asked, ["a", "b"]);
    assert_eq!(compile(&bundle.unwrap()).definitions.len(), 3);
}

#[test]
fn a_reference_inside_data_causes_no_fetch() {
    let lure = json!({"$ref": "lure.json"});
    let schema =
        json!({"example": lure, "default": lure, "const": lure, "enum": [lure], "x-a": lure});
    let content =
        json!({"a/b": {"schema": schema, "example": lure, "examples": {"a": {"value": lure}}}});
    let operation =
        json!({"x-samples": [lure], "responses": {"x-a": lure, "200": {"content": content}}});
    let root = json!({"openapi": "3.1.0", "paths": {"x-a": lure, "/a": {"get": operation}}});
    assert_eq!(bundler(&root, &Limits::STRICT).next_document().unwrap(), None);
}

#[test]
fn the_query_of_the_first_url_stays_out_of_requests_and_reports() {
    let document = parse(r#"{"$ref": "a.json"}"#).unwrap();
    let bundler = Bundler::new(document, &url("api.json?key=s3cret"), &Limits::STRICT).unwrap();
    let (bundle, asked) = gather(bundler, &json!({"a.json": {"$ref": "#/gone"}}));
    let bundle = bundle.unwrap();
    assert_eq!(asked, ["a.json"]);
    assert!(!format!("{bundle:?}{:?}", compile(&bundle).findings).contains("s3cret"));
}
