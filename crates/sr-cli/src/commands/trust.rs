//! `schemarouter trust`

use schemarouter::Result;
use serde_json::json;
use sr_config::{ConfigFile, TrustStore};

use crate::App;

pub(crate) fn run(app: &App) -> Result<()> {
    let file = ConfigFile::read(&app.options.config_path())?;
    TrustStore::for_user()?.trust(&file)?;
    let (path, privileges) = (file.path().display().to_string(), file.privileges());
    app.console.result(&json!({"ok": true, "trusted": path, "privileges": privileges}), || {
        let listed: String =
            privileges.iter().map(|privilege| format!("\n  {privilege}")).collect();
        format!("Trusted {path} until its settings change.{listed}")
    });
    Ok(())
}
