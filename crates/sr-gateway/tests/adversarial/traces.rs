//! What of a caller's trace context reaches a source.

use serde_json::{Value, json};

use crate::support::*;

const IN_HEADER: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
const IN_META: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00";

async fn forwarding() -> Rig {
    Rig::start(json!({"options": {"forward_traceparent": true}})).await
}

/// The headers of the trace context with which a read reaches the upstream.
async fn forwarded(rig: &Rig, host: &Host, meta: Value) -> Vec<String> {
    let result = host.call_with("read", get_order(), json!({"_meta": meta})).await;
    assert_eq!(result["isError"], false, "{result}");
    let request = rig.sent().pop().unwrap();
    let all = ["traceparent", "tracestate", "baggage"].map(|name| request.headers.get_all(name));
    all.iter().flatten().map(|value| value.to_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_source_that_did_not_opt_in_learns_nothing() {
    let rig = Rig::start(json!({})).await;
    let host = rig.host().header("traceparent", IN_HEADER);
    assert_eq!(forwarded(&rig, &host, json!({"traceparent": IN_META})).await, [""; 0]);
}

#[tokio::test]
async fn the_parent_alone_is_forwarded_and_meta_wins() {
    let rig = forwarding().await;
    for revision in [STATELESS, EARLIER] {
        let host = rig.host().speaking(revision).await.header("traceparent", IN_HEADER);
        let host = host.header("tracestate", "a=canary").header("baggage", "b=canary");
        let meta = json!({"traceparent": IN_META, "tracestate": "a=canary", "baggage": "b=canary"});
        assert_eq!(forwarded(&rig, &host, json!({})).await, [IN_HEADER]);
        assert_eq!(forwarded(&rig, &host, meta).await, [IN_META]);
    }
}

#[tokio::test]
async fn a_call_that_takes_the_longer_way_keeps_its_trace() {
    let rig = forwarding().await;
    let accept = "application/json; q=1, text/event-stream";
    let host = rig.host().header("accept", accept).header("traceparent", IN_HEADER);
    assert_eq!(forwarded(&rig, &host, json!({})).await, [IN_HEADER]);

    let mut pipe = Pipe::open(&rig.gateway, EARLIER).await;
    let meta = json!({"traceparent": IN_META});
    pipe.request("tools/call", json!({"name": "read", "arguments": get_order(), "_meta": meta}))
        .await;
    pipe.message().await;
    assert_eq!(rig.sent().pop().unwrap().header("traceparent"), Some(IN_META));
}

#[tokio::test]
async fn no_text_of_the_callers_travels_on() {
    let rig = forwarding().await;
    let injected = format!("{IN_META}\r\nAuthorization: canary");
    for malformed in [json!(injected), json!(IN_META.to_uppercase()), json!(7), json!([IN_META])] {
        assert_eq!(forwarded(&rig, &rig.host(), json!({"traceparent": malformed})).await, [""; 0]);
    }
    let twice = rig.host().header("traceparent", IN_HEADER).another_header("traceparent", IN_META);
    assert_eq!(forwarded(&rig, &twice, json!({})).await, [""; 0]);

    let later = format!("{}-canary", IN_HEADER.replacen("00", "01", 1));
    assert_eq!(
        forwarded(&rig, &rig.host().header("traceparent", &later), json!({})).await,
        [IN_HEADER]
    );
}
