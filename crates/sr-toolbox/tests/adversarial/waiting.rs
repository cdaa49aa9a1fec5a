//! Calls that wait, and callers that leave.

use std::num::NonZeroU16;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use serde_json::json;
use sr_demo::Reply;
use sr_runtime::{ErrorCode, Principal};
use sr_toolbox::{Toolbox, ToolboxSettings};

use crate::support::*;

/// Waits for something that must happen. The deadline only turns a hang into a failure.
async fn until(holds: impl Fn() -> bool) {
    let waiting = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.unwrap();
}

fn one_at_a_time(settings: &mut ToolboxSettings) {
    (settings.max_calls_per_source, settings.max_queued_calls) = (NonZeroU16::MIN, 3);
}

#[tokio::test]
async fn an_abandoned_write_ends_and_is_reported_if_it_was_sent_and_else_is_not_sent() {
    let rig = Rig::start(|_| ()).await;
    rig.upstream.on("/v1/*", Reply::json(json!([])).delay(Duration::from_secs(1)));
    let (mut settings, reports) = (ToolboxSettings::default(), Arc::new(Mutex::new(Vec::new())));
    one_at_a_time(&mut settings);
    let seen = Arc::clone(&reports);
    let builder = Toolbox::builder(rig.toolbox.router().clone()).settings(settings);
    let toolbox = builder.observer(move |call| seen.lock().unwrap().push(call.error)).build();
    let rig = Rig { toolbox: toolbox.unwrap(), ..rig };

    let writes =
        join_all(["sent", "queued"].map(|text| rig.call("ann", "write", writing("put", text))));
    tokio::select! {
        _ = writes => panic!("the upstream is slow"),
        () = until(|| !rig.sent().is_empty()) => {}
    }
    rig.toolbox.drain().await;
    assert_eq!(*reports.lock().unwrap(), [Some(ErrorCode::Cancelled), None]);
    assert_eq!(rig.sent().len(), 1);

    assert!(rig.call("ann", "read", json!({"route": "api.list"})).now_or_never().is_none());
    assert_eq!(reports.lock().unwrap()[2], Some(ErrorCode::Cancelled));
}

#[tokio::test]
async fn a_caller_who_fills_a_queue_neither_shuts_others_out_nor_goes_before_them() {
    let rig = Rig::start(one_at_a_time).await;
    let callers = ["eve", "eve", "eve", "eve", "eve", "ann"].into_iter().zip(0..);
    let read =
        |(who, n)| rig.call(who, "read", json!({"route": "api.list", "arguments": {"page": n}}));
    let results = join_all(callers.map(read)).await;
    assert!(results.iter().map(code).eq(["ok", "ok", "ok", "ok", "budget_exceeded", "ok"]));
    let order = rig.sent().into_iter().map(|sent| sent.query("page").unwrap());
    assert_eq!(order.collect::<String>(), "01523");
}

#[tokio::test]
async fn large_requests_wait_for_their_own_principals_memory_and_hold_up_nobody_else() {
    let rig = Rig::start(|settings| settings.max_held_bytes = 1 << 20).await;
    rig.upstream.on("/v1/put", Reply::stall());
    let many_values = ",".repeat(10_000);
    let mut held = Box::pin(rig.call("eve", "write", writing("put", &many_values)));
    tokio::select! {
        _ = &mut held => panic!("the upstream stalls"),
        () = until(|| !rig.sent().is_empty()) => {}
    }
    let large = |who| rig.call(who, "search", json!({"query": many_values}));
    assert!(large("eve").now_or_never().is_none());
    assert_eq!(code(&large("ann").await), "ok");
    assert_eq!(code(&rig.call("eve", "read", json!({"route": "api.list"})).await), "ok");

    let eve = Principal::new("eve");
    let first = rig.toolbox.reserve(Some(&eve), 4 << 20).await.unwrap();
    let mut second = pin!(rig.toolbox.reserve(Some(&eve), 100_000));
    assert!((&mut second).now_or_never().is_none());
    drop(first);
    assert!(second.await.is_ok());
}

#[tokio::test]
async fn no_call_is_sent_for_a_caller_whose_replies_pile_up_even_if_it_was_queued_before() {
    let rig = Rig::start(|settings| {
        one_at_a_time(settings);
        settings.max_held_bytes = 1 << 20;
    })
    .await;
    let read = |who| Box::pin(rig.call(who, "read", json!({"route": "api.list"})));
    let (mut running, mut queued) = (read("eve"), read("eve"));
    assert!((&mut running).now_or_never().is_none() && (&mut queued).now_or_never().is_none());

    let mut unread = rig.toolbox.unread_reply(Some(&Principal::new("eve")));
    unread.set_bytes(2 << 20);
    assert_eq!(code(&running.await), "ok");
    tokio::select! {
        _ = &mut queued => panic!("her replies are not read"),
        other = read("ann") => assert_eq!(code(&other), "ok"),
    }
    assert_eq!(rig.sent().len(), 2);
    drop(unread);
    assert_eq!(code(&queued.await), "ok");
}

#[test]
fn searching_and_describing_wait_for_a_thread_while_calls_go_on() {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.max_blocking_threads(1).enable_all().build().unwrap().block_on(async {
        let rig = Rig::start(|_| ()).await;
        let (release, released) = std::sync::mpsc::channel::<()>();
        let _only_thread = tokio::task::spawn_blocking(move || released.recv());
        let lookups = [
            ("search", json!({"query": "list items"})),
            ("describe", json!({"route": "api.list"})),
            ("describe", json!({"route": "api"})),
        ];
        let lookups = lookups.iter().cycle().take(9);
        let mut lookups: Vec<_> =
            lookups.map(|(tool, input)| Box::pin(rig.call("eve", tool, input))).collect();
        assert!(lookups.iter_mut().all(|lookup| lookup.now_or_never().is_none()));
        assert_eq!(code(&rig.call("ann", "read", json!({"route": "api.list"})).await), "ok");
        drop(release);
        assert!(join_all(lookups).await.iter().all(|answer| code(answer) == "ok"));
    });
}

#[tokio::test]
async fn a_large_call_is_parked_with_its_exact_request() {
    let (rig, text) = (Rig::start(|_| ()).await, "x".repeat(100_000));
    rig.assert_refused(&rig.call("ann", "write", writing("pay", &text)).await, "approval_required");
    let parked = rig.toolbox.approvals().list().await.unwrap();
    assert!(json!(parked[0].request).to_string().contains(&text));
}
