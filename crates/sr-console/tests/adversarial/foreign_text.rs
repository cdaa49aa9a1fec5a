use serde_json::json;

use crate::support::{Site, note};

const HOSTILE: &str = "\"'></pre><img src=x><script>alert(1)</script>";

#[tokio::test]
async fn markup_in_names_arguments_comments_and_addresses_stays_text() {
    let site = Site::start(json!({})).await;
    let id = site.park(HOSTILE, &note(HOSTILE)).await;
    site.park(HOSTILE, &json!({"calls": [note(HOSTILE)]})).await;
    let claims = json!({"sub": "operator", "roles": ["operators"], "preferred_username": HOSTILE});
    let mut operator = site.sign_in_with(claims).await;
    let page = operator.get("/console/approvals").await;
    operator
        .submit(
            &page,
            "/console/approvals",
            &[("id", &id), ("answer", "grant"), ("comment", HOSTILE)],
        )
        .await;
    site.call(HOSTILE, "write", &note(HOSTILE)).await;

    let encoded: String = form_urlencoded::byte_serialize(HOSTILE.as_bytes()).collect();
    let query: String =
        ["person", "route", "done", "granted"].map(|it| format!("{it}={encoded}&")).concat();
    for path in ["approvals", "activity", "connections", "sources", "connect/shop", "nowhere"] {
        for query in ["", &query] {
            let page = operator.get(&format!("/console/{path}?{query}")).await;
            page.shows(&[HOSTILE]).lacks(&["<img", "<script>", "style="]);
            let policy = page.header("content-security-policy");
            assert!(
                policy.starts_with("default-src 'none'")
                    && policy.contains("frame-ancestors 'none'")
            );
            assert!(!policy.contains("unsafe") && page.header("cache-control") == "no-store");
        }
    }
}

#[tokio::test]
async fn nothing_in_a_request_is_invisible_or_reorders_it() {
    let site = Site::start(json!({})).await;
    let hidden = [
        '\u{202e}',
        '\u{2066}',
        '\u{200b}',
        '\u{7f}',
        '\u{85}',
        '\u{a0}',
        '\u{3164}',
        '\u{fe0f}',
        '\u{e0041}',
    ];
    let text: String = hidden.iter().map(|c| format!("a{c}")).collect();
    site.park("analyst\u{202e}", &note(&format!("{text} 한글 \\u{{41}}"))).await;
    let page = site.sign_in("operator").await.get("/console/approvals").await;
    for c in hidden {
        assert!(
            !page.text.contains(c)
                && page.text.contains(&format!("a<mark>{}</mark>", c.escape_unicode())),
            "{c:?}"
        );
    }
    page.shows(&["한글"]).lacks(&["<mark>\\u{41}"]);
}
