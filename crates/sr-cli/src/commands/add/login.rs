//! Finds out whether a new source takes a person's login.

use schemarouter::{Error, Result, SourceSettings, contract::ToolSpec};
use serde::Serialize;
use serde_json::{Map, Value, json};
use sr_config::SourceEntry;
use sr_login::{Login, Suggestion};

use super::flags::SourceFlags;

/// A login that a source offers.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Offer {
    /// An MCP server names its authorization server, which `login` will show.
    Discovered,
    /// A document declares one. Only `--login` puts its URLs into the configuration.
    Declared(Suggestion),
}

impl Offer {
    pub(super) async fn of(
        source: &SourceSettings,
        tried: Result<&ToolSpec, &Error>,
    ) -> Option<Self> {
        let error = match tried {
            Ok(tool) if tool.kind() == "mcp" => return None,
            Ok(tool) => {
                let base = source.base_url.as_ref().or(source.url.as_ref())?;
                return Suggestion::of(tool, base).map(Self::Declared);
            }
            Err(error) => error,
        };
        // An MCP server whose URL does not say so was asked for a document, which it may not allow.
        let is_refused = matches!(error.upstream()?.status, Some(401 | 405));
        let url = source.url.as_ref()?;
        let is_document = [".json", ".yaml", ".yml"].iter().any(|end| url.path().ends_with(end));
        let may_be_mcp = source.kind.as_ref().map_or(!is_document, |kind| kind == "mcp");
        let client = source.client().ok().filter(|_| is_refused && may_be_mcp)?;
        Login::is_offered_at(&client, url, true).await.then_some(Self::Discovered)
    }

    /// The entry with this login, unless the person has yet to accept it.
    pub(super) fn applied(&self, entry: &SourceEntry, flags: &SourceFlags) -> Option<SourceEntry> {
        let (entry, mut login) = match self {
            Self::Discovered => (entry.clone().set("kind", "mcp"), Map::new()),
            Self::Declared(_) if flags.login.is_none() => return None,
            Self::Declared(suggestion) => (entry.clone(), json!(suggestion).as_object()?.clone()),
        };
        if !flags.scopes.is_empty() {
            login.insert("scopes".to_owned(), flags.scopes.clone().into());
        }
        login.extend(flags.login.as_deref().map(|id| ("client_id".to_owned(), Value::from(id))));
        Some(entry.login(login, flags.client_secret.as_deref()))
    }

    /// What the person should know, and do next.
    pub(super) fn advice(&self, name: &str, is_applied: bool, flags: &SourceFlags) -> Vec<String> {
        let next = format!("Run `schemarouter login {name}`.");
        let Self::Declared(it) = self else { return vec![format!("It needs a login. {next}")] };
        let urls = [&it.issuer, &it.authorization_url, &it.device_authorization_url, &it.token_url];
        let urls: Vec<_> = urls.into_iter().flatten().map(String::as_str).collect();
        let mut lines = vec![format!("The document declares a login at {}", urls.join(" and "))];
        for (calls, scopes) in [("Reads", &it.scopes), ("Writes also", &it.write_scopes)] {
            if !scopes.is_empty() && flags.scopes.is_empty() {
                lines.push(format!("{calls} need the scopes: {}", scopes.join(" ")));
            }
        }
        lines.push(match is_applied {
            true => next,
            false => "To accept it, register an OAuth application there, and run the same command \
                      with --replace and --login CLIENT_ID."
                .to_owned(),
        });
        lines
    }
}
