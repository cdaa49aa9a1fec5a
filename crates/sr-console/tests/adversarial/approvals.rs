use serde_json::json;
use sr_transport::Method;

use crate::support::{ORIGIN, Site, note, order};

const LIST: &str = "/console/approvals";

#[tokio::test]
async fn nobody_approves_a_call_that_is_or_may_be_their_own() {
    let site = Site::start(json!({})).await;
    let mut operator = site.sign_in("operator").await;
    let others = site.park("analyst", &note("theirs")).await;
    for (caller, said) in [("operator", "cannot approve your own"), ("", "might be your own")] {
        let id = site.park(caller, &note("mine")).await;
        operator.get(LIST).await.shows(&[said]).lacks(&[&format!(r#"value="{id}""#)]);
        assert_eq!(operator.answer("grant", &[&others, &id]).await.status, 403);
        site.assert_waits(caller, &note("mine"), &id).await;
    }
    site.assert_waits("analyst", &note("theirs"), &others).await;
}

#[tokio::test]
async fn an_approver_answers_only_their_routes_also_inside_a_batch() {
    let approvers = json!([{"subjects": ["intern"], "routes": ["shop.add*", "batch"]}]);
    let site = Site::start(json!({"console": {"approvers": approvers}})).await;
    let batch = json!({"calls": [note("harmless"), order("delete")]});
    for subject in ["intern", "operator"] {
        let mut browser = site.sign_in(subject).await;
        for input in [&batch, &order("delete")] {
            let id = site.park("analyst", input).await;
            browser.get(LIST).await.lacks(&[&id, "harmless"]);
            assert_eq!(browser.get(&format!("{LIST}/{id}")).await.status, 404);
            assert!(
                browser
                    .answer("grant", &[&id])
                    .await
                    .header("location")
                    .ends_with("granted=0&missed=1")
            );
            site.assert_waits("analyst", input, &id).await;
        }
    }
    let id = site.park("analyst", &note("harmless")).await;
    site.sign_in("intern").await.answer("grant", &[&id]).await;
    assert_eq!(site.call("analyst", "write", &note("harmless")).await["ok"], true);
}

#[tokio::test]
async fn a_form_from_elsewhere_approves_nothing() {
    let site = Site::start(json!({"gateway": {"allowed_origins": ["https://host.example"]}})).await;
    let id = site.park("analyst", &note("hello")).await;
    let grant = [("id", &*id), ("answer", "grant")];
    let mut operator = site.sign_in("operator").await;
    let (own, others) = (operator.get(LIST).await, site.sign_in("analyst").await.get(LIST).await);

    assert_eq!(operator.send(Method::POST, LIST, &grant).await.status, 403);
    assert_eq!(operator.submit(&others, LIST, &grant).await.status, 403);
    operator.get(&format!("{LIST}?id={id}&answer=grant&csrf={}", own.value("csrf"))).await;
    for (name, value) in
        [("origin", "https://host.example"), ("origin", "null"), ("sec-fetch-site", "same-site")]
    {
        operator.headers = vec![(name, value.to_owned())];
        let page = operator.submit(&own, LIST, &grant).await;
        assert!(page.status == 403 && !page.headers.contains_key("access-control-allow-origin"));
    }
    operator.headers =
        vec![("origin", ORIGIN.to_owned()), ("sec-fetch-site", "same-origin".to_owned())];
    let long = "x".repeat(65 << 10);
    assert_eq!(
        operator.submit(&own, LIST, &[grant[0], grant[1], ("comment", &long)]).await.status,
        413
    );
    site.assert_waits("analyst", &note("hello"), &id).await;
    assert!(operator.submit(&own, LIST, &grant).await.header("location").contains("granted=1"));
}

#[tokio::test]
async fn an_answer_cannot_be_turned_around() {
    let site = Site::start(json!({})).await;
    let id = site.park("analyst", &note("hello")).await;
    let mut operator = site.sign_in("operator").await;
    operator.answer("refuse", &[&id]).await;
    assert!(operator.answer("grant", &[&id]).await.header("location").contains("granted=0"));
    assert_eq!(
        site.call("analyst", "write", &note("hello")).await["error"]["code"],
        "approval_denied"
    );
    assert!(site.sent().is_empty());
}
