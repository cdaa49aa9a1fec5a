//! SchemaRouter as an MCP client: the suite starts a server, and this program as its user.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Exemption, Side};
use crate::interop::BINARY_VARIABLE;
use crate::interop::cli::Cli;
use crate::interop::lab::Lab;

const EXEMPTIONS: &[Exemption] = &[
    Exemption {
        names: &["auth/"],
        reason: "a server never chooses where credentials go, so there is no OAuth discovery or browser flow",
    },
    Exemption {
        names: &["elicitation-sep1034-client-defaults", "sep-2322-client-request-state"],
        reason: "the client offers no elicitation: a source cannot put questions to the user",
    },
    Exemption {
        names: &["json-schema-2020-12-preservation"],
        reason: "it wants a schema back verbatim, and contracts are normalised (no `$schema` or `$anchor`)",
    },
];

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    // The suite hands its command to a shell; a variable keeps the path out of the shell's syntax.
    let subject = r#"--command="$XTASK" conformance-client"#.to_owned();
    Side { lab, role: "client", subject, exemptions: EXEMPTIONS }.run_each()
}

/// The calls that a scenario asks for by name.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wishes {
    tool_calls: Vec<ToolCall>,
}

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    arguments: Map<String, Value>,
}

/// Imports the server, then makes the calls that the scenario asks for, or else calls every tool.
pub(crate) fn act(url: &str) -> Result<()> {
    let binary = PathBuf::from(env::var_os(BINARY_VARIABLE).context("no binary is named")?);
    let sources = json!({"suite": {"url": url, "kind": "mcp"}});
    let cli = Cli::new(&binary, &json!({"sources": sources, "policy": [{"allow": "*"}]}))?;
    let wishes: Wishes = match env::var("MCP_CONFORMANCE_CONTEXT") {
        Ok(context) => serde_json::from_str(&context)?,
        Err(_) => Wishes::default(),
    };

    if wishes.tool_calls.is_empty() {
        for endpoint in cli.endpoints()?.into_iter().filter(|endpoint| endpoint.callable) {
            let description = cli.json(&["describe", &endpoint.route])?;
            let schema = description.get("input_schema").context("no input schema")?;
            cli.call(&endpoint.route, sample(schema), &[])?;
        }
    }
    for ToolCall { name, mut arguments } in wishes.tool_calls {
        // One scenario gives null for a boolean. Validation refuses that, so it is left out.
        arguments.retain(|_, value| !value.is_null());
        cli.call(&format!("suite.{name}"), arguments.into(), &[])?;
    }
    Ok(())
}

/// A small value of the schema's type, with its required properties.
fn sample(schema: &Value) -> Value {
    match schema.get("type").and_then(Value::as_str) {
        Some("object") => {
            let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
            let property = |name| Some((name, sample(schema.get("properties")?.get(name)?)));
            required.filter_map(Value::as_str).filter_map(property).collect()
        }
        Some("integer" | "number") => json!(2),
        Some("boolean") => json!(true),
        Some("array") => json!([]),
        _ => json!("text"),
    }
}
