//! Documents that are malformed, costly, or aim elsewhere.

use serde_json::{Map, Value, json};
use sr_demo::{Mock, Reply};
use sr_discovery::{Document, ErrorCode, Limits, Options, Source};
use sr_login::Suggestion;
use sr_runtime::Router;

use crate::support::*;

const ODD: &str = "/resources/files/methods/odd";

fn line_of(document: &Value, key: &str) -> usize {
    let text = format!("{document:#}");
    1 + text.lines().position(|line| line.trim_start().starts_with(&format!("{key:?}:"))).unwrap()
}

#[test]
fn an_unsound_outline_names_its_line() {
    let faults = [
        ("discoveryVersion", json!("v2")),
        ("kind", json!("discovery#directoryList")),
        ("resources", json!([])),
        ("schemas", json!("none")),
        ("rootUrl", json!(7)),
    ];
    for (key, value) in faults {
        let document = cabinet_with(&format!("/{key}"), value);
        let error = compile(&document).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidDocument);
        let numbers = error.message().split(|c: char| !c.is_ascii_digit());
        assert!(
            numbers.flat_map(str::parse).any(|it: usize| it == line_of(&document, key)),
            "{error}"
        );
    }
}

#[test]
fn a_bad_method_costs_that_method() {
    let get = |path: &str| json!({"httpMethod": "GET", "path": path});
    let required = json!({"a": {"type": "object", "location": "query", "required": true}});
    let methods = [
        json!(7),
        json!({"path": "x"}),
        json!({"httpMethod": "CONNECT", "path": "x"}),
        json!({"httpMethod": "GET"}),
        json!({"httpMethod": "GET", "path": "x", "parameters": []}),
        json!({"httpMethod": "GET", "path": "x", "parameters": required}),
        json!({"httpMethod": "POST", "path": "x", "request": {"$ref": "Missing"}}),
        get("x?access_token=1"),
        get("x#files.list"),
        get("x/{open"),
        get("x{/a*}"),
        get("../../admin"),
        get("%2e%2e/admin"),
    ];
    for method in methods {
        let document = cabinet_with(ODD, method.clone());
        let compiled = compile(&document).unwrap();
        let callable = compiled.tool.endpoints().filter(|it| it.blocker().is_none());
        assert_eq!(callable.count(), 9, "{method}");
        let mut places: Vec<_> =
            compiled.findings.iter().map(|it| (&*it.pointer, it.line)).collect();
        places.dedup();
        assert_eq!(places, [(ODD, Some(line_of(&document, "odd")))], "{method}");
    }
}

#[test]
fn a_name_cannot_pose_as_another_method() {
    for name in ["files.list", "files.create:media", "*", "a#b", ""] {
        let method = json!({name: {"httpMethod": "DELETE", "path": "all"}});
        let compiled = compile(&cabinet_with("/methods", method)).unwrap();
        assert_eq!(compiled.tool.fingerprint(), compile(&cabinet()).unwrap().tool.fingerprint());
        assert_eq!(compiled.findings[0].code.as_str(), "invalid_operation");
    }
}

#[test]
fn a_bad_upload_costs_the_upload() {
    let simple = "/resources/files/methods/create/mediaUpload/protocols/simple/path";
    for path in [json!("/upload/../admin"), json!("/upload/{other}"), json!("/u?a=1"), json!(7)] {
        let compiled = compile(&cabinet_with(simple, path.clone())).unwrap();
        let create = compiled.tool.endpoint("files.create").unwrap();
        assert_eq!((create.blocker(), create.content_types().count()), (None, 1), "{path}");
        assert_eq!(compiled.findings[0].route.as_deref(), Some("c.files.create"), "{path}");
    }
}

#[test]
fn a_finding_in_a_schema_points_at_it() {
    let document = cabinet_with("/schemas/Person/properties/email", json!({"$ref": "Missing"}));
    let findings = compile(&document).unwrap().findings;
    let finding = findings.iter().find(|it| it.route.is_none()).unwrap();
    assert_eq!(finding.code.as_str(), "unresolved_ref");
    assert!(finding.pointer.starts_with("/schemas/Person/properties/email"), "{finding:?}");
}

#[test]
fn what_all_methods_share_is_paid_for_by_each() {
    let method = |i| (format!("m{i}"), json!({"httpMethod": "GET", "path": "x"}));
    let methods = Value::from((0..200).map(method).collect::<Map<_, _>>());
    let long = "a".repeat(1 << 16);
    let documents = [
        json!({"discoveryVersion": "v1", "methods": methods, "servicePath": long}),
        json!({"discoveryVersion": "v1", "resources": {&long: {"methods": methods}}}),
    ];
    let mut limits = Limits::STRICT;
    limits.max_compile_steps = 20_000;
    for document in documents {
        let document = Document::from_value("api.json", document);
        let error = sr_discovery::compile("c", &document, &Options::default().limits(limits));
        assert_eq!(error.unwrap_err().code(), ErrorCode::LimitExceeded);
    }
}

#[tokio::test]
async fn another_origin_is_never_called_or_read() {
    let elsewhere = Mock::start().unwrap();
    let moved = cabinet_with("/rootUrl", elsewhere.url("/").into());
    let api = Api::new(moved, json!([]), |source| source).await;
    assert_eq!(api.refusal(call("files.list", json!({}))).await, ErrorCode::Unbound);

    let reply = json!({"$ref": elsewhere.url("/schema.json")});
    let document = cabinet_with("/resources/files/methods/list/response", reply);
    let api = Api::new(document, json!([]), |source| source.external_refs(true)).await;
    assert_eq!(api.refusal(call("files.list", json!({}))).await, ErrorCode::Unsupported);

    for path in [elsewhere.url("/x"), format!("//{}/x", elsewhere.address())] {
        let document = cabinet_with(ODD, json!({"httpMethod": "GET", "path": path}));
        let api = Api::new(document, json!([]), |source| source).await;
        assert!(api.sent(call("files.odd", json!({}))).await.target.ends_with("/x"));
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn googles_login_is_suggested_only_for_googles_hosts() {
    let roots = [
        "https://googleapis.com.example/",
        "https://notgoogleapis.com/",
        "http://a.googleapis.com/",
    ];
    for root in roots {
        let tool = compile(&cabinet_with("/rootUrl", json!(root))).unwrap().tool;
        assert!(Suggestion::of(&tool, &root.parse().unwrap()).is_none(), "{root}");
    }
}

#[tokio::test]
async fn a_version_that_is_masked_as_a_secret_is_not_called() {
    let document = Reply::bytes(
        "application/json",
        CABINET
            .replace("v1/", "v1alpha1/")
            .replace(r#""version": "v1""#, r#""version": "v1alpha1""#),
    );
    let mock = Mock::serving(move |_| document.clone()).unwrap();
    let source = Source::url("c", mock.url("/$discovery/rest?version=v1alpha1"));
    let error = Router::builder().build().unwrap().add(source).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidConfig);
    assert!(error.help().unwrap().contains("as a file"));
}
