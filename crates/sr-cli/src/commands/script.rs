//! `schemarouter script`

use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, io};

use clap::Args;
use schemarouter::{Principal, Result};
use serde_json::{Value, json};
use sr_ports::stores::Answer;
use sr_toolbox::{Consent, Mode, Reply, Request, Step, Toolbox};

use crate::setup::{Wanted, report_failures, usage};
use crate::{App, console, prompt};

/// A terminal or a pipe takes more than a model's context.
const RESULT_BYTES: usize = 16 << 20;

#[derive(Args)]
#[command(after_help = r#"Examples:
  echo 'return (await read("shop.getOrder", {id: 7})).status' | schemarouter script -
  schemarouter script tidy.js --apply"#)]
pub(crate) struct Script {
    /// The body of an async JavaScript function, or - for stdin
    file: PathBuf,
    /// Write what the script stages, as one batch
    #[arg(long)]
    apply: bool,
}

impl Script {
    pub(crate) async fn run(&self, app: &App) -> Result<ExitCode> {
        let code = match self.file.as_os_str() == "-" {
            true => io::read_to_string(io::stdin()),
            false => fs::read_to_string(&self.file),
        };
        let code = code.map_err(|e| usage(format!("cannot read {}: {e}", self.file.display())))?;
        let (toolbox, principal) = (toolbox(app).await?, app.options.principal());
        let input = json!({"code": code}).to_string();
        let mut result = parsed(&toolbox.dispatch(principal.clone(), "script", &input).await);

        if let Some(batch) = result.pointer("/staged/batch").filter(|_| self.apply) {
            let input = json!({"batch": batch}).to_string();
            let written = parsed(&write(&toolbox, principal, &input).await);
            if let (Some(result), Value::Object(written)) = (result.as_object_mut(), written) {
                result.extend(written);
            }
        }
        app.console.result(&result, || text(&result));
        Ok(super::status(result.get("error").is_none()))
    }
}

async fn toolbox(app: &App) -> Result<Toolbox> {
    let mut config = app.options.load_config()?;
    let settings = &mut config.gateway;
    settings.mode = Mode::Router;
    settings.max_result_bytes = settings.max_result_bytes.max(RESULT_BYTES);
    settings.script_engine = Some(app.script_engine.clone());
    settings.scripts.get_or_insert_default();
    let router = app.open_with(&config, Wanted::All).await?;
    report_failures(&router)?;
    Ok(config.gateway(router)?.toolbox())
}

/// Asks on the terminal if the batch needs approval. Without a terminal it is parked.
async fn write(toolbox: &Toolbox, principal: Option<Principal>, input: &str) -> Reply {
    let mut consent = if prompt::is_attended() { Consent::Askable } else { Consent::Unavailable };
    loop {
        let request = Request::new(principal.clone(), "write", input).consent(consent);
        let question = match toolbox.handle(request).await {
            Step::Done(reply) => return reply,
            Step::UnknownTool(error) => return Reply::failure(&error),
            Step::Ask(question) => question,
        };
        let is_yes = prompt::confirm(&format!("{}\n\nSend them?", question.text())).await;
        let answer = if is_yes { Answer::Granted } else { Answer::Refused };
        consent = Consent::Answered { digest: question.digest(), answer };
    }
}

pub(super) fn parsed(reply: &Reply) -> Value {
    serde_json::from_str(reply.json()).unwrap_or_default()
}

/// The data. Logs, the batch and a failure go to stderr.
fn text(result: &Value) -> String {
    let list = |pointer| result.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
    let texts = |pointer| list(pointer).filter_map(Value::as_str);
    texts("/logs").for_each(console::note);
    texts("/warnings").for_each(console::warn);
    let mut outcomes = list("/results");
    for (call, number) in texts("/staged/calls").zip(1_usize..) {
        let state = outcomes.next().map(|outcome| outcome.get("error").map(error_text));
        let state = state.map_or("staged".to_owned(), |error| error.unwrap_or("done".to_owned()));
        console::note(format_args!("{number}. {call}: {state}"));
    }
    match result.get("error") {
        Some(error) => console::note(error_text(error)),
        None if result.get("staged").is_some() && result.get("results").is_none() => {
            console::note("Nothing was written. To write it, run again with --apply.");
        }
        None => {}
    }
    result.get("data").map(console::pretty).unwrap_or_default()
}

fn error_text(error: &Value) -> String {
    let part = |name| error.get(name).and_then(Value::as_str).unwrap_or_default();
    let mut text = format!("{} ({}): {}", part("code"), part("outcome"), part("message"));
    text.extend(error.get("help").map(|_| format!("\n  help: {}", part("help"))));
    text.extend(error.pointer("/upstream/body").map(|it| format!("\n  the upstream said: {it}")));
    text
}
