//! SchemaRouter as an MCP server: the gateway in direct mode, in front of the tools that the
//! suite expects.

use anyhow::Result;
use serde_json::json;

use super::{Exemption, Side};
use crate::interop::lab::Lab;

const EXEMPTIONS: &[Exemption] = &[
    Exemption {
        names: &[
            "resources-",
            "sep-2164-resource-not-found",
            "prompts-",
            "completion-",
            "input-required-result-non-tool-request",
            "caching:sep-2549-prompts-",
            "caching:sep-2549-resources-",
        ],
        reason: "the gateway offers tools only",
    },
    Exemption {
        names: &["logging-", "tools-call-with-logging", "tools-call-with-progress"],
        reason: "it sends hosts no log and no progress",
    },
    Exemption {
        names: &[
            "tools-call-sampling",
            "tools-call-elicitation",
            "elicitation-sep",
            "input-required-result-basic-",
            "input-required-result-multi",
            "input-required-result-capability-check",
            "input-required-result-ignore-extra-params",
        ],
        reason: "they prescribe the question, and it asks for nothing but an approval",
    },
    Exemption {
        names: &[
            "server-stateless:sep-2575-server-rejects-undeclared-capability",
            "server-stateless:sep-2575-missing-capability-http-400",
        ],
        reason: "no tool needs a capability: without elicitation a call is parked",
    },
    Exemption {
        names: &["server-stateless:sep-2575-server-sends-tools-list-changed"],
        reason: "it needs a call that changes the tools, and only a watch or a reload does",
    },
    Exemption {
        names: &["server-sse-polling"],
        reason: "a call is answered in one JSON body, so there is no stream to resume",
    },
    Exemption {
        names: &["json-schema-2020-12", "http-custom-header-server-validation"],
        reason: "schemas are adapted for hosts: no `$schema`, `$anchor`, `x-mcp-header` or root `allOf`",
    },
];

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    let (_upstream, origin) = lab.serve_script("conformance_tools.py")?;
    // The source's name supplies the `test_` in the tool names that the suite calls.
    let sources = json!({"test": {"url": origin + "/mcp", "read_only": ["*"]}});
    let policy = json!([{"ask": ["test.input_required_*", "test.streaming_elicitation"]}]);
    let cli = lab.cli(&json!({"sources": sources, "policy": policy}))?;
    let (_gateway, url) = cli.serve("direct")?;
    Side { lab, role: "server", subject: format!("--url={url}"), exemptions: EXEMPTIONS }
        .run_together()
}
