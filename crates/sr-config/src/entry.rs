//! A source that is about to be written into a configuration.

use std::path::Path;

use serde_json::{Map, Value};
use sr_model::{Result, ToolSpec, Url};

use crate::{hosts, storage, variables};

/// A new entry for `sources`. Whatever may be a credential becomes a `${NAME}` reference.
#[derive(Clone, Debug)]
pub struct SourceEntry {
    pub(crate) name: String,
    pub(crate) settings: Map<String, Value>,
}

impl SourceEntry {
    /// An entry with no settings.
    pub fn new(name: &str) -> Result<Self> {
        ToolSpec::check_name(name)?;
        Ok(Self { name: name.to_owned(), settings: Map::new() })
    }

    /// The servers in an MCP host's settings file.
    pub fn from_mcp_host(path: &Path) -> Result<Vec<Self>> {
        hosts::entries(&storage::parse(path, &storage::read(path)?)?)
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
        self.settings.values().flat_map(variables::names).collect()
    }

    /// Sets a key whose value is no secret.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self
    }

    /// Sets `url` or `base_url`.
    pub fn url(self, key: &str, url: &str) -> Result<Self> {
        if !url.contains("${") {
            Url::parse(url)?;
        }
        let url = self.query_by_reference(url);
        Ok(self.set(key, url))
    }

    /// Sets `command`.
    #[must_use]
    pub fn command(self, words: &[String]) -> Self {
        let before = std::iter::once("").chain(words.iter().map(String::as_str));
        let words = before.zip(words).enumerate();
        let command: Value =
            words.map(|(index, (before, word))| self.word(index, before, word)).collect();
        self.set("command", command)
    }

    /// Adds a variable to the program's environment.
    #[must_use]
    pub fn env(self, name: &str, value: &str) -> Self {
        let value = self.secret(name, value);
        self.set_member("env", name, value)
    }

    /// Adds a header for calls. An authentication scheme in front of the value is kept.
    #[must_use]
    pub fn trusted_header(self, name: &str, value: &str) -> Self {
        let value = match value.split_once(' ') {
            Some((scheme, token)) if is_scheme(scheme) => {
                format!("{scheme} {}", self.secret("token", token))
            }
            _ => self.secret(name, value),
        };
        self.set_member("trusted_headers", name, value)
    }

    fn set_member(mut self, key: &str, name: &str, value: String) -> Self {
        if let Value::Object(members) = self.settings.entry(key).or_insert(Map::new().into()) {
            members.insert(name.to_owned(), value.into());
        }
        self
    }

    /// One word of a command, where credentials hide among paths and options.
    fn word(&self, index: usize, before: &str, word: &str) -> String {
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

    fn query_by_reference(&self, url: &str) -> String {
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

    /// The variable starts with the source's name, so that no two sources share one by chance.
    fn secret(&self, label: &str, value: &str) -> String {
        let prefix = format!("{}_", self.name).to_ascii_uppercase();
        let label = label.trim_start_matches('-').to_ascii_uppercase();
        by_reference(value, &format!("{prefix}{}", label.strip_prefix(&prefix).unwrap_or(&label)))
    }
}

/// `${NAME}` in place of `value`, unless that is a reference already.
fn by_reference(value: &str, name: &str) -> String {
    if matches!(variables::names(&value.into()).as_slice(), [only] if value == format!("${{{only}}}"))
    {
        return value.to_owned();
    }
    variables::reference(name)
}

fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

fn is_secret_label(label: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "auth",
        "authorization",
        "bearer",
        "cookie",
        "credentials",
        "key",
        "pass",
        "password",
        "pat",
        "secret",
        "sig",
        "signature",
        "token",
    ];
    let label = label.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| label.ends_with(ending))
}

/// Whether a text has the long run of mixed letters and digits that tokens have and names lack.
fn looks_generated(text: &str) -> bool {
    const SHORTEST: usize = 16;
    text.replace('-', "").split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= SHORTEST && digits >= 3 && digits < run.len()
    })
}
