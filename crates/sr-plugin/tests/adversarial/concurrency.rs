use std::time::Duration;

use futures::future::join_all;
use sr_model::{ErrorCode, Outcome};

use crate::support::*;

/// A plugin that takes `bound` requests at a time. In `script`, `$n` is the call's argument.
fn concurrent(bound: &str, script: &str) -> Plugin {
    Plugin::adapter(&format!("n=${{line##*:}}; n=${{n%%\\}}*}}; {script}")).on(
        "initialize",
        &format!(r#"answer '{{"protocol":1,"max_concurrent_requests":{bound}}}'"#),
    )
}

/// Waits in the background until `file` exists.
fn once(file: &str, script: &str) -> String {
    format!("(until [ -e {file} ]; do sleep 0.02; done; {script}) &")
}

async fn until_received(plugin: &Plugin, calls: usize) {
    while plugin.lines("requests").iter().filter(|line| line.contains("call")).count() < calls {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn replies_in_any_order_reach_their_own_callers() {
    // Each call is answered only after the one that was sent behind it.
    let plugin = concurrent("8", &format!(": >9; {}", once("$((n + 1))", "answer $n; : >$n")));
    let router = serving(plugin.source()).await;
    let outputs = join_all((1..=8).map(|n| get(&router, n))).await;
    let data: Vec<_> = outputs.into_iter().map(|output| output.unwrap().data).collect();
    assert_eq!((data, plugin.starts()), ((1..=8).map(Into::into).collect(), 1));
    assert_eq!(plugin.received("initialize")[0]["max_concurrent_requests"], 64);
}

#[tokio::test]
async fn a_plugin_gets_no_more_at_a_time_than_it_asked_for() {
    for (bound, expected) in [("2", 2), ("0", 1), ("null", 1), (r#""many""#, 1)] {
        let plugin = concurrent(bound, &once("go", "answer $n"));
        let router = serving(plugin.source()).await;
        let watch = async {
            until_received(&plugin, expected).await;
            tokio::time::sleep(Duration::from_millis(100)).await;
            assert_eq!(plugin.received("call").len(), expected, "{bound}");
            std::fs::write(plugin.folder().join("p/go"), "").unwrap();
        };
        let (outputs, ()) = tokio::join!(join_all((1..=4).map(|n| get(&router, n))), watch);
        assert!(outputs.iter().all(Result::is_ok));
    }
}

#[tokio::test]
async fn an_abandoned_call_costs_the_others_nothing_and_its_reply_reaches_nobody() {
    let plugin = concurrent("8", &format!("[ $n = 3 ] && : >go; {}", once("go", "answer $n")));
    let router = serving(plugin.source()).await;
    let abandon_one = async {
        tokio::select! { _ = get(&router, 2) => {}, () = until_received(&plugin, 2) => {} }
        get(&router, 3).await
    };
    let (first, third) = tokio::join!(get(&router, 1), abandon_one);
    assert_eq!([first.unwrap().data, third.unwrap().data], [1, 3]);
    assert_eq!(plugin.starts(), 2);
}

#[tokio::test]
async fn a_crash_fails_every_open_call_and_shows_none_of_them_its_stderr() {
    let plugin = concurrent("8", "echo private >&2; [ -e first ] && exit 3; : >first");
    let router = serving(plugin.source()).await;
    for result in join_all([1, 2].map(|n| get(&router, n))).await {
        let error = result.unwrap_err();
        assert_eq!(
            (error.code(), error.outcome()),
            (ErrorCode::UpstreamUnreachable, Outcome::Unknown)
        );
        assert!(error.upstream().is_none());
    }
    assert_eq!(plugin.received("call").len(), 2);
}
