use serde_json::json;

use crate::support::{Site, note, order};

#[tokio::test]
async fn only_an_auditor_sees_the_activity_of_others() {
    let site = Site::start(json!({})).await;
    let id = site.park("analyst", &note("hello")).await;
    let (mut operator, mut intern) = (site.sign_in("operator").await, site.sign_in("intern").await);
    operator.answer("refuse", &[&id]).await;
    let run = format!(
        "/console/runs/{}",
        operator.get("/console/activity").await.after("/console/runs/")
    );
    for path in
        ["/console/approvals", "/console/activity", "/console/activity?person=analyst", &run]
    {
        intern.get(path).await.lacks(&["addNote", "agreed"]);
    }
    assert_eq!(intern.get(&run).await.status, 404);
    assert_eq!(operator.get(run.get(..16).unwrap()).await.status, 404);
    site.sign_in("analyst").await.get(&run).await.shows(&["shop.addNote"]);
}

#[tokio::test]
async fn a_caller_is_not_shown_what_is_pinned() {
    let site = Site::start(json!({"options": {"pin": {"tenant": "pinned-tenant"}}})).await;
    let id = site.park("analyst", &note("single")).await;
    site.park("analyst", &json!({"calls": [note("in a batch")]})).await;
    site.sign_in("operator").await.get("/console/approvals").await.shows(&["pinned-tenant"]);
    let mut analyst = site.sign_in("analyst").await;
    analyst
        .get("/console/approvals")
        .await
        .shows(&["single", "in a batch"])
        .lacks(&["pinned-tenant"]);
    analyst
        .get(&format!("/console/approvals/{id}"))
        .await
        .shows(&["single"])
        .lacks(&["pinned-tenant"]);
}

#[tokio::test]
async fn a_concealed_source_is_on_no_page() {
    let access = json!([{"allow": "*", "subjects": ["analyst"]}]);
    let site = Site::start(json!({"access": access, "login": true})).await;
    assert_eq!(site.call("intern", "read", &order("get")).await["error"]["code"], "unknown_route");
    let all = site.sign_in("operator").await.get("/console/activity").await;
    let mut intern = site.sign_in("intern").await;
    for path in
        ["sources", "connections", "activity", &format!("runs/{}", all.after("/console/runs/"))]
    {
        intern.get(&format!("/console/{path}")).await.lacks(&["shop"]);
    }
    site.sign_in("analyst").await.get("/console/connections").await.shows(&["shop"]);
}

#[tokio::test]
async fn the_pages_of_activity_do_not_count_calls_of_a_concealed_route() {
    let access = json!([{"allow": "shop.getOrder", "subjects": ["intern"]}]);
    let site = Site::start(json!({"access": access})).await;
    for _ in 0..52 {
        assert_eq!(site.call("intern", "read", &order("get")).await["ok"], true);
        for _ in 0..4 {
            let refusal = site.call("intern", "write", &order("delete")).await;
            assert_eq!(refusal["error"]["code"], "unknown_route");
        }
    }
    let mut intern = site.sign_in("intern").await;
    let concealed = intern.get("/console/activity?route=shop.deleteOrder").await;
    let absent = intern.get("/console/activity?route=shop.neverExisted").await;
    assert_eq!(concealed.words(), absent.words());

    let first = intern.get("/console/activity?route=shop.*").await;
    let older = first.after(r#"<p class="pages"><a href=""#).replace("&amp;", "&");
    let second = intern.get(&older).await;
    second.lacks(&["Older"]);
    assert_eq!([first, second].map(|page| page.text.matches("/console/runs/").count()), [50, 2]);
}
