//! The server list in an MCP host's settings file.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_model::Result;

use crate::{SourceEntry, decode::Decoder, invalid_config, storage, variables};

/// Where hosts keep the list.
const PLACES: &[&str] = &["/mcpServers", "/servers", "/mcp/servers"];

/// The servers that an MCP host's settings file lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HostServers {
    /// An entry for each server that can be a source.
    pub entries: Vec<SourceEntry>,
    /// The others.
    pub skipped: Vec<SkippedServer>,
}

/// A host's server that does not become a source.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkippedServer {
    /// The host's name for it.
    pub name: String,
    /// Why not.
    pub reason: &'static str,
}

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
    r#type: Option<String>,
    #[serde(alias = "transportType")]
    transport: Value,
    disabled: bool,
    enabled: Option<bool>,
}

impl HostServers {
    /// Reads the file's `mcpServers` or `servers`.
    pub fn read(path: &Path) -> Result<Self> {
        let document = &storage::parse(path, &storage::read(path)?)?;
        let found = PLACES.iter().find_map(|place| Some((place, document.root().pointer(place)?)));
        let (place, list) = found
            .ok_or_else(|| invalid_config(format!("{} has no `mcpServers`", document.name())))?;
        let servers: IndexMap<String, Server> =
            Decoder { document, expansions: &[] }.decode(place, list.clone())?;
        let mut host = Self::default();
        for (name, server) in servers {
            match server.reason_to_skip() {
                Some(reason) => host.skipped.push(SkippedServer { name, reason }),
                None => host.entries.push(
                    entry(&name, &server).map_err(|e| e.context(format!("server `{name}`")))?,
                ),
            }
        }
        Ok(host)
    }
}

impl Server {
    fn reason_to_skip(&self) -> Option<&'static str> {
        if self.disabled || self.enabled == Some(false) {
            return Some("the host has it disabled");
        }
        if self.command.as_ref().is_some_and(|program| !program.is_empty()) {
            return None;
        }
        let Some(url) = self.url.as_deref() else { return Some("it has no `command` or `url`") };
        let path = url.split('?').next().unwrap_or(url).trim_end_matches('/');
        let declared = self.r#type.as_deref().or(self.transport.as_str()).map(str::to_lowercase);
        match declared.as_deref().or(path.ends_with("/sse").then_some("sse")) {
            Some("sse") => Some(
                "it uses the old SSE transport, which is not supported; \
                 add its Streamable HTTP URL, which often ends in /mcp",
            ),
            _ if url.starts_with("ws") => Some("it uses WebSocket, which is not supported"),
            _ => None,
        }
    }
}

fn entry(name: &str, server: &Server) -> Result<SourceEntry> {
    let mut entry = SourceEntry::new(&SourceEntry::name_from(name))?;
    if let Some(program) = server.command.as_ref().filter(|program| !program.is_empty()) {
        let arguments = server.args.iter().map(text);
        entry = entry.command(&[program.clone()].into_iter().chain(arguments).collect::<Vec<_>>());
        entry = server.env.iter().fold(entry, |entry, (name, value)| entry.env(name, &text(value)));
        entry = server.cwd.iter().fold(entry, |entry, cwd| entry.set("cwd", cwd.as_str()));
    } else {
        let url = server.url.as_deref().unwrap_or_default();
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
