//! `schemarouter approvals`

use clap::{Args, Subcommand};
use schemarouter::{Error, ErrorCode, Result};
use serde_json::json;
use sr_model::text::visible;
use sr_ports::stores::{Answer, ParkedCall};

use crate::App;

#[derive(Args)]
pub(crate) struct Approvals {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the parked calls (the default)
    List,
    /// Let a parked call go through, once
    Grant { id: String },
    /// Refuse a parked call
    Refuse { id: String },
}

impl Approvals {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let store = app.options.load_storage()?.records()?.approvals();
        let (id, answer) = match &self.action {
            Some(Action::Grant { id }) => (id, Answer::Granted),
            Some(Action::Refuse { id }) => (id, Answer::Refused),
            Some(Action::List) | None => {
                let calls = store.list().await?;
                app.console.result(&json!({"approvals": calls}), || calls_text(&calls));
                return Ok(());
            }
        };
        if !store.answer(id, answer).await? {
            let message = format!("no call waits as `{id}`: it is unknown, expired or answered");
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let result = json!({"ok": true, "id": id, "answer": answer});
        app.console.result(&result, || format!("{id} is {}.", state(Some(answer))));
        Ok(())
    }
}

fn calls_text(calls: &[ParkedCall]) -> String {
    if calls.is_empty() {
        return "No call is parked.".to_owned();
    }
    let entry = |call: &ParkedCall| {
        let subject = call.subject.as_ref().map(|subject| format!(" for {}", json!(subject)));
        format!(
            "{}  {} until {}\n  {}{}\n  {}",
            call.id,
            state(call.answer),
            sr_report::time(call.expires_at_ms),
            call.route,
            subject.unwrap_or_default(),
            visible(&call.arguments.to_string()),
        )
    };
    calls.iter().map(entry).collect::<Vec<_>>().join("\n\n")
}

fn state(answer: Option<Answer>) -> &'static str {
    match answer {
        None => "waiting",
        Some(Answer::Granted) => "granted",
        Some(Answer::Refused) => "refused",
    }
}
