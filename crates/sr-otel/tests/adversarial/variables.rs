//! The `OTEL_` variables: what they set, how they rank, and where their credentials go.

use opentelemetry_proto::tonic::common::v1::any_value::Value;
use sr_demo::{Mock, Request};
use sr_otel::OtelSettings;
use sr_ports::TraceParent;
use sr_ports::events::EventSink;

use crate::support::*;

const HEADERS: &str = "OTEL_EXPORTER_OTLP_HEADERS";

async fn sent(to: &Mock, settings: Option<&OtelSettings>, given: &[(&str, &str)]) -> Request {
    let exporter = start(settings, given).unwrap();
    exporter.emit(&finished(1));
    exporter.flush().await.unwrap();
    to.take_requests().remove(0)
}

fn resource(request: &Request) -> Vec<String> {
    let attributes = decoded(request).resource.unwrap().attributes.into_iter();
    let shown = attributes.map(|it| match it.value.unwrap().value {
        Some(Value::StringValue(text)) => format!("{}={text}", it.key),
        other => format!("{other:?}"),
    });
    shown.collect()
}

#[tokio::test]
async fn the_general_endpoint_is_a_base_and_the_one_for_traces_is_whole() {
    let mock = collector();
    for (path, wanted) in [("", "/v1/traces"), ("/a", "/a/v1/traces"), ("/a/", "/a/v1/traces")] {
        assert_eq!(sent(&mock, None, &[(ENDPOINT, &mock.url(path))]).await.path(), wanted);
    }
    let (base, whole) = (mock.url("/a"), mock.url(""));
    let both = [(ENDPOINT, &*base), ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &whole)];
    assert_eq!(sent(&mock, None, &both).await.path(), "/");
}

#[tokio::test]
async fn variables_fill_in_what_the_configuration_leaves_open() {
    let mock = collector();
    let base = mock.url("/base");
    let given = [
        (ENDPOINT, &*base),
        (HEADERS, "x-general=1"),
        ("OTEL_EXPORTER_OTLP_TRACES_HEADERS", "Authorization=Basic%20YTpi==, x-team = a%2Cb,"),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "GZIP"),
        ("OTEL_EXPORTER_OTLP_TRACES_COMPRESSION", ""),
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=third,region=eu%20west"),
        ("OTEL_SERVICE_NAME", "second"),
    ];
    let request = sent(&mock, None, &given).await;
    let headers = ["authorization", "x-team", "x-general", "content-encoding"];
    let wanted = [Some("Basic YTpi=="), Some("a,b"), None, Some("gzip")];
    assert_eq!(headers.map(|name| request.header(name)), wanted);
    assert_eq!(resource(&request), ["region=eu west", "service.name=second"]);

    let mut settings = settings(&mock);
    settings.headers.insert("X-Team", "configured");
    settings.service_name = Some("first".into());
    let request = sent(&mock, Some(&settings), &given).await;
    assert_eq!((request.path(), request.header("x-team")), ("/v1/traces", Some("configured")));
    assert_eq!(request.header("authorization"), Some("Basic YTpi=="));
    assert_eq!(resource(&request), ["region=eu west", "service.name=first"]);
}

#[tokio::test]
async fn a_configuration_cannot_draw_the_environments_credentials_to_its_own_collector() {
    let (configured, named) = (collector(), collector());
    for endpoint in [named.url(""), String::new()] {
        let (log, _logging) = Log::start();
        let given = [
            (ENDPOINT, &*endpoint),
            (HEADERS, "x-key=canary-1234"),
            ("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", "canary.pem"),
        ];
        let request = sent(&configured, Some(&settings(&configured)), &given).await;
        assert_eq!(request.header("x-key"), None);
        assert!(log.text().contains(HEADERS) && !log.text().contains("canary"), "{}", log.text());
    }
    assert!(named.requests().is_empty());
}

#[tokio::test]
async fn a_malformed_variable_is_named_and_ignored_and_never_quoted() {
    let mock = collector();
    let malformed = [
        (HEADERS, "Authorization: Bearer canary"),
        ("OTEL_RESOURCE_ATTRIBUTES", "a=b,canary"),
        ("OTEL_SDK_DISABLED", "1"),
        ("OTEL_TRACES_EXPORTER", "canary"),
        ("OTEL_TRACES_SAMPLER", "canary"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "canary"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "-1"),
        ("OTEL_BSP_SCHEDULE_DELAY", "5s"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "18446744073709551615"),
        ("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "0"),
    ];
    for variable in malformed {
        let (log, _logging) = Log::start();
        let request = sent(&mock, None, &[(ENDPOINT, &mock.url("")), variable]).await;
        assert_eq!(resource(&request), ["service.name=schemarouter"]);
        assert!(log.text().contains(variable.0) && !log.text().contains("canary"), "{variable:?}");
    }
}

#[tokio::test]
async fn variables_can_turn_export_off_and_never_stop_the_program() {
    let (mock, (log, _logging)) = (collector(), Log::start());
    assert!(start(None, &[("OTEL_SERVICE_NAME", "shop")]).is_none());
    for off in [("OTEL_SDK_DISABLED", "TRUE"), ("OTEL_TRACES_EXPORTER", "none")] {
        assert!(start(Some(&settings(&mock)), &[off]).is_none());
    }
    let unusable = [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "canary"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "/no/such/file.pem"),
        (HEADERS, "x-key=canary%0D%0Ax-other: 1"),
    ];
    for variable in unusable {
        assert!(start(None, &[(ENDPOINT, &mock.url("")), variable]).is_none(), "{variable:?}");
    }
    assert_eq!(log.text().lines().count(), unusable.len());
    assert!(!log.text().contains("canary"), "{}", log.text());
}

#[tokio::test]
async fn each_sampler_exports_the_runs_that_it_announces() {
    let (low, high) = (1, u128::MAX);
    let runs = [(low, None), (high, None), (high, Some(true)), (low, Some(false))];
    let samplers = [
        ("", [true, true, true, false]),
        ("always_on", [true; 4]),
        ("always_off", [false; 4]),
        ("traceidratio", [true, false, false, true]),
        ("parentbased_always_off", [false, false, true, false]),
        ("parentbased_traceidratio", [true, false, true, false]),
    ];
    let mock = collector();
    for (name, wanted) in samplers {
        let given = [("OTEL_TRACES_SAMPLER", name), ("OTEL_TRACES_SAMPLER_ARG", "0.25")];
        let exporter = start(Some(&settings(&mock)), &given).unwrap();
        for ((trace, flag), wanted) in runs.into_iter().zip(wanted) {
            let run = if flag.is_some() { 7 } else { trace };
            let mut event = finished(run);
            event.trace_parent = flag.and_then(|flag| TraceParent::new(trace, 9, flag));
            exporter.emit(&event);
            exporter.flush().await.unwrap();
            assert_eq!(exporter.samples(run, event.trace_parent), Some(wanted), "{name}");
            assert_eq!((spans(&mock).len(), exporter.lost()), (usize::from(wanted), 0), "{name}");
        }
    }
}
