use std::sync::mpsc;

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_http::{Detect, Progress, SourceSettings};
use sr_model::{ErrorCode, Outcome, Profile};
use sr_ports::{Adapter, Import};

use crate::support::{Source, Toy, document, import, serve, source};

#[tokio::test]
async fn a_file_as_windows_saves_it_gives_the_same_contract_as_a_url() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("\u{feff}{:#}", document(json!({}))).replace('\n', "\r\n");
    std::fs::write(folder.path().join("my api.json"), text).unwrap();
    let file =
        Source::file("api", "my api.json").configure(|s| *s = s.clone().relative_to(folder.path()));
    let mock = serve(document(json!({})));
    let fetched = import(&source(&mock, json!({}))).await.unwrap();
    assert!(import(&file).await.unwrap().tool.same_contract(&fetched.tool));
}

#[test]
fn the_location_picks_the_profile_and_any_limit_can_differ() {
    let limits = |source: Source| *source.context().unwrap().limits();
    let url = || Source::url("api", "http://localhost/api");
    assert_eq!(limits(url()).max_document_bytes, 5 << 20);
    assert_eq!(limits(Source::file("api", "api.json")).max_document_bytes, 128 << 20);
    let changed =
        limits(url().limits(Profile::Large).configure(|s| s.limits.max_redirects = Some(0)));
    assert_eq!((changed.max_document_bytes, changed.max_redirects), (128 << 20, 0));
}

#[tokio::test]
async fn faulty_settings_are_refused_before_any_request() {
    let mock = serve(document(json!({})));
    let good = || source(&mock, json!({}));
    for faulty in [
        good().kind("soap"),
        good().env("A", "b"),
        good().allowed_hosts(["a.test:80"]),
        good().trusted_header("Host", "a.test"),
        good().configure(|s| s.name = "a.b".into()),
        good().configure(|s| s.file = Some("api.json".into())),
        source(&mock, json!({"credentials_by_principal": [{"auth": {"bearer": "t"}}]})),
        Source::command("api", [""; 0]),
        Source::file("api", "no such file.json"),
    ] {
        assert_eq!(import(&faulty).await.unwrap_err().code(), ErrorCode::InvalidConfig);
    }
    assert_eq!(mock.connections(), 0);
    for keys in [json!({"timeout_seconds": 0}), json!({"timeout_seconds": -1}), json!({"urll": ""})]
    {
        assert!(serde_json::from_value::<SourceSettings>(keys).is_err());
    }
}

#[tokio::test]
async fn a_failed_import_says_what_to_do_and_that_no_call_was_sent() {
    let mock = serve(json!({}));
    for (reply, code, help) in [
        (Reply::status(401), ErrorCode::UpstreamError, "schema_headers"),
        (Reply::text("<html></html>"), ErrorCode::InvalidDocument, "web page"),
        (Reply::json(json!({"a": 1})), ErrorCode::InvalidDocument, "`kind`"),
    ] {
        mock.on("/spec/api", reply);
        let error = import(&source(&mock, json!({}))).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::NotSent));
        assert!(error.message().contains("/spec/api") && error.help().unwrap().contains(help));
    }
}

#[tokio::test]
async fn the_kind_is_detected_from_one_fetch_unless_it_is_set() {
    let mock = serve(document(json!({})));
    for (keys, kind) in [(json!({}), "toy"), (json!({"kind": "other"}), "other")] {
        let detect = Detect::new(vec![Box::new(Toy("other")), Box::new(Toy("toy"))]);
        let source = source(&mock, keys).with_protocol(detect);
        let tool = import(&source).await.unwrap().tool;
        assert_eq!((tool.kind(), mock.take_requests().len()), (kind, 1));
        assert!(source.bind(&tool).is_ok());
    }
}

