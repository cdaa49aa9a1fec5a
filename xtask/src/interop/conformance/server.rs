//! SchemaRouter as an MCP server: the gateway in direct mode, in front of the tools that the
//! suite expects.

use anyhow::Result;
use serde_json::json;

use super::{Exemption, Side};
use crate::interop::lab::Lab;

const EXEMPTIONS: &[Exemption] = &[Exemption {
    names: &["resources-", "sep-2164-resource-not-found", "prompts-", "completion-", "logging-"],
    reason: "the gateway offers tools only",
}];

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    let (_upstream, origin) = lab.serve_script("conformance_tools.py")?;
    // The source's name supplies the `test_` in the tool names that the suite calls.
    let sources = json!({"test": {"url": origin + "/mcp", "read_only": ["*"]}});
    let cli = lab.cli(&json!({"sources": sources}))?;
    let (_gateway, url) = cli.serve("direct")?;
    Side { lab, role: "server", subject: format!("--url={url}"), exemptions: EXEMPTIONS }.run()
}
