//! Configured headers, in two types that cannot be mixed up.

use std::collections::BTreeMap;

use http::header::{ACCEPT, ACCEPT_LANGUAGE, CONTENT_TYPE, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;
use sr_model::Result;
use sr_model::wire::is_framing_header;

use crate::Secret;
use crate::failure::invalid_config;

/// Headers for reading a source's documents. They never go with a call.
///
/// ```compile_fail,E0308
/// sr_transport::Credentials::new(&sr_transport::SchemaHeaders::default(), &Default::default());
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct SchemaHeaders(pub(crate) Entries);

impl SchemaHeaders {
    /// Sets a header.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Secret>) {
        self.0.insert(name.into(), value.into());
    }

    /// Whether `secret` is part of any of them.
    pub fn hold(&self, secret: &Secret) -> bool {
        self.0.values().any(|value| value.expose().contains(secret.expose()))
    }
}

/// Headers for calls. They never go with a request for a document.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct TrustedHeaders(pub(crate) Entries);

impl TrustedHeaders {
    /// Sets a header.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Secret>) {
        self.0.insert(name.into(), value.into());
    }

    /// The names and values, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Secret)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// These headers, with those of `other` added or taking their place.
    #[must_use]
    pub fn overlaid(&self, other: &Self) -> Self {
        let mut entries = self.0.clone();
        entries.retain(|name, _| !other.0.keys().any(|new| new.eq_ignore_ascii_case(name)));
        entries.extend(other.0.clone());
        Self(entries)
    }
}

type Entries = BTreeMap<String, Secret>;

/// Whether a header only negotiates a format. Masking `application/json` would wreck documents.
pub(crate) fn is_negotiation(name: &str) -> bool {
    [ACCEPT, ACCEPT_LANGUAGE, CONTENT_TYPE, USER_AGENT].iter().any(|header| header == name)
}

/// Checks a configured header and adds it. An error never quotes the value.
pub(crate) fn add_configured(headers: &mut HeaderMap, name: &str, value: &str) -> Result<()> {
    // A malformed name may well be a whole `Name: value` line, so it is not quoted either.
    let name = HeaderName::try_from(name).map_err(|_| {
        invalid_config("a configured header name holds a character that names cannot have")
            .with_help("write each header as a name and a separate value")
    })?;
    if is_framing_header(name.as_str()) {
        return Err(invalid_config(format!("the `{name}` header cannot be configured"))
            .with_help("the HTTP client writes it; remove it"));
    }
    if headers.contains_key(&name) {
        return Err(invalid_config(format!("the `{name}` header is configured twice"))
            .with_help("keep it in either the headers or `auth`"));
    }
    let value = sensitive(value).ok_or_else(|| {
        invalid_config(format!("the value of the `{name}` header holds a control character"))
    })?;
    headers.insert(name, value);
    Ok(())
}

/// A header value that `Debug` hides. The line break that ends a token read from a file is dropped.
pub(crate) fn sensitive(value: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(value.trim()).ok()?;
    value.set_sensitive(true);
    Some(value)
}
