use std::time::Duration;

use serde_json::json;
use sr_model::{ErrorCode, Outcome};

use crate::support::*;

const KEY: &str = "canary-7f3a9c51";

#[tokio::test]
async fn a_decision_holds_nothing_but_ids_and_finite_scores() {
    for decision in [
        r#"{"choices":[{"id":"a","score":NaN}]}"#,
        r#"{"choices":[{"id":"a","score":1e999}]}"#,
        r#"{"choices":[{"id":"a","score":"NaN"}]}"#,
        r#"{"choices":[{"id":"a","score":null}]}"#,
        r#"{"choices":[{"id":"a","id":"b","score":1}]}"#,
        r#"{"choices":[{"id":"a","score":1,"arguments":{"Authorization":"x"}}]}"#,
        r#"{"choices":[],"route":"shop.deleteOrder"}"#,
        r#""a""#,
    ] {
        let plugin = Plugin::backend(&format!("answer '{decision}'"));
        let error = decide(&plugin.load()).await.unwrap_err();
        let refusal = (ErrorCode::InvalidResponse, Outcome::NotSent);
        assert_eq!((error.code(), error.outcome()), refusal, "{decision}");
    }
}

#[tokio::test]
async fn a_backend_that_hangs_or_floods_is_given_up() {
    let (hanging, flooding) = (Plugin::backend("sleep 60"), Plugin::backend("cat /dev/zero"));
    let late = decide(&hanging.load().timeout(Duration::from_millis(200))).await.unwrap_err();
    assert_eq!((late.code(), late.outcome()), (ErrorCode::Timeout, Outcome::NotSent));
    assert_eq!(decide(&flooding.load()).await.unwrap_err().code(), ErrorCode::ResponseTooLarge);
}

#[tokio::test]
async fn no_value_of_a_setting_is_described_or_echoed() {
    let plugin = Plugin::backend("cat requests >&2; exit 1");
    let settings = json!({"model": {"key": KEY}, "depth": 41}).to_string();
    let backend = plugin.load().settings_from("RANKER", |_| Some(settings)).unwrap();
    let described = json!({
        "name": "p", "package": "scripts", "version": "1.0",
        "settings_variable": "RANKER", "setting_keys": ["depth", "model"],
    });
    assert_eq!(json!(backend.description()), described);
    let said = format!("{backend:?} {:?}", decide(&backend).await);
    assert!(said.contains("REDACTED") && !said.contains(KEY), "{said}");
}

#[test]
fn faulty_settings_are_refused_without_being_quoted() {
    let plugin = Plugin::backend("");
    let object = json!({"key": KEY}).to_string();
    for (name, value) in [("S", None), ("S", Some(KEY)), ("S", Some("[]")), (&*object, None)] {
        let error = plugin.load().settings_from(name, |_| value.map(String::from)).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(!format!("{error:?}").contains(KEY));
    }
    assert_eq!(plugin.starts(), 0);
}
