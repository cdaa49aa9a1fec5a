use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_transport::{Masker, Secret};

use crate::support::{TOKEN, auth, get};

fn masker(secrets: &[&str]) -> Masker {
    Masker::default().with(&secrets.iter().map(|&secret| Secret::from(secret)).collect::<Vec<_>>())
}

#[test]
fn every_spelling_is_masked() {
    let masker =
        masker(&["Bearer a/b+c\"é-key", "Basic YWw6bG9uZy1wYXNzd29yZA==", "id=session-1; a=b"]);
    for echo in [
        "Bearer a/b+c\"é-key",
        "a/b+c\"é-key",
        r#"a\/b\u002Bc\"\u00e9-key"#,
        r#"\u0061/b\\u002bc"\\u00E9-key"#,
        r#"a\\\/b+c\\\"é-key"#,
        "Bearer+a%2fb%2Bc%22%C3%A9-key",
        "a%252Fb%252Bc%2522%25C3%25A9-key",
        "a&#x2F;b c&quot;é-key",
        "YS9iK2Miw6kta2V5",
        "YWw6bG9uZy1wYXNzd29yZA==",
        "long-password",
        "session-1",
    ] {
        assert_eq!(masker.text(&format!("<{echo}>")), "<REDACTED>", "{echo}");
    }
}

#[test]
fn short_values_are_left_and_longer_secrets_go_whole() {
    let masker = masker(&["1234567", "abcdefgh", "abcdefgh-and-more"]);
    assert_eq!(masker.text("1234567 abcdefgh abcdefgh-and-more"), "1234567 REDACTED REDACTED");
}

#[test]
fn further_secrets_are_masked_beside_the_credentials() {
    for more in [&[TOKEN][..], &["extra-secret"], &[TOKEN, "extra-secret"]] {
        let masker = auth(json!({"bearer": TOKEN})).masking(&masker(more)).masker();
        assert!(more.iter().chain([&TOKEN]).all(|secret| masker.text(secret) == "REDACTED"));
    }
}

#[test]
fn masked_json_stays_json_with_its_other_bytes_intact() {
    let masker = masker(&["12345678", "not-so-secret"]);
    let body = r#"{"n": 12345678, "not-so-secret": ["\not-so-secret", 99999999999999999999]}"#;
    let masked = r#"{"n": "REDACTED", "REDACTED": ["\not-so-secret", 99999999999999999999]}"#;
    assert_eq!(masker.body(body.into()), masked);

    let mut value = json!({"n": 12345678, "not-so-secret": ["a not-so-secret", true]});
    masker.json(&mut value);
    assert_eq!(value, json!({"n": "REDACTED", "REDACTED": ["a REDACTED", true]}));
    assert_eq!(masker.body(b"\xff12345678"[..].into()), b"\xffREDACTED"[..]);
}

#[tokio::test]
async fn no_credential_comes_back_in_a_reply_an_error_or_debug_output() {
    let echo = |request: &sr_demo::Request| {
        let seen = format!("{request:?}");
        Reply::json(json!({"seen": seen})).header("x-echo", seen).with_status(400)
    };
    let mock = Mock::serving(echo).unwrap();
    let key = |place| json!({"api_key": {"in": place, "name": "k", "value": TOKEN}});
    for setting in [
        json!({"bearer": TOKEN}),
        json!({"basic": {"username": "", "password": TOKEN}}),
        json!({"basic": {"username": TOKEN}}),
        key("header"),
        key("query"),
        key("cookie"),
    ] {
        let credentials = auth(setting);
        let reply = get(&mock, &credentials).await.unwrap();
        let all = format!("{reply:?} {:?} {credentials:?}", reply.error());
        assert!(
            all.contains("REDACTED") && !all.contains(TOKEN) && !all.contains("Basic "),
            "{all}"
        );
        assert_eq!(credentials.masker().text(TOKEN), "REDACTED");
    }
}

#[tokio::test]
async fn a_secret_is_masked_across_pieces_and_before_an_excerpt_is_cut() {
    let (mock, credentials) = (Mock::start().unwrap(), auth(json!({"bearer": TOKEN})));
    mock.on("*", Reply::text(TOKEN).trickle(std::time::Duration::from_millis(1)));
    assert_eq!(get(&mock, &credentials).await.unwrap().body(), "REDACTED");
    mock.on("*", Reply::text(TOKEN.repeat(1000)).with_status(500));
    let error = get(&mock, &credentials).await.unwrap().error();
    assert!(!format!("{error:?}").contains("s3c"));
}

#[tokio::test]
async fn a_secret_is_masked_in_any_character_set() {
    let key = json!({"in": "query", "name": "k", "value": "pässword/0123"});
    let (mock, credentials) = (Mock::start().unwrap(), auth(json!({"api_key": key})));
    let said = r#"{"you": "pässword\/0123"}"#;
    let little = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let big = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
    for (media_type, body) in [
        ("application/json; charset=utf-16le", little(said)),
        ("application/json; charset=\"UTF-16BE\"", big(said)),
        ("application/json", big(&format!("\u{feff}{said}"))),
        ("application/json; charset=latin1", said.chars().map(|c| c as u8).collect()),
    ] {
        mock.on("*", Reply::bytes(media_type, body));
        let reply = get(&mock, &credentials).await.unwrap();
        assert_eq!(reply.body(), r#"{"you": "REDACTED"}"#, "{media_type}");
        assert_eq!(reply.header("content-type"), Some("application/json; charset=utf-8"));
    }
    let unlabelled = masker(&[TOKEN]).body(big(&format!("<{TOKEN}>")).into());
    assert_eq!(unlabelled, big("<REDACTED>"));
}

#[tokio::test]
async fn a_large_reply_is_masked_too() {
    let (mock, credentials) = (Mock::start().unwrap(), auth(json!({"bearer": TOKEN})));
    let text = "x".repeat(300_000) + TOKEN;
    let mut packed = Vec::new();
    let mut gzip = flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast());
    std::io::Read::read_to_end(&mut gzip, &mut packed).unwrap();
    let packed = Reply::bytes("text/plain", packed).header("content-encoding", "gzip");
    for reply in [Reply::text(&text), packed] {
        mock.on("*", reply);
        let reply = get(&mock, &credentials).await.unwrap();
        assert!(reply.body() == &text.replace(TOKEN, "REDACTED"));
    }
}

#[tokio::test]
async fn a_token_endpoint_cannot_echo_any_secret() {
    let echo = |r: &sr_demo::Request| Reply::text(r.target.clone() + &r.text()).with_status(400);
    let mock = Mock::serving(echo).unwrap();
    let credentials = auth(json!({"oauth": {
        "token_url": mock.url("/token?key=hidden-query"),
        "client_id": "hidden-client",
        "client_secret": "hidden-secret",
        "secret_in_body": true,
        "params": {"client_assertion": "hidden-assertion", "audience": "everybody"},
    }}));
    let credentials = credentials.masking(&masker(&["hidden-client"]));
    let shown = format!("{:?} {credentials:?}", get(&mock, &credentials).await.unwrap_err());
    assert!(shown.contains("everybody") && !shown.contains("hidden-"), "{shown}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_secret_is_masked_in_json_and_in_urls(secret in "[a-z][ -~é한😀]{7,14}[a-z]") {
        let masker = masker(&[&secret]);
        let encoded = utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string();
        let body = masker.body(json!([secret, encoded]).to_string().into());
        prop_assert_eq!(serde_json::from_slice::<Value>(&body)?, json!(["REDACTED", "REDACTED"]));
    }
}
