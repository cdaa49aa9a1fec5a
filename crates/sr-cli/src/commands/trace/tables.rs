//! Records as a person reads them.

use schemarouter::{ErrorCode, extend::Event, policy::AuditRecord};
use sr_ports::stores::RunSummary;

use crate::console;

pub(super) fn runs(runs: &[RunSummary]) -> String {
    let rows = runs.iter().map(|run| {
        let errors: Vec<_> = run.errors.iter().map(ErrorCode::to_string).collect();
        [
            format!("{:.12}", run.id),
            sr_report::time(run.started_at_ms),
            run.principal.clone().unwrap_or_default(),
            run.routes.join(", "),
            errors.join(", "),
        ]
    });
    console::table(["run", "started", "principal", "routes", "errors"], rows)
}

pub(super) fn decisions(records: &[AuditRecord]) -> String {
    let rows = records.iter().map(|record| {
        [
            sr_report::time(record.at_ms),
            format!("{:.12}", record.run),
            record.principal.clone().unwrap_or_default(),
            record.route.clone(),
            record.decision.to_string(),
            record.refusal.map_or("authorised".to_owned(), |code| code.to_string()),
        ]
    });
    console::table(["time", "run", "principal", "route", "decision", "result"], rows)
}

pub(super) fn timeline(first: &Event, events: &[Event]) -> String {
    let rows = events.iter().map(|event| {
        let offset = format!("+{} ms", event.at_ms.saturating_sub(first.at_ms));
        let route = event.route.clone().unwrap_or_default();
        [offset, event.kind.name().to_owned(), route, details(event)]
    });
    let table = console::table(["time", "event", "route", "details"], rows);
    format!("Run {} at {}\n\n{table}", first.run, sr_report::time(first.at_ms))
}

fn details(event: &Event) -> String {
    let summary = sr_report::summary(&event.kind);
    event.payload.iter().fold(summary, |summary, payload| format!("{summary} {payload}"))
}
