//! `schemarouter propose --approve`

use std::{fs, io::Write, path::Path};

use schemarouter::{
    Result, Url,
    proposals::{Approval, Proposal},
};
use serde_json::{Value, json};
use sr_config::SourceEntry;

use super::{Propose, SUFFIX};
use crate::{
    App,
    commands::add,
    console,
    setup::{local_failure, usage},
};

pub(super) fn run(command: &Propose, file: &Path, app: &App) -> Result<()> {
    let base_url = app.options.base_url.as_deref().ok_or_else(|| {
        usage("approval needs `--base-url`").with_help("a page does not decide where calls go")
    })?;
    let approval = Approval::new(Url::parse(base_url)?);
    let approval = match (command.with_writes, command.without_writes) {
        (true, _) => approval.with_writes(),
        (_, true) => approval.without_writes(),
        _ => approval,
    };
    let document = read(file).map_err(|error| error.context(file.display()))?.approve(&approval)?;

    let name = command.name.clone().unwrap_or_else(|| name_of(file));
    let saved = format!("{name}.openapi.json");
    let entry = SourceEntry::new(&name)?.set("file", saved.as_str()).url("base_url", base_url)?;
    let config = app.options.config_path();
    let path = config.with_file_name(&saved);
    create(&path, &document)?;
    add::save(&config, &[entry], false).inspect_err(|_| _ = fs::remove_file(&path))?;

    let (path, config) = (path.display().to_string(), config.display());
    app.console.result(&json!({"ok": true, "added": [name], "file": path}), || {
        format!("Wrote {path}, which you can edit, and added {name} to {config}.")
    });
    Ok(())
}

fn read(file: &Path) -> Result<Proposal> {
    let bytes = fs::read(file).map_err(|error| usage(format!("cannot read it: {error}")))?;
    let saved = sr_resolve::parse_json(&bytes);
    Proposal::from_json(&saved.map_err(|error| usage(format!("not a proposal: {error}")))?.value)
}

fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    SourceEntry::name_from(name.trim_end_matches(SUFFIX).trim_end_matches(".json"))
}

/// An earlier document may have been edited by hand, so it is never replaced.
fn create(path: &Path, document: &Value) -> Result<()> {
    fs::File::create_new(path)
        .and_then(|mut file| writeln!(file, "{}", console::pretty(document)))
        .map_err(|error| {
            local_failure(&format!("create {}", path.display()), &error)
                .with_help("if the name is taken, choose another with `--name`")
        })
}