#[tokio::test]
async fn an_unchanged_document_is_not_read_again() {
    const DATE: &str = "Sun, 06 Nov 1994 08:49:37 GMT";
    let mock = serve(json!({}));
    let first =
        Reply::json(document(json!({}))).header("etag", "\"1\"").header("last-modified", DATE);
    mock.on_each("/spec/api", [first, Reply::status(304)]);
    let source = source(&mock, json!({}));
    let validators = import(&source).await.unwrap().validators;
    assert!(matches!(source.import(validators.as_ref()).await, Ok(Import::Unchanged)));
    let asked = &mock.requests()[1];
    assert_eq!(
        (asked.header("if-none-match"), asked.header("if-modified-since")),
        (Some("\"1\""), Some(DATE))
    );
}

#[tokio::test]
async fn an_import_reports_its_steps() {
    let mut root = document(json!({}));
    root["properties"] = json!({"a": {"$ref": "a.json"}});
    let (mock, (sender, steps)) = (serve(root), mpsc::channel());
    let source = source(&mock, json!({"external_refs": true}));
    import(&source.on_progress(move |step| sender.send(step).unwrap())).await.unwrap();
    let (reading, rest): (Vec<_>, Vec<_>) =
        steps.try_iter().partition(|step| matches!(step, Progress::Reading { .. }));
    assert_eq!(reading.last(), Some(&Progress::Reading { received: 2, total: Some(2) }));
    assert_eq!(
        rest,
        [Progress::Parsing, Progress::Referring { documents: 1 }, Progress::Compiling]
    );
}

async fn findings(endpoint: Value, keys: Value) -> Vec<String> {
    let mock = serve(document(endpoint));
    let findings = import(&source(&mock, keys)).await.unwrap().findings;
    findings.iter().map(|finding| format!("{}: {}", finding.code, finding.message)).collect()
}

#[tokio::test]
async fn findings_say_how_to_finish_the_setup() {
    let locked = json!({"auth": [[{"name": "key", "scheme": {"header_key": "X-Key"}}]]});
    let [missing] = findings(locked.clone(), json!({})).await.try_into().unwrap();
    assert!(
        missing.starts_with("credentials_missing")
            && missing.contains(r#"in: header, name: "X-Key""#)
    );
    assert_eq!(findings(locked, json!({"auth": {"bearer": "t"}})).await, [""; 0]);

    let [server] =
        findings(json!({"servers": ["https://a.test"]}), json!({})).await.try_into().unwrap();
    assert!(server.starts_with("unapproved_server") && server.contains("base_url"));
}

#[tokio::test]
async fn credentials_over_plain_http_beyond_loopback_draw_a_warning() {
    let keys = |base| json!({"base_url": base, "auth": {"bearer": "t"}});
    let warning = "plain_http: credentials go to http://a.test unencrypted; use https";
    assert_eq!(findings(json!({}), keys("http://a.test")).await, [warning]);
    for safe in
        [keys("https://a.test"), keys("http://localhost"), json!({"base_url": "http://a.test"})]
    {
        assert_eq!(findings(json!({}), safe).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_refusal_or_a_login_page_in_place_of_a_document_says_so() {
    let mock = serve(json!({}));
    let page = "\u{feff}\n<!DOCTYPE html>\n<style>a: {b: c}</style>\n<input type=password>: [";
    for (reply, said) in [
        (Reply::status(401), "needs a login"),
        (Reply::status(403), "forbidden"),
        (Reply::text(page), "a login page"),
    ] {
        mock.on("/spec/api", reply);
        let error = import(&source(&mock, json!({}))).await.unwrap_err();
        assert!(error.message().contains(said), "{error}");
        assert!(error.help().unwrap().contains("schema_headers"));
    }
}

#[tokio::test]
async fn optional_security_asks_for_no_credentials() {
    let optional = json!({"auth": [[], [{"name": "key", "scheme": {"header_key": "X-Key"}}]]});
    assert_eq!(findings(optional, json!({})).await, [""; 0]);
}

#[test]
fn lenient_makes_warn_the_default_and_no_more() {
    use sr_schema::ResponseMode::{Selected, Strict, Warn};
    let new = || Source::url("api", "http://localhost/api");
    for (source, mode) in [
        (new().lenient(true), Warn),
        (new().lenient(true).lenient(false), Strict),
        (new().responses(Strict).lenient(true), Strict),
        (new().lenient(true).responses(Selected), Selected),
    ] {
        assert_eq!(source.options().responses, mode);
    }
}
