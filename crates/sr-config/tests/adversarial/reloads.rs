use std::time::Duration;

use schemarouter::{Call, ErrorCode, Router};
use serde_json::{Value, json};
use sr_config::Supervisor;
use sr_demo::{Mock, Reply};
use sr_ports::stores::RecordQuery;

use crate::site::{Site, document, open};

async fn start(site: &Site, settings: &Value) -> Supervisor {
    let config = site.config(settings);
    let router = config.router().unwrap().build().unwrap();
    let mut supervisor = Supervisor::start(config, router).unwrap();
    supervisor.ready().await.unwrap();
    supervisor
}

async fn reload(supervisor: &mut Supervisor, site: &Site, settings: &Value) -> Router {
    supervisor.reload(site.config(settings), |it| it.router()?.build()).await.unwrap();
    supervisor.gateway().router()
}

async fn maintain_until(supervisor: &mut Supervisor, holds: impl Fn(&Router) -> bool) {
    let router = supervisor.gateway().router();
    let wait = async {
        while !holds(&router) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::select! {
        waited = tokio::time::timeout(Duration::from_secs(120), wait) => waited.unwrap(),
        never = supervisor.maintain() => match never {},
    }
}

fn hung_source(server: &Mock) -> Value {
    json!({"url": server.url("/doc.json"), "timeout_seconds": 3600})
}

#[tokio::test]
async fn hung_sources_hold_up_neither_the_start_nor_a_new_rule() {
    let (site, hung) = (Site::serving(document(&["me"], &[], &[])), Mock::start().unwrap());
    hung.on("/doc.json", Reply::stall());
    let mut settings = json!({"sources": {}});
    (0..40).for_each(|number| settings["sources"][format!("h{number}")] = hung_source(&hung));
    settings["sources"]["s"] = site.source(json!({}))["sources"]["s"].take();
    let mut supervisor = start(&site, &settings).await;
    supervisor.gateway().router().call(Call::new("s.me")).await.unwrap();

    settings["policy"] = json!([{"deny": "s.me"}]);
    let router = reload(&mut supervisor, &site, &settings).await;
    assert_eq!(site.server.requests_to("/doc.json").len(), 1, "an unchanged source is kept");
    site.assert_refused(&router, "s.me", ErrorCode::PolicyDenied).await;
}

#[tokio::test]
async fn new_settings_hold_at_once_while_the_document_hangs() {
    let site = Site::serving(document(&["me", "other"], &[], &[]));
    let mut supervisor = start(&site, &site.source(json!({}))).await;
    site.publish(Reply::stall());
    let settings =
        json!({"exclude": ["other"], "auth": {"bearer": "new"}, "timeout_seconds": 3600});
    let router = reload(&mut supervisor, &site, &site.source(settings)).await;
    site.assert_refused(&router, "s.other", ErrorCode::UnknownRoute).await;
    router.call(Call::new("s.me")).await.unwrap();
    assert_eq!(site.server.requests_to("/api/me")[0].header("authorization"), Some("Bearer new"));
}

#[tokio::test]
async fn no_number_of_reloads_during_an_outage_accepts_a_change() {
    let site = Site::serving(document(&["me"], &[], &[]));
    let settings = |timeout: u64| site.source(json!({"watch": {}, "timeout_seconds": timeout}));
    let mut supervisor = start(&site, &settings(30)).await;
    site.publish(Reply::status(503));
    for timeout in [30, 31, 32, 32] {
        reload(&mut supervisor, &site, &settings(timeout)).await;
    }
    site.publish(Reply::json(document(&["me"], &["wipe"], &[])));
    maintain_until(&mut supervisor, |router| !router.drift().is_empty()).await;
    site.assert_refused(&supervisor.gateway().router(), "s.wipe", ErrorCode::UnknownRoute).await;
}

#[tokio::test]
async fn an_applied_change_reaches_replicas_and_survives_a_restart() {
    let site = Site::serving(document(&["me"], &[], &[]));
    let settings = site.source(json!({}));
    site.sync(&settings).await;
    let (mut first, mut replica) = (start(&site, &settings).await, start(&site, &settings).await);

    site.publish(Reply::json(document(&["me"], &[], &["verbose"])));
    first.gateway().router().refresh("s").await.unwrap();
    let applied = first.gateway().router().tool("s").unwrap();
    maintain_until(&mut first, |_| site.lock().contract("s").unwrap().same_contract(&applied))
        .await;

    site.publish(Reply::json(document(&["me"], &["wipe"], &["verbose"])));
    let has_applied = |router: &Router| router.tool("s").unwrap().same_contract(&applied);
    maintain_until(&mut replica, has_applied).await;
    assert!(has_applied(&open(&site.config(&settings)).await));
}

#[tokio::test]
async fn adding_a_console_takes_the_shared_login_from_callers_at_once() {
    let site = Site::serving(document(&["me"], &[], &[]));
    let login = json!({"issuer": site.server.url(""), "client_id": "app"});
    let mut settings = site.source(json!({"auth": {"login": login.clone()}}));
    let mut supervisor = start(&site, &settings).await;
    settings["gateway"] = json!({"public_url": "https://tools.example/mcp"});
    settings["console"] = json!({"secret": "s".repeat(32), "sign_in": login});

    let run = reload(&mut supervisor, &site, &settings).await.run();
    let run = run.principal(schemarouter::Principal::new("analyst")).start();
    let error = run.call(Call::new("s.me")).await.unwrap_err();
    assert!(error.code() == ErrorCode::LoginRequired && error.detail("connect_url").is_some());
    assert!(site.server.requests_to("/api/*").is_empty());
}

#[tokio::test]
async fn a_reload_neither_ends_the_audit_nor_frees_its_file() {
    let site = Site::serving(document(&["me"], &[], &[]));
    let mut settings = site.source(json!({}));
    settings["store"] = json!({"path": "audit.db"});
    let mut supervisor = start(&site, &settings).await;

    let mut settings = site.source(json!({}));
    settings["local_files"] = json!({"read": ["."]});
    let mut handed = None;
    let build = |config: &sr_config::Config| {
        handed = Some((config.records()?, config.gateway.local_files.clone()));
        config.router()?.build()
    };
    supervisor.reload(site.config(&settings), build).await.unwrap();
    supervisor.gateway().router().call(Call::new("s.me")).await.unwrap();

    let (records, files) = handed.unwrap();
    records.flush().await.unwrap();
    let page = records.record_store().unwrap().audit(&RecordQuery::latest(9)).await.unwrap();
    assert_eq!(page.items.len(), 1);
    let read = |name| files.read(site.path(name).to_str().unwrap()).map(drop).map_err(|e| e.code());
    std::fs::write(site.path("note.txt"), "text").unwrap();
    assert_eq!((read("note.txt"), read("audit.db")), (Ok(()), Err(ErrorCode::PolicyDenied)));
}

#[tokio::test]
async fn a_reload_cannot_promise_a_strict_audit_that_only_a_restart_gives() {
    let site = Site::serving(document(&["me"], &[], &[]));
    let mut settings = site.source(json!({}));
    let mut supervisor = start(&site, &settings).await;
    settings["store"] = json!({"path": "audit.db"});
    settings["audit"] = "strict".into();
    let reloaded = supervisor.reload(site.config(&settings), |it| it.router()?.build()).await;
    assert_eq!(reloaded.unwrap_err().code(), ErrorCode::InvalidConfig);
    assert!(!site.path("schemarouter.db").exists());
}
