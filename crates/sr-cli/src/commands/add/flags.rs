//! The flags of `add` that become a source's settings.

use std::path::Path;

use clap::Args;
use schemarouter::{Result, network::KeyPlace};
use sr_config::SourceEntry;

use crate::{
    configure::is_url,
    options::{Options, header, pair},
    setup::usage,
};

#[derive(Args)]
pub(super) struct SourceFlags {
    /// The path or URL of its document or server
    #[arg(value_name = "SOURCE", required_unless_present_any = ["from", "program"])]
    place: Option<String>,
    /// The command of an MCP server that speaks on stdio
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "place")]
    program: Vec<String>,
    /// The protocol, such as openapi or mcp, where it cannot be detected
    #[arg(long, value_parser = kind)]
    kind: Option<String>,
    /// A variable for the command; a value that is plainly no secret is saved (repeatable)
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = pair)]
    environment: Vec<(String, String)>,
    /// A header for calls (repeatable)
    #[arg(long = "header", value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// A header for reading the document (repeatable)
    #[arg(long = "schema-header", value_name = "NAME: VALUE")]
    schema_headers: Vec<String>,
    /// Authenticate calls with a bearer token
    #[arg(long, value_name = "TOKEN", conflicts_with_all = ["basic", "oauth_client"])]
    bearer: Option<String>,
    /// Authenticate calls with a user's name and password
    #[arg(long, value_name = "USER:PASSWORD", conflicts_with = "oauth_client")]
    basic: Option<String>,
    /// Authenticate calls with a key; PLACE is header (the default), query or cookie
    #[arg(long, value_name = "[PLACE:]NAME=VALUE")]
    api_key: Option<String>,
    /// Authenticate calls with OAuth client credentials
    #[arg(long, value_name = "ID:SECRET", group = "client", requires = "token_url")]
    oauth_client: Option<String>,
    /// Where the OAuth client gets its tokens
    #[arg(long, value_name = "URL", requires = "oauth_client")]
    token_url: Option<String>,
    /// Accept the login that the source offers, as the OAuth client with this id
    #[arg(long, value_name = "CLIENT_ID", group = "client", conflicts_with_all = ["bearer", "basic", "no_check", "from"])]
    pub(super) login: Option<String>,
    /// That client's secret, if it has one
    #[arg(long, value_name = "SECRET", requires = "login")]
    pub(super) client_secret: Option<String>,
    /// A scope that the OAuth client asks for (repeatable)
    #[arg(long = "scope", value_name = "SCOPE", requires = "client")]
    pub(super) scopes: Vec<String>,
    /// Trust the certificate authorities in this PEM file too
    #[arg(long, value_name = "FILE")]
    ca_file: Option<String>,
    /// Present this client certificate
    #[arg(long, value_name = "FILE", requires = "key_file")]
    cert_file: Option<String>,
    /// The client certificate's private key
    #[arg(long, value_name = "FILE", requires = "cert_file")]
    key_file: Option<String>,
    /// Correct the document with this OpenAPI Overlay file (repeatable)
    #[arg(long = "overlay", value_name = "FILE")]
    overlays: Vec<String>,
    /// The folder that a file's references may reach
    #[arg(long, value_name = "FOLDER")]
    ref_root: Option<String>,
    /// Give a document from a URL the larger limits of a local file
    #[arg(long)]
    large: bool,
    /// The deadline of each request [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<std::num::NonZeroU64>,
}

