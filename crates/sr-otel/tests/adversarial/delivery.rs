//! Collectors that fail, throttle, stall or take only a part.

use std::time::{Duration, Instant};

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceResponse,
};
use prost::Message;
use sr_demo::{Mock, Reply};
use sr_model::ErrorCode;
use sr_otel::Exporter;
use sr_ports::events::EventSink;

use crate::support::*;

const AT_ONCE: (&str, &str) = ("OTEL_BSP_SCHEDULE_DELAY", "0");

fn answering(replies: Vec<Reply>, variables: &[(&str, &str)]) -> (Mock, Exporter) {
    let collector = Mock::start().unwrap();
    collector.on_each("*", replies);
    let exporter = start(Some(&settings(&collector)), variables).unwrap();
    (collector, exporter)
}

#[tokio::test]
async fn a_retryable_failure_gets_the_same_batch_again() {
    let failures = [429, 502, 503, 504].map(Reply::status).into_iter().chain([Reply::reset()]);
    for failure in failures {
        let (collector, exporter) = answering(vec![failure, Reply::status(200)], &[AT_ONCE]);
        exporter.emit(&finished(1));
        until(|| collector.requests().len() == 2).await;
        exporter.flush().await.unwrap();
        let requests = collector.requests();
        assert_eq!((&requests[0].body, exporter.lost()), (&requests[1].body, 0));
    }
}

#[tokio::test]
async fn any_other_status_is_final_and_logged() {
    for status in [400, 401, 404, 408, 413, 425, 500, 501] {
        let (log, _logging) = Log::start();
        let failure = Reply::status(status).header("retry-after", "0");
        let (collector, exporter) = answering(vec![failure, Reply::status(200)], &[]);
        exporter.emit(&finished(1));
        assert_eq!(exporter.flush().await.unwrap_err().code(), ErrorCode::UpstreamError);
        assert_eq!((collector.requests().len(), exporter.lost()), (1, 1));
        assert!(log.text().contains(&format!("answered {status}")), "{}", log.text());
    }
}

#[tokio::test]
async fn retry_after_is_waited_for() {
    let throttle = Reply::status(429).header("retry-after", "1");
    let (collector, exporter) = answering(vec![throttle, Reply::status(200)], &[AT_ONCE]);
    let started = Instant::now();
    exporter.emit(&finished(1));
    until(|| collector.requests().len() == 2).await;
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_pause_too_long_to_wait_for_drops_batches_and_sends_nothing() {
    let throttle = Reply::status(503).header("retry-after", "1e18");
    let (collector, exporter) = answering(vec![throttle, Reply::status(200)], &[]);
    for lost in 1..=2 {
        exporter.emit(&finished(1));
        exporter.flush().await.unwrap_err();
        assert_eq!((collector.requests().len(), exporter.lost()), (1, lost));
    }
}

#[tokio::test]
async fn retries_end_with_the_export_timeout() {
    for reply in [Reply::status(503), Reply::stall()] {
        let (log, _logging) = Log::start();
        let variables = [AT_ONCE, ("OTEL_BSP_EXPORT_TIMEOUT", "700")];
        let (collector, exporter) = answering(vec![reply], &variables);
        exporter.emit(&finished(1));
        until(|| exporter.lost() == 1).await;
        assert!(collector.requests().len() <= 4);
        assert!(log.text().contains("spans were not exported spans=1"), "{}", log.text());
    }
}

#[tokio::test]
async fn a_flush_does_not_wait_for_endless_retries() {
    let endless = [("OTEL_BSP_EXPORT_TIMEOUT", "0")];
    let (collector, exporter) = answering(vec![Reply::status(503)], &endless);
    exporter.emit(&finished(1));
    assert_eq!(exporter.flush().await.unwrap_err().code(), ErrorCode::UpstreamError);
    assert!(collector.requests().len() <= 5);
}

#[tokio::test]
async fn a_partial_success_is_counted_and_logged_and_not_sent_again() {
    for (rejected_spans, lost) in [(1, 1), (i64::MAX, 2), (0, 0), (-1, 0)] {
        let (log, _logging) = Log::start();
        let error_message = format!("too old\u{1b}[2J\n{}", "x".repeat(10_000));
        let partial_success = Some(ExportTracePartialSuccess { rejected_spans, error_message });
        let body = ExportTraceServiceResponse { partial_success }.encode_to_vec();
        let reply = Reply::bytes("application/x-protobuf", body);
        let (collector, exporter) = answering(vec![reply], &[]);
        (1..=2).for_each(|run| exporter.emit(&finished(run)));
        assert_eq!(exporter.flush().await.is_err(), lost > 0);
        assert_eq!((collector.requests().len(), exporter.lost()), (1, lost));
        let log = log.text();
        assert!(log.contains("too old") && !log.contains('\u{1b}'), "{log}");
        assert!(log.len() < 1000 && log.lines().count() == 1, "{log}");
    }
}

#[tokio::test]
async fn a_full_queue_drops_spans_and_says_so_at_once() {
    let (log, _logging) = Log::start();
    let sizes = [("OTEL_BSP_MAX_QUEUE_SIZE", "4"), ("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "3")];
    let (collector, exporter) = answering(vec![Reply::status(200)], &sizes);
    (1..=100).for_each(|run| exporter.emit(&finished(run)));
    assert_eq!((exporter.lost(), log.text().lines().count()), (96, 1));

    assert_eq!(exporter.flush().await.unwrap_err().code(), ErrorCode::LimitExceeded);
    assert!(log.text().contains("spans=96"), "{}", log.text());
    assert_eq!((collector.requests().len(), spans(&collector).len()), (2, 4));
    exporter.flush().await.unwrap();
}
