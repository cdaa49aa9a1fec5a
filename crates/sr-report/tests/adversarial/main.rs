//! A page about a hostile source.

use serde_json::json;
use sr_report::Report;
use sr_runtime::{Effect, Event, EventKind, Functions, Principal, Router};

const HOSTILE: &str = "\"'></td><script>alert(1)</script><img src=x onerror=alert(1)>";

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

#[tokio::test]
async fn foreign_text_stays_text_and_payloads_stay_out() {
    let router = Router::builder().build().unwrap();
    let nothing = |Nothing {}| async { Ok::<_, String>(()) };
    router
        .add(Functions::new("tool").function("wipe", Effect::Destructive, HOSTILE, nothing))
        .await
        .unwrap();
    let mut event = Event::new(HOSTILE, 1, EventKind::Plan { routes: vec![HOSTILE.to_owned()] });
    event.route = Some(HOSTILE.to_owned());
    event.payload = Some(json!("private argument"));

    let page =
        Report::new(&router).principal(Principal::new(HOSTILE)).run(vec![event]).to_html().unwrap();

    assert_eq!((page.matches("<script").count(), page.matches("<img").count()), (1, 0));
    assert_eq!(page.matches("&lt;script&gt;alert(1)").count(), 5);
    assert!(page.contains("badge destructive") && page.contains("badge deny"));
    assert!(!page.contains("private argument"));
}
