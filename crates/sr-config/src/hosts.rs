//! The server list in an MCP host's settings file.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use sr_model::Result;
use sr_resolve::Document;

use crate::{SourceEntry, decode::Decoder, invalid_config, variables};

/// Where hosts keep the list.
const PLACES: &[&str] = &["/mcpServers", "/servers", "/mcp/servers"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Server {
    command: Option<String>,
    args: Vec<Value>,
    env: IndexMap<String, Value>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: IndexMap<String, Value>,
    disabled: bool,
}

/// An entry for each server that the host has not disabled.
pub(crate) fn entries(document: &Document) -> Result<Vec<SourceEntry>> {
    let decoder = Decoder { document, expansions: &[] };
    let found = PLACES.iter().find_map(|place| Some((place, document.root().pointer(place)?)));
    let (place, list) =
        found.ok_or_else(|| invalid_config(format!("{} has no `mcpServers`", document.name())))?;
    let servers: IndexMap<String, Server> = decoder.decode(place, list.clone())?;
    let enabled = servers.iter().filter(|(_, server)| !server.disabled);
    enabled
        .map(|(name, server)| {
            entry(name, server).map_err(|e| e.context(format!("server `{name}`")))
        })
        .collect()
}

fn entry(name: &str, server: &Server) -> Result<SourceEntry> {
    let mut entry = SourceEntry::new(&SourceEntry::name_from(name))?;
    if let Some(program) = &server.command {
        let arguments = server.args.iter().map(text);
        entry = entry.command(&[program.clone()].into_iter().chain(arguments).collect::<Vec<_>>());
        entry = server.env.iter().fold(entry, |entry, (name, value)| entry.env(name, &text(value)));
        entry = server.cwd.iter().fold(entry, |entry, cwd| entry.set("cwd", cwd.as_str()));
    } else {
        let url =
            server.url.as_ref().ok_or_else(|| invalid_config("it has no `command` or `url`"))?;
        entry = entry.url("url", &references(url))?.set("kind", "mcp");
        for (name, value) in &server.headers {
            entry = entry.trusted_header(name, &text(value));
        }
    }
    Ok(entry)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), references)
}

/// Hosts also write `${env:NAME}`, `${input:some-id}` and `${NAME:-default}`.
fn references(text: &str) -> String {
    let mut pieces = text.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |so_far, piece| {
        let Some((inside, after)) = piece.split_once('}') else {
            return format!("{so_far}$${{{piece}");
        };
        let name = inside.split(":-").next().and_then(|name| name.rsplit(':').next());
        format!("{so_far}{}{after}", variables::reference(name.unwrap_or_default()))
    })
}