impl SourceFlags {
    pub(super) fn entry(&self, name: &str, options: &Options) -> Result<SourceEntry> {
        let config = options.config_path();
        let path = |typed: &String| path_setting(typed, &config);
        let mut entry = SourceEntry::new(name)?;
        entry = match &self.place {
            Some(url) if is_url(url) => entry.url("url", url)?,
            Some(file) => {
                entry.set("file", path(file).map_err(|e| e.with_help("a command goes after `--`"))?)
            }
            None => entry.command(&self.program),
        };
        entry = self.kind.iter().fold(entry, |entry, kind| entry.set("kind", kind.as_str()));
        if let Some(base_url) = &options.base_url {
            entry = entry.url("base_url", base_url)?;
        }
        if options.external_refs || self.ref_root.is_some() {
            entry = entry.set("external_refs", true);
        }
        if let Some(folder) = &self.ref_root {
            entry = entry.set("ref_root", path(folder)?);
        }
        if !self.overlays.is_empty() {
            let overlays: Result<Vec<_>> = self.overlays.iter().map(path).collect();
            entry = entry.set("overlays", overlays?);
        }
        let tls = [
            ("ca_file", &self.ca_file),
            ("cert_file", &self.cert_file),
            ("key_file", &self.key_file),
        ];
        for (key, file) in tls {
            if let Some(file) = file {
                entry = entry.set_member("tls", key, path(file)?);
            }
        }
        if self.large {
            entry = entry.set_member("limits", "profile", "large");
        }
        entry = self.timeout.iter().fold(entry, |entry, it| entry.set("timeout_seconds", it.get()));
        entry = self.with_credentials(entry)?;
        Ok(self.environment.iter().fold(entry, |entry, (name, value)| entry.env(name, value)))
    }

    /// Unlike clap's errors, these do not quote what was typed.
    fn with_credentials(&self, mut entry: SourceEntry) -> Result<SourceEntry> {
        for text in &self.headers {
            let (name, value) = header(text)?;
            entry = entry.trusted_header(name, value);
        }
        entry = self.bearer.iter().fold(entry, |entry, token| entry.bearer(token));
        if let Some(text) = &self.basic {
            let (user, password) =
                text.split_once(':').ok_or_else(|| usage("write `--basic` as USER:PASSWORD"))?;
            entry = entry.basic(user, password);
        }
        if let Some(text) = &self.api_key {
            let (place, name, value) = api_key(text).ok_or_else(|| {
                usage("write `--api-key` as NAME=VALUE, query:NAME=VALUE or cookie:NAME=VALUE")
            })?;
            entry = entry.api_key(place, name, value);
        }
        if let Some((client, url)) = self.oauth_client.as_ref().zip(self.token_url.as_ref()) {
            let (id, secret) = client
                .split_once(':')
                .ok_or_else(|| usage("write `--oauth-client` as ID:SECRET"))?;
            entry = entry.oauth(url, id, secret, &self.scopes);
        }
        for text in &self.schema_headers {
            let (name, value) = header(text)?;
            entry = entry.schema_header(name, value);
        }
        Ok(entry)
    }
}

fn kind(text: &str) -> Result<String, String> {
    let kinds = schemarouter::AnyProtocol::protocols().kinds();
    let known = kinds.iter().find(|kind| *kind == text).cloned();
    known.ok_or_else(|| format!("the kinds are: {}", kinds.join(", ")))
}

/// A bare key that ends in base64's padding must not be saved as a name.
fn api_key(text: &str) -> Option<(KeyPlace, &str, &str)> {
    let (name, value) = text.split_once('=').filter(|(_, value)| value.contains(|c| c != '='))?;
    match name.split_once(':').unwrap_or(("header", name)) {
        ("header", name) => Some((KeyPlace::Header, name, value)),
        ("query", name) => Some((KeyPlace::Query, name, value)),
        ("cookie", name) => Some((KeyPlace::Cookie, name, value)),
        _ => None,
    }
}

/// A path as typed, unless the configuration is in another folder and would read it differently.
fn path_setting(typed: &str, config: &Path) -> Result<String> {
    let found = Path::new(typed)
        .canonicalize()
        .map_err(|error| usage(format!("cannot read {typed}: {error}")))?;
    let same_meaning = config.with_file_name(typed).canonicalize().is_ok_and(|path| path == found);
    Ok(if same_meaning { typed.to_owned() } else { found.display().to_string() })
}
