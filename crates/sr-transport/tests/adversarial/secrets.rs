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
