use serde_json::{Value, json};
use sr_model::{ErrorCode, Result};

use crate::support::{authorize, bind, calls, document, import, parameters, serve, source};

fn locked(places: &[&str]) -> Value {
    let schemes = [json!({"header_key": "X-Doc-Key"}), json!({"query_key": "doc_key"})];
    let auth = schemes.map(|scheme| json!({"name": "key", "scheme": scheme}));
    document(json!({"parameters": parameters(places), "auth": [auth]}))
}

fn credentials() -> Value {
    json!({
        "trusted_headers": {"X-Team": "t"},
        "auth": {"api_key": {"in": "query", "name": "api_key", "value": "k"}},
    })
}

/// Makes one call, checking that its dry run agrees and that a refusal sends nothing.
async fn attempt(places: &[&str], arguments: Value, pins: Value) -> Result<()> {
    let mock = serve(locked(places));
    let binding = bind(&source(&mock, credentials()).base_url(mock.url("/?fixed=1"))).await;
    let call = authorize(&binding, arguments, pins, None)?;
    let result = binding.invoker().invoke(&call).await.map(drop);
    assert_eq!(binding.invoker().preview(call.call()).is_ok(), result.is_ok());
    assert_eq!(calls(&mock).len(), usize::from(result.is_ok()));
    result
}

async fn is_refused(places: &[&str], arguments: Value, pins: Value) -> bool {
    attempt(places, arguments, pins).await.is_err_and(|e| e.code() == ErrorCode::InvalidArguments)
}

#[tokio::test]
async fn reserved_and_credential_names_leave_the_contract() {
    let reserved = [
        "header:Authorization",
        "header:cookie",
        "header:Host",
        "header:X-HTTP-Method-Override",
        "header:x_team",
        "header:X-Doc-Key",
        "query:api_key",
        "query:DOC_KEY",
    ];
    let mock = serve(locked(&[&reserved[..], &["query:host", "header:X-Trace"]].concat()));
    let imported = import(&source(&mock, credentials())).await.unwrap();
    let endpoint = imported.tool.endpoint("op").unwrap();
    assert_eq!(Vec::from_iter(endpoint.parameters.iter().map(|p| &p.name)), ["host", "X-Trace"]);
    assert_eq!(imported.findings.len(), reserved.len());
    assert!(imported.findings.iter().all(|f| f.code == sr_http::codes::RESERVED_PARAMETER));
}

#[tokio::test]
async fn a_free_form_object_cannot_emit_a_credential_name() {
    for name in
        ["api_key", "API_KEY", "api.key", " api_key", "api_key[]", "doc_key", "fixed", "_method"]
    {
        assert!(is_refused(&["query:f"], json!({"f": {name: "x"}}), json!({})).await, "{name}");
    }
    for name in ["Authorization", "Cookie", "x_team", "x-doc-key", "Content-Length", "bad name"] {
        assert!(is_refused(&["header:h"], json!({"h": {name: "x"}}), json!({})).await, "{name}");
    }
    for name in ["api_key", "fixed", "_method"] {
        for form in ["body_field:f", "body:f"] {
            assert!(is_refused(&[form], json!({"f": {name: "x"}}), json!({})).await, "{name}");
        }
    }
    attempt(&["query:f"], json!({"f": {"api_key_id": "1", "api": "2"}}), json!({})).await.unwrap();
}

#[tokio::test]
async fn a_free_form_object_cannot_emit_a_pinned_name_anywhere() {
    for pinned in ["query:tenant", "body_field:tenant", "header:tenant"] {
        for free in ["query:f", "body_field:f"] {
            let places = [pinned, free];
            for name in ["tenant", "Tenant", "tenant[0]"] {
                let (arguments, pins) = (json!({"f": {name: "other"}}), json!({"tenant": "acme"}));
                assert!(is_refused(&places, arguments, pins).await, "{places:?} {name}");
            }
            attempt(&places, json!({"f": {"tenants": "a"}}), json!({"tenant": "acme"}))
                .await
                .unwrap();
        }
    }
    let places = ["header:X-Org", "header:h"];
    assert!(is_refused(&places, json!({"h": {"x_org": "other"}}), json!({"X-Org": "acme"})).await);
}

#[tokio::test]
async fn a_pinned_list_or_object_is_sent_whole_and_cannot_be_added_to() {
    let places = ["query:tenant", "query:f"];
    for (pin, name) in
        [(json!(["a", "b"]), "tenant"), (json!([]), "tenant"), (json!({"org": "a"}), "org")]
    {
        attempt(&places, json!({}), json!({"tenant": pin})).await.unwrap();
        assert!(
            is_refused(&places, json!({"f": {name: "c"}}), json!({"tenant": pin})).await,
            "{pin}"
        );
    }
}

#[tokio::test]
async fn a_header_value_holds_no_control_character() {
    for value in ["a\r\nX-B: b", "a\0", "a\tb", "a\u{85}"] {
        assert!(is_refused(&["header:X-A"], json!({"X-A": value}), json!({})).await, "{value:?}");
    }
}
