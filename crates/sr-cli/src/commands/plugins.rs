//! `schemarouter plugins`

use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use schemarouter::{
    Result,
    plugins::{Manifest, Role},
};
use serde::Serialize;
use serde_json::json;
use sr_config::{ConfigFile, PluginSettings};

use crate::{App, console};

#[derive(Args)]
#[command(after_help = "Examples:
  schemarouter plugins
  schemarouter plugins ./downloaded-plugin")]
pub(crate) struct Plugins {
    /// Look in these folders too
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    manifest: &'a Manifest,
    /// Whether the configuration names it.
    enabled: bool,
}

impl Plugins {
    pub(crate) fn run(self, app: &App) -> Result<ExitCode> {
        let path = app.options.config_path();
        let mut settings = match app.options.config.is_some() || path.exists() {
            true => configured(app, &ConfigFile::read(&path)?)?,
            false => PluginSettings::default(),
        };
        settings.folders.extend(self.folders);
        let catalog = settings.catalog()?;
        let problems = catalog.problems();
        let listed = |manifest| Listed { manifest, enabled: is_enabled(manifest, &settings) };
        let plugins: Vec<_> = catalog.manifests().iter().map(listed).collect();
        app.console.result(&json!({"plugins": plugins, "problems": problems}), || text(&plugins));
        if !app.console.json {
            problems.iter().for_each(console::warn);
        }
        Ok(super::status(problems.is_empty()))
    }
}

/// An untrusted file's plugins are listed, but none of its variables is read.
fn configured(app: &App, file: &ConfigFile) -> Result<PluginSettings> {
    if app.options.may_read_variables(file) {
        return file.plugins(|name| std::env::var(name).ok());
    }
    file.plugins(|name| {
        console::warn(format_args!("`{name}` is not read until you run `schemarouter trust`"));
        Some(format!("${{{name}}}"))
    })
}

fn is_enabled(manifest: &Manifest, settings: &PluginSettings) -> bool {
    match manifest.role {
        Role::Adapter => settings.adapters.contains(&manifest.name),
        _ => settings.backend.as_ref() == Some(&manifest.name),
    }
}

fn text(plugins: &[Listed]) -> String {
    if plugins.is_empty() {
        let own = PluginSettings::user_folder().map(|own| format!("{} or ", own.display()));
        let own = own.unwrap_or_default();
        return format!("No plugins. Put a plugin's folder in {own}one of `plugins.folders`.");
    }
    let rows = plugins.iter().map(|Listed { manifest, enabled }| {
        [
            manifest.name.clone(),
            manifest.role.to_string(),
            if *enabled { "yes" } else { "no" }.to_owned(),
            format!("{} {}", manifest.package, manifest.version),
            manifest.command.join(" "),
            manifest.description.clone(),
        ]
    });
    console::table(["name", "role", "enabled", "package", "command", "description"], rows)
}
