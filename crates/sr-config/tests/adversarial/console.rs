//! What a `console` section changes beside itself.

use schemarouter::{Call, ErrorCode, Principal};
use serde_json::{Value, json};
use sr_config::{Config, ConfigFile};

const SECRET: &str = "a secret of more than thirty-two characters";

fn file(mut settings: Value, approvers: Value) -> ConfigFile {
    let sign_in =
        json!({"issuer": "https://login.example", "client_id": "console", "client_secret": SECRET});
    settings["console"] = json!({"secret": SECRET, "sign_in": sign_in, "approvers": approvers});
    settings["gateway"]["public_url"] = "https://tools.example/mcp".into();
    ConfigFile::parse("schemarouter.yaml".as_ref(), settings.to_string().as_bytes()).unwrap()
}

fn config(settings: Value, approvers: Value) -> Config {
    file(settings, approvers).resolve(|_| None).unwrap()
}

#[test]
fn with_named_approvers_a_host_approves_only_if_the_file_says_so() {
    let named = json!([{"roles": ["operators"]}]);
    assert!(!config(json!({}), named.clone()).gateway.elicitation);
    assert!(config(json!({"gateway": {"elicitation": true}}), named).gateway.elicitation);
    assert!(config(json!({}), json!([])).gateway.elicitation);
}

#[test]
fn a_console_and_a_webhook_need_trust_and_show_no_secret() {
    let webhook =
        json!({"webhook": {"url": "https://chat.example/hooks/private", "secret": SECRET}});
    let privileges = file(webhook.clone(), json!([])).privileges().join("\n");
    assert!(privileges.contains("`console`") && privileges.contains("`webhook`"), "{privileges}");
    let shown = format!("{:?}", config(webhook, json!([])));
    assert!(!shown.contains(SECRET) && !shown.contains("private"));
}

#[tokio::test]
async fn each_caller_needs_their_own_login_unless_it_is_shared() {
    let shop = sr_demo::shop().unwrap();
    for is_shared in [false, true] {
        let login = json!({"issuer": shop.url(""), "client_id": "app", "shared": is_shared});
        let source = json!({"url": shop.url("/openapi.json"), "auth": {"login": login}});
        let config = config(json!({"sources": {"shop": source}}), json!([]));
        let router = config.router().unwrap().build().unwrap();
        config.import(&router, |_| true, |_| {}).await;
        let run = router.run().principal(Principal::new("analyst")).start();
        let error = run.call(Call::new("shop.getOrder").arg("id", 7)).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::LoginRequired);
        assert_eq!(error.detail("connect_url").is_none(), is_shared);
    }
    assert!(shop.requests_to("/v1/*").is_empty());
}
