//! What a collector receives from events that are full of private data, and from foreign traces.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod delivery;
mod support;
mod variables;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::ErrorCode;
use sr_otel::{Exporter, OtelSettings};
use sr_ports::TraceParent;
use sr_ports::events::{Event, EventSink};

fn export_a_failed_call(collector: &Mock) -> Exporter {
    let mut settings = OtelSettings::new(collector.url("/").parse().unwrap());
    settings.headers.insert("Authorization", "Bearer collector-token");
    let exporter = Exporter::start(&settings).unwrap();
    let kinds = [
        json!({"kind": "run_started", "principal": "canary"}),
        json!({"kind": "decision", "verdict": "allow", "basis": "rule", "rule": 1, "reason": "canary", "audit_failed": false}),
        json!({"kind": "attempt", "attempt": 1, "status": 503, "error": "upstream_error", "duration_ms": 2.0}),
        json!({"kind": "error", "code": "upstream_error", "outcome": "unknown", "duration_ms": 3.0}),
        json!({"kind": "run_finished", "duration_ms": 4.0}),
    ];
    for (number, kind) in (1..).zip(kinds) {
        let run = "4bf92f3577b34da6a3ce929d0e0e4736";
        let mut event = Event::new(run, number, serde_json::from_value(kind).unwrap());
        event.call = Some(1);
        event.route = Some("shop.pay".to_owned());
        event.metadata.insert("canary".to_owned(), "canary".to_owned());
        event.payload = Some(json!({"message": "canary"}));
        exporter.emit(&event);
    }
    exporter
}

#[tokio::test]
async fn a_collector_gets_the_tree_of_spans_and_no_data() {
    let collector = Mock::serving(|_| Reply::status(200)).unwrap();
    export_a_failed_call(&collector).flush().await.unwrap();

    let request = collector.requests_to("POST /v1/traces").remove(0);
    assert_eq!(request.header("authorization"), Some("Bearer collector-token"));
    assert!(!String::from_utf8_lossy(&request.body).contains("canary"));
    let export = ExportTraceServiceRequest::decode(&request.body[..]).unwrap();
    let [decision, attempt, call, run] = &export.resource_spans[0].scope_spans[0].spans[..] else {
        panic!("{export:?}");
    };
    assert_eq!(
        [&decision.name, &attempt.name, &call.name, &run.name],
        ["decision", "attempt", "shop.pay", "run"]
    );
    assert_eq!([&decision.parent_span_id, &attempt.parent_span_id], [&call.span_id; 2]);
    assert_eq!((&call.parent_span_id, run.parent_span_id.len()), (&run.span_id, 0));
    assert_eq!(attempt.end_time_unix_nano - attempt.start_time_unix_nano, 2_000_000);
    assert!(
        attempt.attributes.iter().any(|attribute| attribute.key == "http.response.status_code")
    );
    assert_eq!(call.status.as_ref().unwrap().message, "");
}

#[tokio::test]
async fn a_redirect_is_reported_and_not_followed() {
    let elsewhere = Mock::start().unwrap();
    let collector = Mock::start().unwrap();
    collector.on("*", Reply::redirect(elsewhere.url("/")));
    let error = export_a_failed_call(&collector).flush().await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UpstreamError);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn runs_that_join_one_callers_span_keep_ids_of_their_own() {
    let collector = support::collector();
    let exporter = Exporter::start(&support::settings(&collector)).unwrap();
    for run in [100, 200] {
        let mut event = support::finished(run);
        event.trace_parent = TraceParent::new(7, 9, true);
        exporter.emit(&event);
    }
    exporter.flush().await.unwrap();
    let spans = support::spans(&collector);
    assert_ne!(spans[0].span_id, spans[1].span_id);
    for span in spans {
        assert_eq!(span.trace_id, 7_u128.to_be_bytes());
        assert_eq!(span.parent_span_id, 9_u64.to_be_bytes());
    }
}
