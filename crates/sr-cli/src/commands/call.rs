//! `schemarouter call`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use schemarouter::{Error, ErrorCode, Outcome, Output, Result, Router};
use serde_json::{Value, json};
use sr_schema::{Answer, Data, File};

use super::request::Request;
use crate::setup::{Wanted, usage};
use crate::{App, console, prompt};

#[derive(Args)]
#[command(after_help = r#"Examples:
  schemarouter call shop.getOrder id=7 --fields 'status,lines[].sku'
  schemarouter call shop.addNote --args '{"id": 7, "text": "Ring twice"}' --allow shop.addNote --dry-run"#)]
pub(crate) struct Call {
    #[command(flatten)]
    request: Request,
    /// Return only these fields
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    fields: Vec<String>,
    /// Fetch the further pages of a read, and join their records
    #[arg(long)]
    all_pages: bool,
    /// Write the result to this file: bytes and text as they are, anything else as JSON
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show the request and send nothing
    #[arg(long)]
    dry_run: bool,
}

impl Call {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = app.options.load_config()?;
        let router = app.open_with(&config, Wanted::SourceOf(&self.request.route)).await?;
        let view = router.view(app.options.principal());
        let fields = self.fields.iter().map(|id| id.trim()).filter(|id| !id.is_empty());
        let mut call = self.request.to_call(&view)?.fields(fields);
        let route = view.route(&call.route)?;
        config.gateway.local_files.load(&mut call, route.endpoint())?;
        if self.dry_run {
            let dry_run = view.dry_run(call)?;
            app.console.result(&dry_run, || prompt::request_text(&dry_run.request));
            return Ok(());
        }
        self.output.as_deref().map_or(Ok(()), check_writable)?;
        let mut answer = self.send(app, &router, call).await?;
        if let Some(path) = &self.output {
            let note = save(File::take_from(&mut answer), path)?;
            answer.data = Data::Json((&note).into());
        }
        let output = Output::try_from(&answer)?;
        app.console.result(&output, || output_text(&output));
        Ok(())
    }

    async fn send(&self, app: &App, router: &Router, call: schemarouter::Call) -> Result<Answer> {
        if !self.all_pages {
            return app.start_run(router).answer(call).await;
        }
        // It is drawn only when a page has come, so it never runs over a question.
        let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let run = app.prepare_run(router).on_progress(move |progress| {
            let total = progress.total.map(|total| format!(" of {total}")).unwrap_or_default();
            line.set_message(format!("{}{total} records", progress.done));
        });
        let run = run.start();
        run.all_pages_with(call, |page| run.answer(page)).await
    }
}

/// Finds the usual mistakes before a call is sent.
fn check_writable(path: &Path) -> Result<()> {
    let has_folder = path.parent().is_some_and(|folder| Path::new(".").join(folder).is_dir());
    match has_folder && !path.is_dir() {
        true => Ok(()),
        false => Err(usage(format!("{} is not a file in an existing folder", path.display()))),
    }
}

/// Gives what stands for the file in the result.
fn save(file: File, path: &Path) -> Result<Value> {
    fs::write(path, &file.bytes).map_err(|cause| {
        Error::new(ErrorCode::StorageFailed, format!("cannot write {}: {cause}", path.display()))
            .with_outcome(Outcome::Applied)
    })?;
    let place = ("saved_to".to_owned(), Value::from(path.to_string_lossy()));
    Ok([place].into_iter().chain(file.about()).collect())
}

/// The data. Its warnings and paging headers go to stderr.
pub(super) fn output_text(output: &Output) -> String {
    output.warnings.iter().for_each(console::warn);
    for (name, value) in &output.headers {
        console::note(format_args!("{name}: {value}"));
    }
    if let Some(reason) = output.paging.as_ref().and_then(|paging| paging.reason.as_ref()) {
        console::warn(format_args!("this may not be all: {reason}"));
    }
    if let Some(arguments) = &output.next_arguments {
        console::note(format_args!("the next page has the arguments {}", json!(arguments)));
    }
    console::pretty(&output.data)
}
