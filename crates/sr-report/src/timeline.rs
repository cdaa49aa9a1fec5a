//! Runs, event by event. Payloads are left out, since a page gets passed around.

use sr_runtime::{ErrorCode, Event, EventKind};

use crate::html::Html;

pub(crate) fn render(html: &mut Html, runs: &[Vec<Event>]) {
    html.markup("<h2 id=\"runs\">Runs</h2>\n");
    if runs.is_empty() {
        html.element("p", "No runs are recorded.");
    }
    for (index, events) in runs.iter().enumerate() {
        let (Some(first), Some(last)) = (events.first(), events.last()) else { continue };
        let route = events.iter().find_map(|event| event.route.as_deref()).unwrap_or_default();
        let failed = events.iter().any(|event| matches!(event.kind, EventKind::Error { .. }));
        html.markup(if index == 0 { "<details open><summary>" } else { "<details><summary>" });
        html.text(time(first.at_ms)).markup(" ").element("code", route).markup(" ");
        html.markup(if failed { "<span class=\"badge deny\">failed</span> " } else { "" });
        html.element("small", format_args!("{:.12}", first.run)).markup("</summary>");
        let length = last.at_ms.saturating_sub(first.at_ms).max(1) as f64;
        html.table(&["Event", "Route", "Details", "Time"], |html| {
            for event in events {
                row(html, event, event.at_ms.saturating_sub(first.at_ms) as f64, length);
            }
        });
        html.markup("</details>\n");
    }
}

fn row(html: &mut Html, event: &Event, end_ms: f64, run_ms: f64) {
    let start_ms = (end_ms - duration_ms(&event.kind).unwrap_or_default()).max(0.0);
    let (left, width) = (100.0 * start_ms / run_ms, 100.0 * (end_ms - start_ms) / run_ms);
    html.markup("<tr>").element("td", event.kind.name());
    html.element("td", event.route.as_deref().unwrap_or_default())
        .element("td", summary(&event.kind));
    html.markup("<td class=\"lane\"><div style=\"");
    html.text(format_args!("margin-left:{left:.1}%;width:{width:.1}%"))
        .markup("\"></div></td></tr>\n");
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
