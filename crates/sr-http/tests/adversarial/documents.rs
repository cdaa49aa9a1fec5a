use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_model::ErrorCode;
use sr_ports::Adapter;

use crate::support::{Source, document, import, serve, source};

fn referring_to(reference: &str) -> Value {
    let mut root = document(json!({}));
    root["properties"] = json!({"a": {"$ref": reference}});
    root
}

#[tokio::test]
async fn an_oversized_document_is_refused_before_it_has_all_been_read() {
    let mock = Mock::serving(|_| Reply::text(" ").endless()).unwrap();
    let url = source(&mock, json!({"limits": {"max_document_bytes": 1000}}));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 30).unwrap();
    for (source, limit) in [(url, 1000), (Source::file("api", file.path()), 128 << 20)] {
        let error = import(&source).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::LimitExceeded);
        assert!(
            error.message().ends_with(&format!("{limit} (`limits.max_document_bytes`)")),
            "{error}"
        );
    }
}

#[tokio::test]
async fn references_are_fetched_only_when_asked_for_and_within_their_budget() {
    let mock = serve(referring_to("a.json"));
    import(&source(&mock, json!({}))).await.unwrap();
    assert_eq!(mock.take_requests().len(), 1);

    mock.on("/spec/a.json", Reply::text(" ").endless());
    let keys = json!({"external_refs": true, "limits": {"max_ref_bytes": 50}});
    let error = import(&source(&mock, keys)).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
    assert!(error.message().ends_with("50 (`limits.max_ref_bytes`)"), "{error}");
}

#[tokio::test]
async fn neither_a_reference_nor_a_redirect_leaves_the_origin() {
    let other = serve(json!({}));
    let away = || Reply::redirect(other.url("/a.json"));
    for (first, code) in [
        (away(), ErrorCode::NetworkDenied),
        (Reply::json(referring_to(&other.url("/a.json"))), ErrorCode::ReferenceRefused),
        (Reply::json(referring_to("moved.json")), ErrorCode::ReferenceRefused),
    ] {
        let home = serve(json!({}));
        home.on("/spec/api", first).on("/spec/moved.json", away());
        let source = source(&home, json!({"external_refs": true}));
        assert_eq!(import(&source).await.unwrap_err().code(), code);
        let fetched = source.context().unwrap().fetch(&other.url("/a.json").parse().unwrap()).await;
        assert_eq!(fetched.err().unwrap().code(), ErrorCode::NetworkDenied);
    }
    assert_eq!(other.connections(), 0);
}

#[cfg(unix)]
#[tokio::test]
async fn a_reference_stays_in_the_folder_tree_whatever_links_say() {
    use std::os::unix::fs::symlink;
    let top = tempfile::tempdir().unwrap();
    let at = |path: &str| top.path().join(path);
    for folder in ["api/parts", "api-private"] {
        std::fs::create_dir_all(at(folder)).unwrap();
        std::fs::write(at(folder).join("a.json"), "{}").unwrap();
    }
    symlink(at("api/parts/a.json"), at("api/inside.json")).unwrap();
    symlink(at("api-private/a.json"), at("api/outside.json")).unwrap();
    symlink(at("api-private"), at("api/door")).unwrap();

    let refused = Some(ErrorCode::ReferenceRefused);
    for (reference, expected) in [
        ("parts/a.json", None),
        ("inside.json", None),
        ("../api-private/a.json", refused),
        ("outside.json", refused),
        ("door/a.json", refused),
        ("parts", refused),
        ("absent.json", refused),
    ] {
        std::fs::write(at("api/api.json"), referring_to(reference).to_string()).unwrap();
        let source = Source::file("api", at("api/parts/../api.json")).external_refs(true);
        assert_eq!(import(&source).await.err().map(|error| error.code()), expected, "{reference}");
    }
}

#[tokio::test]
async fn validators_count_only_for_the_one_document_that_sent_them() {
    let mock = Mock::serving(|_| Reply::json(document(json!({}))).header("etag", "\"1\"")).unwrap();
    let cached = import(&source(&mock, json!({}))).await.unwrap().validators.unwrap();
    source(&mock, json!({"url": mock.url("/spec/other")})).import(Some(&cached)).await.unwrap();
    assert!(mock.requests().iter().all(|request| request.header("if-none-match").is_none()));

    for keys in [json!({"external_refs": true}), json!({"url": mock.url("/spec/api?version=2")})] {
        assert_eq!(import(&source(&mock, keys)).await.unwrap().validators, None);
    }
    mock.on("*", Reply::status(304));
    assert_eq!(
        source(&mock, json!({})).import(None).await.unwrap_err().code(),
        ErrorCode::UpstreamError
    );
}

#[cfg(unix)]
#[tokio::test]
async fn ref_root_widens_the_tree_to_that_folder_and_no_further() {
    let top = tempfile::tempdir().unwrap();
    let at = |path: &str| top.path().join(path);
    for folder in ["specs/v1", "specs", "specs-private"] {
        std::fs::create_dir_all(at(folder)).unwrap();
        std::fs::write(at(folder).join("a.json"), "{}").unwrap();
    }
    std::os::unix::fs::symlink(at("specs-private/a.json"), at("specs/link.json")).unwrap();

    let refused = Some(ErrorCode::ReferenceRefused);
    for (root, reference, expected) in [
        ("specs", "../a.json", None),
        ("specs/v1/..", "../a.json", None),
        ("specs", "../../specs-private/a.json", refused),
        ("specs", "../link.json", refused),
        ("specs-private", "a.json", Some(ErrorCode::InvalidConfig)),
    ] {
        std::fs::write(at("specs/v1/api.json"), referring_to(reference).to_string()).unwrap();
        let source = Source::file("api", at("specs/v1/api.json")).external_refs(true);
        let imported = import(&source.ref_root(at(root))).await;
        assert_eq!(imported.err().map(|error| error.code()), expected, "{root}: {reference}");
    }
}
