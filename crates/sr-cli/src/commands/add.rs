//! `schemarouter add`

use std::path::{Path, PathBuf};

use clap::Args;
use schemarouter::Result;
use serde_json::json;
use sr_config::{ConfigFile, SourceEntry, TrustStore};

use crate::{
    App,
    configure::is_url,
    options::{Options, header, pair},
    setup::usage,
};

#[derive(Args)]
#[command(after_help = "Examples:
  schemarouter add shop https://shop.example/openapi.json --header 'Authorization: Bearer ${SHOP_TOKEN}'
  schemarouter add files -- mcp-server-filesystem ./notes
  schemarouter add --from claude_desktop_config.json")]
pub(crate) struct Add {
    /// The name that will start the source's routes
    #[arg(required_unless_present = "from")]
    name: Option<String>,
    /// The path or URL of its document or server
    #[arg(value_name = "SOURCE", required_unless_present_any = ["from", "program"])]
    place: Option<String>,
    /// The command of an MCP server that speaks on stdio
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "place")]
    program: Vec<String>,
    /// Add every server in an MCP host's settings file
    #[arg(long, value_name = "FILE", conflicts_with = "name")]
    from: Option<PathBuf>,
    /// The protocol, where it cannot be detected
    #[arg(long, value_parser = ["openapi", "openrpc", "mcp", "optimade"])]
    kind: Option<String>,
    /// A header for calls; its value is saved as a ${VARIABLE} reference (repeatable)
    #[arg(long = "header", value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// A variable for the command; its value is saved as a ${VARIABLE} reference (repeatable)
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = pair)]
    environment: Vec<(String, String)>,
}

impl Add {
    pub(crate) fn run(&self, app: &App) -> Result<()> {
        let path = app.options.config_path();
        let entries = match &self.from {
            Some(host_settings) => SourceEntry::from_mcp_host(host_settings)?,
            None => vec![self.entry(&app.options)?],
        };
        save(&path, &entries)?;

        let names: Vec<_> = entries.iter().map(SourceEntry::name).collect();
        let variables: Vec<_> = entries.iter().flat_map(SourceEntry::variables).collect();
        app.console.result(&json!({"ok": true, "added": names, "variables": variables}), || {
            let mut text = format!("Added {} to {}.", names.join(", "), path.display());
            if !variables.is_empty() {
                text += &format!(
                    "\nNo secret was saved. Set in the environment: {}",
                    variables.join(", ")
                );
            }
            text
        });
        Ok(())
    }

    fn entry(&self, options: &Options) -> Result<SourceEntry> {
        let mut entry = SourceEntry::new(self.name.as_deref().unwrap_or_default())?;
        entry = match self.place.as_deref() {
            Some(url) if is_url(url) => entry.url("url", url)?,
            Some(file) => entry.set("file", file_setting(file, &options.config_path())?),
            None => entry.command(&self.program),
        };
        if let Some(kind) = &self.kind {
            entry = entry.set("kind", kind.as_str());
        }
        if let Some(base_url) = &options.base_url {
            entry = entry.url("base_url", base_url)?;
        }
        if options.external_refs {
            entry = entry.set("external_refs", true);
        }
        for text in &self.headers {
            let (name, value) = header(text)?;
            entry = entry.trusted_header(name, value);
        }
        Ok(self.environment.iter().fold(entry, |entry, (name, value)| entry.env(name, value)))
    }
}

/// Adds `entries` to the configuration at `path`, which is created if need be.
pub(super) fn save(path: &Path, entries: &[SourceEntry]) -> Result<()> {
    let before = if path.exists() { ConfigFile::read(path) } else { ConfigFile::parse(path, b"") }?;
    // The user's own addition keeps trust, and must not lend it to the rest of the file.
    let trust = TrustStore::for_user().ok().filter(|trust| trust.check(&before).is_ok());
    let after = entries.iter().try_fold(before, |file, entry| file.with_source(entry))?;
    after.save()?;
    trust.map_or(Ok(()), |trust| trust.trust(&after))
}

/// A path as typed, unless the configuration is in another folder and would read it differently.
fn file_setting(file: &str, config: &Path) -> Result<String> {
    let found = Path::new(file).canonicalize().map_err(|error| {
        usage(format!("cannot read {file}: {error}")).with_help("a command goes after `--`")
    })?;
    let same_meaning = config.with_file_name(file).canonicalize().is_ok_and(|path| path == found);
    Ok(if same_meaning { file.to_owned() } else { found.display().to_string() })
}
