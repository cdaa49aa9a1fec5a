//! A source that is about to be written into a configuration.

use std::path::Path;

use schemarouter::{Secret, network::KeyPlace};
use serde_json::{Map, Value, json};
use sr_model::{Result, ToolSpec, Url};

use crate::secrets::{is_plain_variable, is_secret_label, looks_generated};
use crate::{Config, ConfigFile, HostServers, variables};

/// The keys whose credentials go with calls. Most sources can be read without them.
const CALL_CREDENTIALS: [&str; 2] = ["auth", "trusted_headers"];

/// A new entry for `sources`. Whatever may be a credential becomes a `${NAME}` reference.
#[derive(Clone, Debug)]
pub struct SourceEntry {
    pub(crate) name: String,
    pub(crate) settings: Map<String, Value>,
    /// Each value that was replaced, after the reference that stands for it.
    withheld: Vec<(String, Secret)>,
}

impl SourceEntry {
    /// An entry with no settings.
    pub fn new(name: &str) -> Result<Self> {
        ToolSpec::check_name(name)?;
        Ok(Self { name: name.to_owned(), settings: Map::new(), withheld: Vec::new() })
    }

    /// The servers in an MCP host's settings file. [`HostServers`] also says which were left out.
    pub fn from_mcp_host(path: &Path) -> Result<Vec<Self>> {
        Ok(HostServers::read(path)?.entries)
    }

    /// The name closest to `label` that a source can have.
    pub fn name_from(label: &str) -> String {
        label.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
    }

