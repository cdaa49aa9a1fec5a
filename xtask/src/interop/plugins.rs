//! The example plugins, which are written in Python.

use anyhow::Result;
use serde_json::json;

use super::lab::{Lab, has, mentions, same};

pub(super) fn run(lab: &Lab) -> Result<()> {
    let table = tempfile::NamedTempFile::new()?;
    std::fs::write(&table, "name,country\nOsaka,Japan\nLyon,France")?;
    let examples = lab.root.join("crates/sr-plugin/examples");
    let plugins =
        json!({"folders": [examples], "adapters": ["csv-table"], "backend": "word-overlap"});
    let settings = json!({"file": table.path()});
    let sources =
        json!({"cities": {"plugin": "csv-table", "settings": settings, "read_only": ["find_*"]}});
    let reader = lab.cli(&json!({"plugins": plugins, "sources": sources}))?;
    let writer =
        lab.cli(&json!({"plugins": plugins, "sources": sources, "policy": [{"allow": "*"}]}))?;
    let in_japan = || reader.call("cities.find_rows", json!({"country": "Japan"}), &["name"]);
    let kobe = || json!({"name": "神戸", "country": "Japan"});

    lab.check("the adapter describes its endpoints", || reader.imports(2));
    lab.check("an unclassified endpoint is refused by default", || {
        reader.fails("cities.append_row", kobe(), "policy_denied", "not_sent")?;
        same(&in_japan()?, json!([{"name": "Osaka"}]))
    });
    lab.check("an allowed call takes effect", || {
        writer.call("cities.append_row", kobe(), &[])?;
        same(&in_japan()?, json!([{"name": "Osaka"}, {"name": "神戸"}]))
    });
    lab.check("the backend picks an endpoint, or abstains", || {
        let plan = reader.json(&["plan", "find cities"])?;
        has(&plan, "/calls/0/route", "cities.find_rows")?;
        mentions(&plan, "decision backend")?;
        has(&reader.json(&["plan", "book flights between big cities"])?, "/calls", json!([]))
    });
    Ok(())
}
