//! One span from one event.
//!
//! An event that ends something carries its duration, and ids follow from the run and the call's
//! number, so nothing is remembered between events.

use opentelemetry_proto::tonic::{
    common::v1::{AnyValue, KeyValue, any_value::Value},
    trace::v1::{Span, Status, span::SpanKind, status::StatusCode},
};
use sr_model::ErrorCode;
use sr_ports::events::{Event, EventKind};
use sr_ports::{TraceParent, attempt_span_id};

const RUN: u64 = 1;
const STEPS: u64 = 0b001 << 61;
const CALLS: u64 = 0b010 << 61;

/// A run is the parent of its calls, and a call of its decision, approval and attempts.
///
/// Span ids come from the run's own id, so two runs in one caller's trace never share one.
pub(crate) fn of(run_id: u128, event: &Event) -> Option<Span> {
    let trace = event.trace_parent.map_or(run_id, TraceParent::trace);
    let caller = event.trace_parent.map(TraceParent::span);
    let run = RUN ^ run_id as u64;
    let call = event.call.map_or(run, |call| (CALLS | call) ^ run_id as u64);
    let step = (STEPS | event.number) ^ run_id as u64;
    let (name, id, parent, duration_ms) = match &event.kind {
        EventKind::RunFinished { duration_ms } => ("run", run, caller, *duration_ms),
        EventKind::Result { duration_ms } | EventKind::Error { duration_ms, .. } => {
            (event.route.as_deref().unwrap_or("call"), call, Some(run), *duration_ms)
        }
        EventKind::Attempt { attempt, duration_ms, .. } => {
            let id = event.call.map_or(step, |call| attempt_span_id(run_id, call, *attempt));
            ("attempt", id, Some(call), *duration_ms)
        }
        EventKind::Plan { .. } | EventKind::Decision { .. } | EventKind::Approval { .. } => {
            (event.kind.name(), step, Some(call), 0.0)
        }
        _ => return None,
    };
    let span_id = |id: u64| id.to_be_bytes().to_vec();
    let end = event.at_ms.saturating_mul(1_000_000);
    let is_attempt = matches!(event.kind, EventKind::Attempt { .. });
    Some(Span {
        trace_id: trace.to_be_bytes().to_vec(),
        span_id: span_id(id),
        parent_span_id: parent.map(span_id).unwrap_or_default(),
        name: name.to_owned(),
        kind: if is_attempt { SpanKind::Client } else { SpanKind::Internal }.into(),
        start_time_unix_nano: end.saturating_sub((duration_ms * 1e6) as u64),
        end_time_unix_nano: end,
        attributes: attributes(event),
        status: failure(&event.kind)
            .map(|_| Status { code: StatusCode::Error.into(), ..Status::default() }),
        ..Span::default()
    })
}

fn failure(kind: &EventKind) -> Option<ErrorCode> {
    match kind {
        EventKind::Error { code, .. } => Some(*code),
        EventKind::Attempt { error: code, .. } | EventKind::Approval { refusal: code } => *code,
        _ => None,
    }
}

fn attributes(event: &Event) -> Vec<KeyValue> {
    let mut attributes = Vec::new();
    attributes.extend(event.route.as_ref().map(|route| text("schemarouter.route", route)));
    attributes.extend(failure(&event.kind).map(|code| text("error.type", code)));
    match &event.kind {
        EventKind::Plan { routes } => {
            attributes.extend(integer("schemarouter.calls", routes.len()))
        }
        EventKind::Decision { decision, audit_failed } => {
            attributes.push(text("schemarouter.verdict", decision.verdict().as_str()));
            attributes.extend(decision.rule().and_then(|rule| integer("schemarouter.rule", rule)));
            attributes
                .push(attribute("schemarouter.audit_failed", Value::BoolValue(*audit_failed)));
        }
        EventKind::Attempt { attempt, status, .. } => {
            attributes.extend(integer("schemarouter.attempt", *attempt));
            attributes
                .extend(status.and_then(|status| integer("http.response.status_code", status)));
        }
        EventKind::Error { outcome, .. } => attributes.push(text("schemarouter.outcome", outcome)),
        _ => {}
    }
    attributes
}

pub(crate) fn text(key: &str, value: impl ToString) -> KeyValue {
    attribute(key, Value::StringValue(value.to_string()))
}

fn integer(key: &str, value: impl TryInto<i64>) -> Option<KeyValue> {
    Some(attribute(key, Value::IntValue(value.try_into().ok()?)))
}

fn attribute(key: &str, value: Value) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}
