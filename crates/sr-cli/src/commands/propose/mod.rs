//! `schemarouter propose`

mod approve;
mod review;

use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use schemarouter::{
    Result, Source,
    network::Network,
    proposals::{Page, Proposal},
};
use serde_json::json;
use sr_config::SourceEntry;

use crate::{
    App,
    configure::is_url,
    console,
    options::header,
    setup::{local_failure, usage},
};

/// What follows a source's name in the name of its proposal's file.
const SUFFIX: &str = ".proposal.json";

#[derive(Args)]
#[command(after_help = "Examples:
  schemarouter propose https://shop.example/docs/orders --name shop
  schemarouter propose --approve shop.proposal.json --base-url https://api.shop.example

The first asks the model in the configuration's `model` section, and saves what it drafts.
The second writes shop.openapi.json, and adds it to the configuration.")]
pub(crate) struct Propose {
    /// The documentation: a page's URL, or a file of HTML, Markdown or text
    #[arg(value_name = "URL", required_unless_present = "approve")]
    page: Option<String>,
    /// The name of the source that it will become [default: from the page or the proposal's file]
    #[arg(long)]
    name: Option<String>,
    /// A header for reading the page (repeatable)
    #[arg(long = "header", value_name = "NAME: VALUE", conflicts_with = "approve")]
    headers: Vec<String>,
    /// Read the page only from a public address
    #[arg(long, conflicts_with = "approve")]
    public_only: bool,
    /// Approve a saved proposal, for calls to --base-url
    #[arg(long, value_name = "FILE", conflicts_with = "page")]
    approve: Option<PathBuf>,
    /// Consent to its endpoints that write; policy still decides each call
    #[arg(long, conflicts_with = "page")]
    with_writes: bool,
    /// Leave out its endpoints that write
    #[arg(long, conflicts_with_all = ["page", "with_writes"])]
    without_writes: bool,
}

impl Propose {
    pub(crate) async fn run(&self, app: &App) -> Result<ExitCode> {
        match &self.approve {
            Some(file) => approve::run(self, file, app).map(|()| ExitCode::SUCCESS),
            None => self.draft(app).await,
        }
    }

    async fn draft(&self, app: &App) -> Result<ExitCode> {
        if app.options.base_url.is_some() {
            return Err(usage(
                "`--base-url` goes with `--approve`, once you have read the proposal",
            ));
        }
        let is_configured = app.options.config.is_some() || app.options.config_path().exists();
        let model = if is_configured { app.options.load_config()?.chat_model()? } else { None };
        let model = model.ok_or_else(|| {
            usage("`propose` needs a language model").with_help(
                "put `model: {url: http://localhost:11434/v1, name: MODEL}` in schemarouter.yaml",
            )
        })?;
        let source = self.source()?;
        let progress = console::progress("reading the page");
        let page = Page::fetch(source.context()?.settings()).await?;
        progress.set_message("waiting for the model");
        let proposal = Proposal::draft(page, &*model).await?;
        drop(progress);

        let file = format!("{}{SUFFIX}", source.settings().name);
        std::fs::write(&file, console::pretty(&proposal.to_json()) + "\n")
            .map_err(|error| local_failure(&format!("write {file}"), &error))?;
        let is_approvable = proposal.grounding().is_enough();
        let result = json!({
            "ok": is_approvable,
            "file": file,
            "grounding": proposal.grounding(),
            "endpoints": proposal.endpoints(),
            "rejected": proposal.rejected(),
        });
        app.console.result(&result, || review::text(&proposal, &file));
        Ok(super::status(is_approvable))
    }

    fn source(&self) -> Result<Source> {
        let place = self.page.as_deref().unwrap_or_default();
        let mut source =
            if is_url(place) { Source::url("", place) } else { Source::file("", place) };
        for text in &self.headers {
            let (name, value) = header(text)?;
            source = source.schema_header(name, value);
        }
        if self.public_only {
            source = source.network(Network::PublicOnly);
        }
        Ok(source.configure(|settings| {
            let host = settings.url.as_ref().map(|url| url.origin().host().into());
            let stem = settings.file.as_ref().and_then(|f| Some(f.file_stem()?.to_string_lossy()));
            let derived = || SourceEntry::name_from(&host.or(stem).unwrap_or_default());
            settings.name = self.name.clone().unwrap_or_else(derived);
        }))
    }
}
