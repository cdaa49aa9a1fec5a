//! A FastMCP server over Streamable HTTP.

use anyhow::Result;
use serde_json::json;

use super::lab::{Lab, mentions, same};

pub(super) fn run(lab: &Lab) -> Result<()> {
    let (_server, origin) = lab.serve_script("fastmcp_server.py")?;
    let source = json!({"url": origin + "/mcp", "read_only": ["forecast"]});
    let cli = lab.cli(&json!({"sources": {"weather": source}}))?;

    lab.check("imports every page of its tools", || cli.imports(3));
    lab.check("nested output is validated and projected", || {
        let arguments = json!({"place": {"city": "Busan"}, "days": 2});
        let forecast = cli.call("weather.forecast", arguments, &["place.city", "days[].high"])?;
        same(&forecast, json!({"place.city": "Busan", "days": [{"high": 20}, {"high": 21}]}))
    });
    lab.check("a tool's error keeps its text", || {
        let arguments = json!({"place": {"city": "Atlantis"}});
        mentions(
            &cli.fails("weather.forecast", arguments, "upstream_error", "unknown")?,
            "No station",
        )
    });
    lab.check("its read-only annotation grants nothing", || {
        cli.fails("weather.stations", json!({}), "policy_denied", "not_sent").map(drop)
    });
    Ok(())
}
