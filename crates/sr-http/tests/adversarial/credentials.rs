use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome};
use sr_policy::Principal;
use sr_ports::Adapter;

use crate::support::{TOKEN, authorize, bind, call, document, import, serve, source};

#[tokio::test]
async fn credentials_for_documents_and_for_calls_stay_apart() {
    let mut root = document(json!({"servers": [""]}));
    root["properties"] = json!({"a": {"$ref": "a.json"}});
    let mock = serve(root);
    let keys = json!({
        "url": mock.url("/spec/api?key=for-documents"),
        "external_refs": true,
        "schema_headers": {"X-Docs": "for-documents"},
        "trusted_headers": {"X-Calls": "for-calls"},
        "auth": {"api_key": {"in": "query", "name": "k", "value": "for-calls"}},
    });
    call(&source(&mock, keys), json!({})).await.unwrap();
    let holds =
        |request| ["for-documents", "for-calls"].map(|s| format!("{request:?}").contains(s));
    let seen: Vec<_> = mock.requests().into_iter().map(holds).collect();
    assert_eq!(seen, [[true, false], [true, false], [false, true]]);
}

#[tokio::test]
async fn no_secret_reaches_a_contract_a_result_or_an_error() {
    const ECHO: &str = "canary-query canary-docs canary-calls canary-base canary-path";
    let mock = Mock::start().unwrap();
    let echoing = document(json!({"summary": "canary-query canary-docs"}));
    let said = || Reply::json(json!({"said": ECHO})).header("link", ECHO);
    mock.on_each(
        "GET /spec/api",
        [Reply::json(echoing), Reply::text("canary-docs").with_status(500)],
    );
    mock.on_each("POST /canary-path/x", [said(), said().with_status(400), Reply::redirect(ECHO)]);
    let keys = json!({
        "url": mock.url("/spec/api?key=canary-query"),
        "base_url": mock.url("/canary-path?key=canary-base"),
        "schema_headers": {"X-Docs": "canary-docs"},
        "trusted_headers": {"Authorization": "Bearer canary-calls"},
    });
    let source = source(&mock, keys).secret("canary-path");
    let binding = bind(&source).await;
    let call = authorize(&binding, json!({}), json!({}), None).unwrap();

    let mut seen = vec![json!(binding.tool()).to_string()];
    seen.push(format!("{:?}", binding.invoker().preview(call.call())));
    for _ in 0..3 {
        seen.push(format!("{:?}", binding.invoker().invoke(&call).await));
    }
    seen.push(format!("{:?}", import(&source).await.unwrap_err()));
    for text in seen {
        assert!(text.contains("REDACTED") && !text.contains("canary"), "{text}");
    }
}

#[tokio::test]
async fn identities_follow_the_destination_and_never_a_secret() {
    let mock = serve(document(json!({})));
    let identities = async |secret: &str, path: &str, header: &str| {
        let url = mock.url(&format!("/spec/api?key={secret}"));
        let source =
            source(&mock, json!({"url": url})).secret(secret).trusted_header(header, secret);
        let source = source.base_url(mock.url(&format!("{path}/{secret}?key={secret}")));
        (source.identity(), bind(&source).await.identity())
    };
    let first = identities(TOKEN, "/v1", "X-A").await;
    assert_eq!(identities("another-token", "/v1", "X-A").await, first);
    for changed in [identities(TOKEN, "/v2", "X-A").await, identities(TOKEN, "/v1", "X-B").await] {
        assert!(changed.0 == first.0 && changed.1 != first.1);
    }
}

#[tokio::test]
async fn a_principal_gets_its_own_credential_or_none() {
    let mock = serve(document(json!({})));
    let keys = json!({
        "auth": {"bearer": "the-source"},
        "trusted_headers": {"X-Shared": "1"},
        "credentials_by_principal": [
            {"subject": "u1", "role": "admin", "auth": {"bearer": "u1-as-admin"}},
            {"role": "support", "auth": {"bearer": "support"}},
            {"subject": "u1", "auth": {"bearer": "u1"}},
        ],
    });
    let binding = bind(&source(&mock, keys)).await;
    let call_as = async |who: Option<Principal>| {
        binding
            .invoker()
            .invoke(&authorize(&binding, json!({}), json!({}), who.as_ref()).unwrap())
            .await
    };
    let user = Principal::new;
    for stranger in [None, Some(user("support")), Some(user("u2").with_role("admin"))] {
        let error = call_as(stranger).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::PolicyDenied, Outcome::NotSent));
    }
    for known in [user("u1").with_role("admin"), user("u1").with_role("support"), user("u1")] {
        call_as(Some(known)).await.unwrap();
    }
    let calls = mock.requests_to("/x");
    let sent: Vec<_> = calls.iter().map(|call| call.header("authorization").unwrap()).collect();
    assert_eq!(sent, ["Bearer u1-as-admin", "Bearer support", "Bearer u1"]);
    assert!(calls.iter().all(|call| call.header("x-shared").is_some()));
}

#[tokio::test]
async fn a_binding_is_the_same_however_its_documents_path_is_spelled() {
    let mock = serve(document(json!({})));
    let tool = import(&source(&mock, json!({}))).await.unwrap().tool;
    let digests = |file: &str, base: &str| {
        let keys = json!({"file": file, "base_url": mock.url(base)});
        let local = source(&mock, json!({})).configure(|settings| {
            *settings = serde_json::from_value(keys).unwrap();
            settings.name = tool.name().to_owned();
        });
        local.bind(&tool).unwrap().digests()
    };
    let (near, far) = (digests("api.json", "/v1"), digests("/srv/shop/api.json", "/v1"));
    assert_eq!(near.identity, far.identity);
    assert_ne!(near.earlier_identity, far.earlier_identity);
    assert_ne!(near.identity, digests("api.json", "/v2").identity);
}
