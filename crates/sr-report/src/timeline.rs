//! Runs, event by event. Payloads are left out, since a page gets passed around.

use maud::{Markup, html};
use sr_runtime::{ErrorCode, Event, EventKind};

use crate::html::{badge, moment, table, text};

/// The width of an event that took no time, in percent of its run.
const LEAST_WIDTH: f64 = 1.0;

pub(crate) fn runs(runs: &[Vec<Event>]) -> Markup {
    let failed = |event: &Event| matches!(event.kind, EventKind::Error { .. });
    html! {
        @if runs.is_empty() { p.quiet { "No runs are recorded." } }
        @for (index, events) in runs.iter().enumerate() {
            @if let Some(first) = events.first() {
                @let route = events.iter().find_map(|event| event.route.as_deref());
                details open[index == 0] {
                    summary {
                        (moment(first.at_ms)) " " code { (text(route.unwrap_or_default())) } " "
                        @if events.iter().any(failed) { (badge("failed")) " " }
                        small { (format!("{:.12}", first.run)) }
                    }
                    (timeline(events))
                }
            }
        }
    }
}

/// One run's events, each with a bar that shows when it happened and how long it took.
pub fn timeline(events: &[Event]) -> Markup {
    let start_ms = events.first().map_or(0, |first| first.at_ms);
    let since_start = |event: &Event| event.at_ms.saturating_sub(start_ms) as f64;
    let run_ms = events.iter().map(since_start).fold(1.0, f64::max);
    table(
        &["Event", "Route", "Details", "Time"],
        html! { @for event in events { (row(event, since_start(event), run_ms)) } },
    )
}

fn row(event: &Event, end_ms: f64, run_ms: f64) -> Markup {
    let start_ms = (end_ms - duration_ms(&event.kind).unwrap_or_default()).max(0.0);
    let width = (100.0 * (end_ms - start_ms) / run_ms).max(LEAST_WIDTH);
    let left = (100.0 * start_ms / run_ms).min(100.0 - width);
    html! {
        tr.event {
            td { (event.kind.name().replace('_', " ")) }
            td { @if let Some(route) = &event.route { code { (text(route)) } } }
            td { (text(&summary(&event.kind))) }
            td.lane {
                svg aria-hidden="true" {
                    rect x=(format!("{left:.1}%")) width=(format!("{width:.1}%")) height="100%" {}
                }
            }
        }
    }
}

fn duration_ms(kind: &EventKind) -> Option<f64> {
    match kind {
        EventKind::Attempt { duration_ms, .. }
        | EventKind::Result { duration_ms }
        | EventKind::Error { duration_ms, .. }
        | EventKind::RunFinished { duration_ms } => Some(*duration_ms),
        _ => None,
    }
}

/// An event's details in a line of plain text, as the timeline words them.
pub fn summary(kind: &EventKind) -> String {
    let or =
        |code: Option<ErrorCode>, fine: &str| code.map_or(fine.to_owned(), |code| code.to_string());
    let mut parts = match kind {
        EventKind::Plan { routes } => routes.clone(),
        EventKind::Decision { decision, audit_failed } => {
            let unaudited = audit_failed.then(|| "the audit record was not kept".to_owned());
            [decision.to_string()].into_iter().chain(unaudited).collect()
        }
        EventKind::Approval { refusal } => vec![or(*refusal, "granted")],
        EventKind::Attempt { attempt, status, error, .. } => {
            let status = status.map(|status| format!("status {status}"));
            [format!("attempt {attempt}: {}", or(*error, "ok"))].into_iter().chain(status).collect()
        }
        EventKind::Error { code, outcome, .. } => vec![format!("{code} ({outcome})")],
        _ => Vec::new(),
    };
    parts.extend(duration_ms(kind).map(|ms| format!("{ms:.1} ms")));
    parts.join(", ")
}

/// A time in milliseconds since the Unix epoch, to the second and in UTC.
pub fn time(at_ms: u64) -> String {
    let seconds = i64::try_from(at_ms / 1000).unwrap_or(i64::MAX);
    jiff::Timestamp::from_second(seconds).unwrap_or(jiff::Timestamp::MAX).to_string()
}
