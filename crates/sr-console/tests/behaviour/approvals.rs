use serde_json::json;

use crate::support::{Site, note, order};

const LIST: &str = "/console/approvals";

#[tokio::test]
async fn a_granted_call_runs_once_and_the_console_names_both_people() {
    let site = Site::start(json!({})).await;
    let mut operator = site.sign_in("operator").await;
    operator.get(LIST).await.shows(&["Nothing is waiting"]);
    let id = site.park("analyst", &note("ring twice")).await;
    let request = format!("POST {}", site.api.url("/v1/notes"));
    let shown = ["For analyst", "it changes an order", &request, r#""text": "ring twice""#];
    operator.get(LIST).await.shows(&shown);

    let done = operator.answer("grant", &[&id]).await;
    let page = operator.get(done.header("location")).await;
    page.shows(&["Granted 1 call.", "analystgranted by operatoras <b>agreed"])
        .lacks(&["ring twice"]);
    assert_eq!(site.call("analyst", "write", &note("ring twice")).await["ok"], true);
    assert_ne!(site.park("analyst", &note("ring twice")).await, id);
    assert_eq!(site.sent().len(), 1);
    operator.get("/console/activity").await.shows(&["Granted by operator: as <b>agreed"]);
}

#[tokio::test]
async fn several_calls_are_answered_at_once_and_one_that_has_gone_is_skipped() {
    let site = Site::start(json!({})).await;
    let batch = json!({"calls": [note("first"), order("delete")]});
    let ids = [site.park("analyst", &batch).await, site.park("intern", &note("other")).await];
    let mut operator = site.sign_in("operator").await;
    operator.get(LIST).await.shows(&["Batch of 2 calls", "first", "destructive", "/v1/orders/7"]);

    let done = operator.answer("refuse", &[&ids[0], &ids[1], "0123456789ab"]).await;
    operator.get(done.header("location")).await.shows(&["Refused 2 calls. Skipped 1 call"]);
    assert_eq!(site.call("analyst", "write", &batch).await["error"]["code"], "approval_denied");
    assert!(site.sent().is_empty());
}

#[tokio::test]
async fn the_list_is_sent_again_only_when_it_has_changed() {
    let site = Site::start(json!({})).await;
    let mut operator = site.sign_in("operator").await;
    let again = format!("{LIST}?known={}", operator.get(LIST).await.after(r#"data-version=""#));
    assert_eq!(operator.get(&again).await.status, 204);
    site.park("analyst", &note("new")).await;
    operator.get(&again).await.shows(&["new"]);
}

#[tokio::test]
async fn a_long_list_has_pages_and_a_long_call_a_page_of_its_own() {
    let site = Site::start(json!({})).await;
    let id = site.park("analyst", &note(&format!("{}the end", "long ".repeat(5000)))).await;
    for number in 1..=50 {
        site.park("analyst", &note(&format!("note {number}."))).await;
    }
    let mut operator = site.sign_in("operator").await;
    let first = operator.get(LIST).await;
    first
        .shows(&["too long", "note 49.", "1 later call"])
        .lacks(&["note 50.", &format!(r#"value="{id}""#)]);
    operator.get(&format!("{LIST}?from=50")).await.shows(&["note 50."]);
    operator.get(&format!("{LIST}/{id}")).await.shows(&["the end", "Grant"]);
}

#[tokio::test]
async fn the_settings_can_let_an_approver_approve_their_own_call() {
    let site = Site::start(json!({"console": {"approve_own": true}})).await;
    let id = site.park("operator", &note("mine")).await;
    site.sign_in("operator").await.answer("grant", &[&id]).await;
    assert_eq!(site.call("operator", "write", &note("mine")).await["ok"], true);
}
