use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use sr_demo::{Mock, Reply, Request};
use sr_ports::Adapter;

use crate::support::{Source, authorize, bind, call, calls, document, import, serve, source};

const KEY: &str = "k3y-0123456789abcdef";

/// A source whose URLs were written with a variable of this value.
fn with_variable(mock: &Mock, keys: Value, value: &str) -> Source {
    source(mock, keys).configure(|settings| settings.url_variables.push(value.into()))
}

#[tokio::test]
async fn a_variable_that_holds_a_whole_url_keeps_its_origin_readable() {
    let mock = serve(document(json!({})));
    let base = mock.url(&format!("/services/{KEY}"));
    mock.on("/services/*", Reply::json(json!([base, KEY, "services", mock.url("/")])));
    for variable in [&*base, base.trim_start_matches("http://")] {
        let source = with_variable(&mock, json!({"base_url": base}), variable);
        let expected = json!([mock.url("/REDACTED"), "REDACTED", "services", mock.url("/")]);
        assert_eq!(call(&source, json!({})).await.unwrap().data, expected);
    }
}

#[tokio::test]
async fn a_key_that_the_document_repeats_stays_out_of_the_contract_and_calls_still_work() {
    let in_server = json!({"servers": [format!("/bot{KEY}")]});
    let in_path = json!({"http": {"method": "POST", "path": format!("/bot{KEY}/x")}});
    for endpoint in [in_server, in_path] {
        let mock = serve(json!({}));
        mock.on("GET /bot*", Reply::json(document(endpoint)));
        let source = with_variable(&mock, json!({"url": mock.url(&format!("/bot{KEY}/api"))}), KEY);
        assert!(!json!(import(&source).await.unwrap().tool).to_string().contains(KEY));
        call(&source, json!({})).await.unwrap();
        assert_eq!(calls(&mock), [format!("/bot{KEY}/x")]);
    }
}

#[tokio::test]
async fn a_variable_in_a_path_is_part_of_the_destination() {
    let mock = serve(document(json!({})));
    let identity = async |stage: &str| {
        let keys = json!({"base_url": mock.url(&format!("/{stage}"))});
        bind(&with_variable(&mock, keys, stage)).await.identity()
    };
    assert_ne!(identity("production").await, identity("integration").await);
}

/// The settings that carry `secret` in one of the places where a configuration can have one.
fn placed(place: usize, secret: &str, mock: &Mock) -> Source {
    let oauth = |path: &str, params| {
        let (url, id) = (mock.url(path), "client");
        json!({"auth": {"oauth":
            {"token_url": url, "client_id": id, "client_secret": "-", "params": params}}})
    };
    let key = |place| json!({"auth": {"api_key": {"in": place, "name": "k", "value": secret}}});
    let (url, base) = (mock.url(&format!("/{secret}/api")), mock.url(&format!("/bot{secret}")));
    match place {
        0 => with_variable(mock, json!({"url": url}), secret),
        1 => with_variable(mock, json!({"url": url}), &url),
        2 => with_variable(mock, json!({"base_url": base}), secret),
        3 => with_variable(mock, json!({"base_url": base}), &base),
        4 => source(mock, json!({"url": mock.url(&format!("/api?k={secret}"))})),
        5 => source(mock, json!({"base_url": mock.url(&format!("/?k={secret}"))})),
        6 => source(mock, json!({"schema_headers": {"X-K": secret}})),
        7 => source(mock, json!({"trusted_headers": {"X-K": format!("a{secret}")}})).secret(secret),
        8 => source(mock, json!({"auth": {"bearer": secret}})),
        9 => source(mock, json!({"auth": {"basic": {"username": "u", "password": secret}}})),
        10 => source(mock, key("query")),
        11 => source(mock, key("cookie")),
        12 => source(mock, oauth(&format!("/token/{secret}"), json!({}))).secret(secret),
        13 => source(mock, oauth(&format!("/token?k={secret}"), json!({}))),
        _ => source(mock, oauth("/token", json!({"code": secret}))).secret(secret),
    }
}

/// Repeats all of a request, in one of the ways in which a server can answer.
fn echo(request: &Request, manner: usize) -> Reply {
    let said = format!("{} {request:?} {}", request.target, request.text());
    let json = document(json!({"summary": said}));
    let wide: Vec<_> = json.to_string().encode_utf16().flat_map(u16::to_le_bytes).collect();
    match manner {
        0 => Reply::json(json).header("location", &request.target),
        1 => Reply::json(json).with_status(400),
        2 => Reply::text(said).with_status(503),
        3 => Reply::redirect(format!("http://localhost:1{}", request.target)),
        4 => Reply::bytes("application/json; charset=utf-16le", wide).with_status(400),
        5 => Reply::bytes("application/octet-stream", wide).with_status(500),
        _ => Reply::bytes("application/json", format!("{{{said}")),
    }
}

/// Everything that an import, a dry run, a call and a second import give.
async fn outputs(place: usize, secret: &str, manner: usize) -> String {
    let mock = Mock::serving(|request| echo(request, 0)).unwrap();
    let source = placed(place, secret, &mock);
    let imported = import(&source).await.unwrap();
    let binding = source.bind(&imported.tool).unwrap();
    let call = authorize(&binding, json!({}), json!({}), None).unwrap();
    mock.on_request("*", move |request| echo(request, manner));
    let (preview, result) =
        (binding.invoker().preview(call.call()), binding.invoker().invoke(&call));
    let again = import(&source).await.map(|again| json!(again.tool));
    format!(
        "{} {:?} {preview:?} {:?} {again:?}",
        json!(imported.tool),
        imported.findings,
        result.await
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 90,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_generated_secret_appears_in_any_output(
        place in 0..15_usize,
        secret in "[A-Za-z0-9]{4}[0-9][A-Za-z0-9]{3}[A-Za-z0-9_.:~-]{0,8}",
        manner in 0..7_usize,
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let shown = runtime.block_on(outputs(place, &secret, manner)).replace("\\0", "");
        prop_assert!(!shown.contains(&secret), "{shown}");
    }
}
