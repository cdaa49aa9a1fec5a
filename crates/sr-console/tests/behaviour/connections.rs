use serde_json::{Value, json};

use crate::support::{ORIGIN, Site, order, with};

#[tokio::test]
async fn each_person_is_seen_upstream_as_themselves_until_they_disconnect() {
    let site = Site::start(json!({"login": true})).await;
    for person in ["analyst", "intern"] {
        let error = site.call(person, "read", &order("get")).await["error"].take();
        assert_eq!(
            (&error["code"], &error["outcome"]),
            (&json!("login_required"), &json!("not_sent"))
        );
        let link = error["connect_url"].as_str().unwrap();
        assert!(error["help"].as_str().unwrap().contains(link));

        let mut browser = site.sign_in(person).await;
        browser.get(link.strip_prefix(ORIGIN).unwrap()).await.shows(&["shop", "not connected"]);
        let back = site.consent(&mut browser, &format!("{person}-at-shop")).await;
        let done = browser.get(&back).await;
        browser
            .get(done.header("location"))
            .await
            .shows(&[&format!("Connected as {person}-at-shop")]);
    }
    for person in ["analyst", "intern"] {
        assert_eq!(site.call(person, "read", &order("get")).await["ok"], true);
        let bearer = format!("Bearer token-of-{person}-at-shop");
        assert_eq!(site.sent().pop().unwrap().header("authorization"), Some(&*bearer));
    }

    let mut analyst = site.sign_in("analyst").await;
    let page = analyst.get("/console/connections").await;
    analyst.submit(&page, "/console/disconnect/shop", &[("for", page.value("for"))]).await;
    assert!(site.provider.mock.requests_to("/revoke")[0].text().contains("token-of-analyst"));
    assert_eq!(
        site.call("analyst", "read", &order("get")).await["error"]["code"],
        "login_required"
    );
    assert_eq!(site.call("intern", "read", &order("get")).await["ok"], true);
}

#[tokio::test]
async fn a_host_that_opens_urls_is_given_the_link_and_its_call_waits_for_the_person() {
    let site = Site::start(json!({"login": true})).await;
    let read = json!({"name": "read", "arguments": order("get")});
    let link =
        site.mcp("analyst", json!({}), &read).await["structuredContent"]["error"]["connect_url"]
            .take();
    let opens_urls = json!({"elicitation": {"url": {}}});
    let asked = site.mcp("analyst", opens_urls.clone(), &read).await;
    let request = &asked["inputRequests"]["connect"]["params"];
    assert!(link.is_string() && request["mode"] == "url" && request["url"] == link, "{asked}");

    let answered = async |action: &str| -> Value {
        let responses = json!({"inputResponses": {"connect": {"action": action}}});
        site.mcp("analyst", opens_urls.clone(), &with(read.clone(), &responses)).await["structuredContent"].take()
    };
    assert_eq!(answered("decline").await["error"]["code"], "login_required");
    let connect = async {
        let mut browser = site.sign_in("analyst").await;
        let back = site.consent(&mut browser, "analyst").await;
        browser.get(&back).await
    };
    assert_eq!(tokio::join!(answered("accept"), connect).0["ok"], true);
    assert_eq!(site.sent().len(), 1);
}

#[tokio::test]
async fn one_persons_console_makes_the_login_that_the_command_would() {
    let site = Site::start(json!({"login": true, "local": true})).await;
    let mut browser = site.browser();
    browser.get(&site.link).await;
    let back = site.consent(&mut browser, "analyst").await;
    assert!(back.starts_with("/callback?"));
    let onward = browser.get(&back).await;
    browser.get(onward.header("location")).await;
    assert_eq!(site.call("", "read", &order("get")).await["ok"], true);
}
