use serde_json::json;
use sr_console::{Backend, Console};
use sr_demo::Reply;

use crate::support::{ORIGIN, Site, field, note};

#[tokio::test]
async fn a_person_signs_in_and_comes_back_to_the_page_that_they_wanted() {
    let site = Site::start(json!({})).await;
    let mut browser = site.browser();
    let door = browser.get("/console/activity?verdict=ask").await;
    assert_eq!(door.status, 401);
    let start = browser.get(door.after(r#"id="sign-in" href=""#)).await;
    let url = start.header("location");
    assert_eq!(field(url, "redirect_uri"), format!("{ORIGIN}/console/signed-in"));
    assert_eq!(field(url, "scope"), "openid profile email");

    let claims = json!({"sub": "u-17", "preferred_username": "analyst"});
    let end = browser.get(&site.provider.consent(url, &claims)).await;
    assert_eq!(end.header("location"), "/console/activity?verdict=ask");
    let cookie = end.header("set-cookie");
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("/; Secure; HttpOnly; SameSite=Lax"));
    for section in ["approvals", "connections", "activity", "sources"] {
        browser.get(&format!("/console/{section}")).await.shows(&["analyst", "Sign out"]);
    }
}

#[tokio::test]
async fn roles_come_from_the_userinfo_endpoint_or_an_api_key_too() {
    let key = json!({"key": "a key", "subject": "lead", "roles": ["operators"]});
    let site = Site::start(json!({"gateway": {"auth": {"api_keys": [key]}}})).await;
    site.provider.mock.on("/me", Reply::json(json!({"sub": "deputy", "roles": ["operators"]})));
    site.park("analyst", &note("hello")).await;
    for (subject, sees) in [("deputy", true), ("lead", true), ("intern", false)] {
        let mut browser = site.sign_in_with(json!({"sub": subject})).await;
        assert_eq!(
            browser.get("/console/approvals").await.text.contains("hello"),
            sees,
            "{subject}"
        );
    }
}

#[tokio::test]
async fn somebody_in_hundreds_of_groups_can_still_approve() {
    let site = Site::start(json!({})).await;
    let roles: Vec<_> =
        (0..400).map(|n| format!("group-{n}")).chain(["operators".into()]).collect();
    let mut browser = site.sign_in_with(json!({"sub": "operator", "roles": roles})).await;
    assert!(browser.cookies.values().all(|value| value.len() < 4000));
    browser.answer("grant", &[&site.park("analyst", &note("hello")).await]).await;
    assert_eq!(site.call("analyst", "write", &note("hello")).await["ok"], true);
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_by_name() {
    let site = Site::start(json!({})).await;
    let jwt = json!({"issuer": "https://other.example", "audience": "mcp"});
    let cases = [
        (json!({"gateway": {"public_url": null}}), "needs `gateway.public_url`"),
        (json!({"gateway": {"public_url": "http://tools.example/mcp"}}), "must be HTTPS"),
        (json!({"gateway": {"auth": {"jwt": jwt}}}), "could mean two people"),
        (json!({"console": {"secret": "short"}}), "`console.secret`"),
        (json!({"console": {"sign_in": {"client_id": "console"}}}), "needs an `issuer`"),
        (json!({"console": {"approvers": [{"routes": "shop.*"}]}}), "`roles` or `subjects`"),
    ];
    for (setup, said) in cases {
        let (console, gateway) = site.settings(&setup);
        let error = Console::for_team(&console, &gateway, Backend::default()).unwrap_err();
        assert!(error.message().contains(said), "{error}");
    }
}
