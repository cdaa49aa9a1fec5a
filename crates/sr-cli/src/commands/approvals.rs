//! `schemarouter approvals`

use clap::{Args, Subcommand};
use schemarouter::{Error, ErrorCode, RequestPreview, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use sr_model::text::visible;
use sr_ports::stores::{Answer, ApprovalRecord, ParkedCall, SignedAnswer};
use sr_toolbox::Question;

use crate::{App, console, prompt::request_text};

#[derive(Args)]
#[command(
    after_help = "An answer is recorded under the name of --principal, or else your login name."
)]
pub(crate) struct Approvals {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the parked calls (the default)
    List,
    /// Let a parked call go through, once
    Grant(Answering),
    /// Refuse a parked call
    Refuse(Answering),
    /// List the latest answers, with who gave them and when
    History {
        /// The most entries
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: u32,
    },
}

#[derive(Args)]
struct Answering {
    id: String,
    /// Keep this text with the answer, and in the call's audit record
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
}

impl Approvals {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let store = app.options.load_storage()?.records()?.approvals();
        let (Answering { id, comment }, answer) = match &self.action {
            Some(Action::Grant(call)) => (call, Answer::Granted),
            Some(Action::Refuse(call)) => (call, Answer::Refused),
            Some(Action::History { limit }) => {
                let records = store.history(*limit).await?;
                app.console.result(&json!({"answers": records}), || history_text(&records));
                return Ok(());
            }
            Some(Action::List) | None => {
                let calls = store.list().await?;
                app.console.result(&json!({"approvals": calls}), || calls_text(&calls));
                return Ok(());
            }
        };
        let signed = SignedAnswer::new(answer, approver(app));
        if !store.sign(id, signed.with_comment(comment.as_deref().unwrap_or_default())).await? {
            let message = format!("no call waits as `{id}`: it is unknown, expired or answered");
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let result = json!({"ok": true, "id": id, "answer": answer});
        app.console.result(&result, || format!("{id} is {}.", state(Some(answer))));
        Ok(())
    }
}

pub(super) fn approver(app: &App) -> Option<String> {
    let login = || ["USER", "LOGNAME", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
    app.options.principal().map(|principal| principal.subject().to_owned()).or_else(login)
}

fn calls_text(calls: &[ParkedCall]) -> String {
    if calls.is_empty() {
        return "No call is parked.".to_owned();
    }
    calls.iter().map(call_text).collect::<Vec<_>>().join("\n\n")
}

/// Every line but the first is indented, so that no argument can pose as another call.
fn call_text(call: &ParkedCall) -> String {
    let quoted = |word, name: &Option<String>| {
        name.as_ref().map(|name| format!(" {word} {}", json!(name))).unwrap_or_default()
    };
    let (state, by) = (state(call.answer), quoted("by", &call.answered_by));
    let mut lines = vec![
        format!("{}  {state}{by} until {}", call.id, sr_report::time(call.expires_at_ms)),
        format!("{}{}", call.route, quoted("for", &call.subject)),
    ];
    lines.push(batch_text(call).unwrap_or_else(|| call.arguments.to_string()));
    lines.extend(call.reason.iter().map(|reason| format!("Reason: {reason}")));
    lines.extend(call.request.iter().map(request_text));
    visible(&lines.join("\n")).replace('\n', "\n  ")
}

/// Every call of a parked batch, numbered, with its request indented below it.
fn batch_text(parked: &ParkedCall) -> Option<String> {
    #[derive(Deserialize)]
    struct Entry {
        route: String,
        effect: String,
        arguments: Value,
        request: RequestPreview,
    }
    let calls = parked.arguments.get("calls").filter(|_| parked.route == Question::BATCH_ROUTE)?;
    let calls = Vec::<Entry>::deserialize(calls).ok()?.into_iter().zip(1_usize..);
    let texts = calls.map(|(Entry { route, effect, arguments, request }, number)| {
        let request = request_text(&request).replace('\n', "\n     ");
        format!("{number}. {route} ({effect}) {arguments}\n     {request}")
    });
    Some(texts.collect::<Vec<_>>().join("\n"))
}

fn history_text(records: &[ApprovalRecord]) -> String {
    let rows = records.iter().map(|ApprovalRecord { id, route, subject, signed, .. }| {
        [
            signed.answered_at_ms.map(sr_report::time).unwrap_or_default(),
            id.clone(),
            route.clone(),
            subject.clone().unwrap_or_default(),
            state(Some(signed.answer)).to_owned(),
            signed.answered_by.clone().unwrap_or_default(),
            signed.comment.clone().unwrap_or_default(),
        ]
    });
    console::table(["time", "id", "route", "for", "answer", "by", "comment"], rows)
}

fn state(answer: Option<Answer>) -> &'static str {
    match answer {
        None => "waiting",
        Some(Answer::Granted) => "granted",
        Some(Answer::Refused) => "refused",
    }
}
