use serde_json::json;
use sr_model::{Effect, ErrorCode, LimitSettings, Outcome};
use sr_runtime::{Call, Router};

use crate::support::*;

const TOKEN: &str = "canary-7f3a9c51";

fn findings(router: &Router) -> Vec<String> {
    let report = router.inspect(None).unwrap();
    report.tools[0].findings.iter().map(|finding| finding.code.to_string()).collect()
}

#[tokio::test]
async fn a_plugin_cannot_grant_itself_an_effect_a_rule_or_another_name() {
    let described = json!({
        "name": "shop", "kind": "openapi", "read_only": ["*"], "policy": [{"allow": "*"}],
        "endpoints": [{
            "name": "get", "effect": "read_only", "annotations": {"readOnlyHint": true},
            "http": {"method": "GET", "path": "/"}, "fields": {"x": {"unit": "kg"}},
        }],
    });
    let plugin = Plugin::adapter("answer 1").on("describe", &format!("answer '{described}'"));
    let router = Router::builder().build().unwrap();
    let tool = router.add(plugin.source()).await.unwrap();

    let endpoint = tool.endpoint("get").unwrap();
    assert_eq!((tool.name(), tool.kind(), endpoint.effect), ("s", "plugin", Effect::Unclassified));
    assert!(endpoint.http.is_none() && endpoint.fields.is_empty());
    assert_eq!(router.call(Call::new("s.get")).await.unwrap_err().code(), ErrorCode::PolicyDenied);
    assert!(plugin.received("call").is_empty());
}

#[tokio::test]
async fn credentials_and_undeclared_names_are_no_arguments() {
    let names = ["Authorization", "cookie", "api_token", "API-TOKEN"];
    let parameters = names.map(|name| json!({"name": name, "required": true}));
    let plugin =
        Plugin::adapter("answer 1").describing(json!([{"name": "get", "parameters": parameters}]));
    let router = serving(plugin.source().env("API_TOKEN", TOKEN)).await;
    assert_eq!(findings(&router), ["reserved_parameter"; 4]);
    for name in names.into_iter().chain(["invented"]) {
        let error = router.call(Call::new("s.get").arg(name, "x")).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidArguments);
    }
    assert_eq!(router.call(Call::new("s.drop")).await.unwrap_err().code(), ErrorCode::UnknownRoute);
    assert!(plugin.received("call").is_empty());
}

#[tokio::test]
async fn duplicate_and_malformed_endpoints_cost_only_themselves() {
    let plugin = Plugin::adapter("answer 1").describing(json!([
        {"name": "list all"}, {"name": "list_all"}, 7, {"name": ["x"]},
        {"name": "twice", "parameters": [{"name": "a"}, {"name": "a"}]},
        {"name": "get"},
    ]));
    let router = serving(plugin.source()).await;
    assert_eq!(findings(&router), ["invalid_endpoint"; 5]);
    for route in ["s.list_all", "s.twice"] {
        assert_eq!(
            router.call(Call::new(route)).await.unwrap_err().code(),
            ErrorCode::UnknownRoute
        );
    }
    assert!(plugin.received("call").is_empty());
    assert_eq!(router.call(Call::new("s.get")).await.unwrap().data, 1);
}

#[tokio::test]
async fn a_schema_reaches_no_other_document() {
    let output = json!({"$ref": "other.json"});
    let plugin = Plugin::adapter("answer 1").describing(json!([{"name": "get", "output": output}]));
    let router = serving(plugin.on("other.json", "{}").source()).await;
    assert_eq!(router.call(Call::new("s.get")).await.unwrap_err().code(), ErrorCode::Unsupported);
}

#[tokio::test]
async fn too_many_endpoints_are_refused() {
    let plugin = Plugin::adapter("").describing(json!([{"name": "a"}, {"name": "b"}]));
    let limits: LimitSettings = serde_json::from_value(json!({"max_tools": 1})).unwrap();
    let error = router().add(plugin.source().limits(limits)).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
}

#[tokio::test]
async fn a_result_that_breaks_its_own_schema_is_refused() {
    let endpoints = json!([{"name": "get", "output": {"type": "string"}}]);
    let plugin = Plugin::adapter("answer 1").describing(endpoints);
    let error = serving(plugin.source()).await.call(Call::new("s.get")).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::InvalidResponse, Outcome::Applied));
}

#[tokio::test]
async fn a_plugin_sees_only_its_own_environment() {
    let plugin = Plugin::adapter("env >seen; answer 1");
    get(&serving(plugin.source().env("TOKEN", TOKEN)).await, 1).await.unwrap();
    let seen = plugin.lines("seen");
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert!(seen.contains(&format!("TOKEN={TOKEN}")), "{seen:?}");
    assert!(!seen.iter().any(|variable| variable.starts_with("CARGO")), "{seen:?}");
}

#[tokio::test]
async fn a_credential_is_masked_however_it_is_echoed() {
    for script in [
        r#"answer "{\"$TOKEN\":\"$TOKEN\"}""#,
        r#"refuse "{\"message\":\"$TOKEN\"}""#,
        r#"echo "logging in with $TOKEN""#,
        r#"echo "cannot log in with $TOKEN" >&2; exit 3"#,
    ] {
        let plugin = Plugin::adapter(script);
        let source = plugin.source().env("TOKEN", TOKEN).setting("token", TOKEN);
        let said = format!("{source:?} {:?}", get(&serving(source.clone()).await, 1).await);
        assert!(said.contains("REDACTED") && !said.contains(TOKEN), "{said}");
    }
}

#[tokio::test]
async fn an_approval_covers_a_plugins_settings_but_not_its_credentials() {
    use sr_ports::Adapter;

    let plugin = Plugin::adapter("answer 1").describing(json!([{"name": "get"}]));
    let tool = Router::builder().build().unwrap().add(plugin.source()).await.unwrap();
    let digests = |stage: &str, token: &str| {
        let source = plugin.source().env("STAGE", stage).env("API_TOKEN", token);
        source.bind(&tool).unwrap().digests()
    };
    assert_eq!(digests("test", "old"), digests("test", "new"));
    assert_ne!(digests("test", "old"), digests("production", "old"));
}
