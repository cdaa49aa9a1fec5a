//! `schemarouter call`

use clap::Args;
use schemarouter::{Output, Result};

use super::request::Request;
use crate::{App, console, prompt, setup::Wanted};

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
    /// Show the request and send nothing
    #[arg(long)]
    dry_run: bool,
}

impl Call {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let router = app.open(Wanted::SourceOf(&self.request.route)).await?;
        let view = router.view(app.options.principal());
        let fields = self.fields.iter().map(|id| id.trim()).filter(|id| !id.is_empty());
        let call = self.request.to_call(&view)?.fields(fields);
        if self.dry_run {
            let dry_run = view.dry_run(call)?;
            app.console.result(&dry_run, || prompt::request_text(&dry_run.request));
            return Ok(());
        }
        let output = app.start_run(&router).call(call).await?;
        app.console.result(&output, || output_text(&output));
        Ok(())
    }
}

/// The data. Its warnings and paging headers go to stderr.
pub(super) fn output_text(output: &Output) -> String {
    output.warnings.iter().for_each(console::warn);
    for (name, value) in &output.headers {
        console::note(format_args!("{name}: {value}"));
    }
    console::pretty(&output.data)
}