    /// The source's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The environment variables that it refers to.
    pub fn variables(&self) -> Vec<&str> {
        let names = self.settings.values().flat_map(variables::names);
        names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Whether it has credentials for calls.
    pub fn has_credentials(&self) -> bool {
        CALL_CREDENTIALS.iter().any(|key| self.settings.contains_key(*key))
    }

    /// A configuration at `path` with this source alone, to try it before it is saved.
    ///
    /// Replaced values are put back, and other variables come from `variable`. Credentials for
    /// calls are left out if one of their variables is not set.
    pub fn trial(&self, path: &Path, variable: impl Fn(&str) -> Option<String>) -> Result<Config> {
        let variable = |name: &str| self.typed(name).or_else(|| variable(name));
        let mut settings = self.settings.clone();
        settings.retain(|key, value| {
            !CALL_CREDENTIALS.contains(&key.as_str())
                || variables::names(value).into_iter().all(|name| variable(name).is_some())
        });
        let text = json!({"sources": {&self.name: settings}}).to_string();
        let mut config = ConfigFile::parse(path, text.as_bytes())?.resolve(variable)?;
        config.lock = None;
        Ok(config)
    }

    /// Like [`SourceEntry::trial`], except that the `secrets` of `file` come before `variable`.
    ///
    /// That reads files and runs commands, so `file` must be trusted.
    pub fn trial_with_secrets(
        &self,
        file: &ConfigFile,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Config> {
        let values = file.values(variable)?;
        // A secret that cannot be read must not pass for a variable that is not set.
        for name in self.variables() {
            if file.has_secret(name) && self.typed(name).is_none() {
                values.get(name)?;
            }
        }
        self.trial(file.path(), |name| values.get(name).ok())
    }

    /// The value that the variable `name` replaced.
    fn typed(&self, name: &str) -> Option<String> {
        let typed = self.withheld.iter().find(|(it, _)| *it == variables::reference(name));
        typed.map(|(_, value)| value.expose().to_owned())
    }

    /// Sets a key whose value is no secret.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self
    }

    /// Sets a member of a key, such as `ca_file` of `tls`, to a value that is no secret.
    #[must_use]
    pub fn set_member(mut self, key: &str, name: &str, value: impl Into<Value>) -> Self {
        if let Value::Object(members) = self.settings.entry(key).or_insert(Map::new().into()) {
            members.insert(name.to_owned(), value.into());
        }
        self
    }

    /// Sets `url` or `base_url`.
    pub fn url(mut self, key: &str, url: &str) -> Result<Self> {
        if !url.contains("${") {
            Url::parse(url)?;
        }
        let url = self.query_by_reference(url);
        Ok(self.set(key, url))
    }

    /// Sets `command`.
    #[must_use]
    pub fn command(mut self, words: &[String]) -> Self {
        let before = std::iter::once("").chain(words.iter().map(String::as_str));
        let words = before.zip(words).enumerate();
        let command: Value =
            words.map(|(index, (before, word))| self.word(index, before, word)).collect();
        self.set("command", command)
    }

    /// Adds a variable to the program's environment. A value that is plainly no secret is kept.
    #[must_use]
    pub fn env(mut self, name: &str, value: &str) -> Self {
        let value = match is_plain_variable(name, &variables::without_references(value)) {
            true => value.to_owned(),
            false => self.secret(name, value),
        };
        self.set_member("env", name, value)
    }

    /// Adds a header for calls. An authentication scheme in front of the value is kept.
    #[must_use]
    pub fn trusted_header(self, name: &str, value: &str) -> Self {
        self.header("trusted_headers", name, value)
    }

    /// Adds a header for reading documents. An authentication scheme in front of the value is kept.
    #[must_use]
    pub fn schema_header(self, name: &str, value: &str) -> Self {
        self.header("schema_headers", name, value)
    }

    /// Sets `auth.bearer`.
    #[must_use]
    pub fn bearer(mut self, token: &str) -> Self {
        let token = self.secret("token", token);
        self.set_member("auth", "bearer", token)
    }

    /// Sets `auth.basic`. With no password, the user's name is the credential.
    #[must_use]
    pub fn basic(mut self, username: &str, password: &str) -> Self {
        let username = match password.is_empty() || looks_generated(username) {
            true => self.secret("username", username),
            false => username.to_owned(),
        };
        let password =
            if password.is_empty() { String::new() } else { self.secret("password", password) };
        self.set_member("auth", "basic", json!({"username": username, "password": password}))
    }

    /// Sets `auth.api_key`.
    #[must_use]
    pub fn api_key(mut self, place: KeyPlace, name: &str, value: &str) -> Self {
        let place = match place {
            KeyPlace::Header => "header",
            KeyPlace::Query => "query",
            KeyPlace::Cookie => "cookie",
        };
        let key = json!({"in": place, "name": name, "value": self.secret("api_key", value)});
        self.set_member("auth", "api_key", key)
    }

    /// Sets `auth.oauth`.
    #[must_use]
    pub fn oauth(mut self, token_url: &str, id: &str, secret: &str, scopes: &[String]) -> Self {
        let client = json!({
            "token_url": self.query_by_reference(token_url),
            "client_id": id,
            "client_secret": self.secret("client_secret", secret),
            "scopes": scopes,
        });
        self.set_member("auth", "oauth", client)
    }

    /// Sets `auth.login` to `settings`, which hold no secret, and the client's secret if it has one.
    #[must_use]
    pub fn login(mut self, mut settings: Map<String, Value>, client_secret: Option<&str>) -> Self {
        if let Some(secret) = client_secret {
            settings
                .insert("client_secret".to_owned(), self.secret("client_secret", secret).into());
        }
        self.set_member("auth", "login", settings)
    }

    fn header(mut self, key: &str, name: &str, value: &str) -> Self {
        let value = match value.split_once(' ') {
            Some((scheme, token)) if is_scheme(scheme) => {
                format!("{scheme} {}", self.secret("token", token))
            }
            _ => self.secret(name, value),
        };
        self.set_member(key, name, value)
    }

    /// One word of a command, where credentials hide among paths and options.
    fn word(&mut self, index: usize, before: &str, word: &str) -> String {
        let is_value = before.starts_with('-') && !before.contains('=') && !word.starts_with('-');
        let labelled = word.split_once(['=', ':']).filter(|(label, _)| is_secret_label(label));
        let has_password = word.split_once("://").is_some_and(|(_, rest)| rest.contains('@'));
        if is_value && is_secret_label(before) {
            self.secret(before, word)
        } else if let Some((label, value)) =
            labelled.filter(|(label, _)| !label.contains(['/', '?']))
        {
            let label_and_separator = word.strip_suffix(value.trim_start()).unwrap_or_default();
            format!("{label_and_separator}{}", self.secret(label, value.trim_start()))
        } else if has_password || looks_generated(word) {
            self.secret(&format!("argument_{index}"), word)
        } else if word.contains("://") {
            self.query_by_reference(word)
        } else {
            word.to_owned()
        }
    }

    fn query_by_reference(&mut self, url: &str) -> String {
        let Some((head, query)) = url.split_once('?') else { return url.to_owned() };
        let pairs = query.split('&').map(|pair| match pair.split_once('=') {
            Some((name, value)) if is_secret_label(name) || looks_generated(value) => {
                format!("{name}={}", self.secret(name, value))
            }
            None if looks_generated(pair) => self.secret("token", pair),
            _ => pair.to_owned(),
        });
        format!("{head}?{}", pairs.collect::<Vec<_>>().join("&"))
    }

    /// A reference in place of `value`, unless that is one already.
    ///
    /// The variable starts with the source's name, so that no two sources share one by chance.
    fn secret(&mut self, label: &str, value: &str) -> String {
        if !value.is_empty() && variables::without_references(value).is_empty() {
            return value.to_owned();
        }
        let prefix = format!("{}_", self.name).to_ascii_uppercase();
        let label = label.trim_start_matches('-').to_ascii_uppercase();
        let name = format!("{prefix}{}", label.strip_prefix(&prefix).unwrap_or(&label));
        let (mut reference, mut number) = (variables::reference(&name), 1);
        while self.withheld.iter().any(|(it, other)| *it == reference && other.expose() != value) {
            number += 1;
            reference = variables::reference(&format!("{name}_{number}"));
        }
        self.withheld.push((reference.clone(), value.into()));
        reference
    }
}

fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}
