//! SchemaRouter as an MCP client: the suite starts a server, and this program as its user.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Exemption, Side};
use crate::interop::BINARY_VARIABLE;
use crate::interop::cli::Cli;
use crate::interop::lab::Lab;
use crate::interop::login::Pending;
use crate::process;

const EXEMPTIONS: &[Exemption] = &[
    Exemption {
        names: &["auth/2025-03-26-"],
        reason: "that revision is not run: a server's own metadata is read, but no endpoint is guessed",
    },
    Exemption {
        names: &["auth/client-credentials-"],
        reason: "an extension in which the server says where a client's secret goes; `auth.oauth` takes that URL from the configuration",
    },
    Exemption {
        names: &["auth/dpop", "auth/enterprise-managed-authorization", "auth/wif-jwt-bearer"],
        reason: "optional extensions that are not offered: tokens are bearer tokens, and no assertion is signed or redeemed",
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

/// The suite expects this id where a server takes metadata documents. Nobody fetches it.
const CLIENT_DOCUMENT: &str = "https://conformance-test.local/client-metadata.json";
/// A person gives up on a server that wants one login after another.
const MOST_LOGINS: usize = 3;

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
    if let Some(scenario) =
        env::var("MCP_CONFORMANCE_SCENARIO").unwrap_or_default().strip_prefix("auth/")
    {
        return log_in_and_call(&binary, url, scenario);
    }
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

/// Adds the server as a person would, and logs in whenever a call asks for that.
fn log_in_and_call(binary: &Path, url: &str, scenario: &str) -> Result<()> {
    let context = env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_else(|_| "{}".to_owned());
    let mut login: Map<String, Value> = serde_json::from_str(&context)?;
    login.retain(|key, _| ["client_id", "client_secret", "issuer"].contains(&key.as_str()));
    if scenario == "basic-cimd" {
        login.insert("client_metadata_url".to_owned(), CLIENT_DOCUMENT.into());
    }
    let (is_plain, mut configuration) = (login.is_empty(), json!({"policy": [{"allow": "*"}]}));
    if let Some(sections) = configuration.as_object_mut().filter(|_| !is_plain) {
        let source = json!({"url": url, "auth": {"login": login}});
        sections.insert("sources".to_owned(), json!({"suite": source}));
    }
    let cli = Cli::new(binary, &configuration)?;
    if is_plain {
        cli.json(&["add", "suite", url])?;
    }
    for _ in 0..MOST_LOGINS {
        let login = Pending::start(&cli, "suite", "--no-browser")?;
        // The suite's server asks the person nothing, so following its redirect is all a browser does.
        process::output(Command::new("node").args(["-e", "fetch(process.argv[1])", login.url()]))?;
        login.result(0)?;
        match cli.call("suite.test-tool", json!({}), &[]) {
            Err(error) if error.to_string().contains("login_required") => {}
            called => return called.map(drop),
        }
    }
    bail!("{MOST_LOGINS} logins were not enough")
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
