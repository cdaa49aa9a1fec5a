use serde_json::json;
use sr_demo::Reply;

use crate::support::{Site, document, note, order};

#[tokio::test]
async fn activity_is_filtered_and_leads_to_a_timeline() {
    let site = Site::start(json!({})).await;
    site.sign_in_with(json!({"sub": "u-17", "email": "intern@tools.example"})).await;
    site.call("u-17", "read", &order("get")).await;
    site.park("analyst", &note("private words")).await;
    let mut operator = site.sign_in("operator").await;
    let cases = [
        ("", 2),
        ("person=analyst", 1),
        ("person=intern@tools.example&route=shop.getOrder", 1),
        ("person=u-17&verdict=ask", 0),
        ("route=+shop.*+&verdict=ask", 1),
        ("since=2020-01-01T00:00", 2),
        ("until=2020-01-01", 0),
    ];
    for (query, rows) in cases {
        let page = operator.get(&format!("/console/activity?{query}")).await;
        assert_eq!(
            page.lacks(&["private words"]).text.matches("/console/runs/").count(),
            rows,
            "{query}"
        );
    }
    for query in ["since=yesterday", "verdict=maybe", "before=x"] {
        assert_eq!(operator.get(&format!("/console/activity?{query}")).await.status, 400);
    }
    let page = operator.get("/console/activity?verdict=allow").await;
    let run = operator.get(&format!("/console/runs/{}", page.after("/console/runs/"))).await;
    run.shows(&["intern@tools.example", "attempt 1: ok, status 200"]);
}

#[tokio::test]
async fn older_activity_keeps_its_filters() {
    let site = Site::start(json!({})).await;
    site.park("analyst", &note("first")).await;
    for _ in 0..51 {
        site.call("analyst", "read", &order("get")).await;
    }
    let mut analyst = site.sign_in("analyst").await;
    let page = analyst.get("/console/activity?verdict=allow").await;
    let older = page.after(r#"<p class="pages"><a href=""#).replace("&amp;", "&");
    assert_eq!(analyst.get(&older).await.text.matches("/console/runs/").count(), 1);
}

#[tokio::test]
async fn an_auditor_reads_what_has_changed_in_a_source() {
    let site = Site::start(json!({})).await;
    let mut operator = site.sign_in("operator").await;
    operator.get("/console/sources").await.shows(&["shophealthy", "3 routes"]);
    let mut changed = document();
    changed["paths"]["/notes"] = json!({"delete": {"operationId": "dropNotes"}});
    site.api.on("/openapi.json", Reply::json(changed));
    for (gateway, _) in &site.replicas {
        gateway.router().refresh("shop").await.unwrap();
    }
    let accept =
        format!("schemarouter accept shop {}", site.replicas[0].0.router().drift()[0].candidate);
    operator.get("/console/sources").await.shows(&[
        "shopchanged",
        "security",
        "dropNotes",
        "removed",
        &accept,
    ]);
    let mut analyst = site.sign_in("analyst").await;
    analyst.get("/console/sources").await.shows(&["shopchanged"]).lacks(&["dropNotes"]);
}
