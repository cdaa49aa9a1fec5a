use serde_json::json;

use crate::support::{ORIGIN, Site, field, note, order};

async fn assert_unconnected(site: &Site, people: [&str; 2]) {
    for person in people {
        let result = site.call(person, "read", &order("get")).await;
        assert_eq!(result["error"]["code"], "login_required");
    }
    assert!(site.sent().is_empty());
}

#[tokio::test]
async fn a_link_works_only_for_the_person_it_was_made_for() {
    let site = Site::start(json!({"login": true})).await;
    let failure = site.call("analyst", "read", &order("get")).await;
    let link = failure["error"]["connect_url"].as_str().unwrap().strip_prefix(ORIGIN).unwrap();
    assert_eq!(site.browser().get(link).await.status, 401);

    let mut operator = site.sign_in("operator").await;
    let page = operator.get(link).await;
    assert_eq!(page.shows(&["made for someone else"]).status, 403);
    assert_eq!(operator.get(&link.replace("shop", "unknown")).await.text, page.text);
    for path in ["/console/connect/shop", "/console/disconnect/shop"] {
        assert_eq!(operator.submit(&page, path, &[("for", &field(link, "for"))]).await.status, 403);
    }
    assert_unconnected(&site, ["analyst", "operator"]).await;
}

#[tokio::test]
async fn a_consent_counts_only_in_the_session_that_asked_for_it() {
    let site = Site::start(json!({"login": true})).await;
    let (mut analyst, mut intern) = (site.sign_in("analyst").await, site.sign_in("intern").await);
    let back = site.consent(&mut intern, "intern").await;
    site.provider.mock.take_requests();

    // Without a flow, with a flow of their own, and with the other's flow in a shared browser.
    assert_eq!(analyst.get(&back).await.status, 403);
    site.consent(&mut analyst, "analyst").await;
    assert_eq!(analyst.get(&back).await.status, 403);
    analyst
        .cookies
        .extend(intern.cookies.clone().into_iter().filter(|(name, _)| name.ends_with("connect")));
    analyst.get(&back).await.shows(&["started for somebody"]);
    assert!(site.provider.mock.requests_to("/token").is_empty());
    assert_unconnected(&site, ["analyst", "intern"]).await;

    assert_eq!(intern.get(&back).await.status, 303);
    assert_unconnected(&site, ["analyst", ""]).await;
    intern.get("/console/connections").await.shows(&["Connected as intern"]).lacks(&["token-of"]);
}

#[tokio::test]
async fn a_write_without_an_account_troubles_nobody_and_spends_no_approval() {
    for input in [note("alone"), json!({"calls": [order("get"), note("in a batch")]})] {
        let site = Site::start(json!({"login": true})).await;
        let (mut analyst, mut operator) =
            (site.sign_in("analyst").await, site.sign_in("operator").await);
        let assert_gets_link = async || {
            let error = site.call("analyst", "write", &input).await["error"].take();
            assert!(error["code"] == "login_required" && error["outcome"] == "not_sent", "{error}");
            assert!(error["connect_url"].is_string() && site.sent().is_empty(), "{error}");
        };
        assert_gets_link().await;
        assert!(site.replicas[0].0.toolbox().approvals().list().await.unwrap().is_empty());
        operator.get("/console/activity").await.shows(&["Stopped with login_required"]);

        let back = site.consent(&mut analyst, "analyst").await;
        analyst.get(&back).await;
        operator.answer("grant", &[&site.park("analyst", &input).await]).await;
        let page = analyst.get("/console/connections").await;
        analyst.submit(&page, "/console/disconnect/shop", &[("for", page.value("for"))]).await;
        assert_gets_link().await;

        let back = site.consent(&mut analyst, "analyst").await;
        analyst.get(&back).await;
        assert_eq!(site.call("analyst", "write", &input).await["ok"], true);
    }
}
