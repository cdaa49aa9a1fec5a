//! Removes secrets from what an upstream sends back.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::error::Error as _;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue};
use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::de::IgnoredAny;
use serde_json::Value;
use sr_model::Error;

use crate::{Secret, spelling};

/// What stands in for a secret. A bare word keeps its meaning in JSON, YAML, URLs and headers.
pub const MASK: &str = "REDACTED";

/// Replaces known secrets of eight characters or more with [`MASK`]. Cheap to clone.
///
/// It also finds a token without its scheme, the password inside `Basic` credentials, and the
/// JSON-escaped, percent-encoded and base64 spellings of each.
#[derive(Clone, Default)]
pub struct Masker {
    groups: Vec<Arc<Group>>,
}

impl Masker {
    /// A masker that knows `secrets` too.
    #[must_use]
    pub fn with<'a>(mut self, secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        let mut texts: Vec<_> =
            secrets.into_iter().flat_map(|s| spelling::revealing_texts(s.expose())).collect();
        // Longest first, so that a secret that starts with another one goes whole.
        texts.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        texts.dedup();
        if !texts.is_empty() {
            let texts = texts.into_iter().map(Secret::from).collect();
            self.groups.push(Arc::new(Group { texts, regex: OnceLock::new() }));
        }
        self
    }

    /// A masker that knows the secrets of both.
    #[must_use]
    pub fn and(mut self, other: &Masker) -> Self {
        self.groups.extend(other.groups.iter().cloned());
        self
    }

    /// Forgets groups that an earlier one covers, since each group costs a pass over every reply.
    pub(crate) fn compacted(self) -> Self {
        let mut groups: Vec<Arc<Group>> = Vec::new();
        for group in self.groups {
            if !groups.iter().any(|kept| kept.covers(&group)) {
                groups.push(group);
            }
        }
        Self { groups }
    }

    /// Masks text.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !self.occurs_in(text.as_bytes()) {
            return Cow::Borrowed(text);
        }
        Cow::Owned(String::from_utf8_lossy(&self.replace(text.as_bytes())).into_owned())
    }

    /// Masks a message body. JSON stays valid, and a body without a secret is not copied.
    pub fn body(&self, body: Bytes) -> Bytes {
        let body = self.without_wide_secrets(body);
        if !self.occurs_in(&body) {
            return body;
        }
        let unmarked = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        match (&*JSON_SCALAR, serde_json::from_slice::<IgnoredAny>(unmarked)) {
            (Ok(scalar), Ok(_)) => {
                let mask = |found: &Captures<'_>| self.json_scalar(found.get_match().as_bytes());
                scalar.replace_all(&body, mask).into_owned().into()
            }
            _ => self.replace(&body).into(),
        }
    }

    /// Masks the strings, keys and numbers of a parsed value.
    pub fn json(&self, value: &mut Value) {
        let mut pending = if self.groups.is_empty() { Vec::new() } else { vec![value] };
        while let Some(value) = pending.pop() {
            match value {
                Value::Null | Value::Bool(_) => {}
                Value::Number(number) => {
                    if self.occurs_in(number.to_string().as_bytes()) {
                        *value = MASK.into();
                    }
                }
                Value::String(text) => {
                    if let Cow::Owned(masked) = self.text(text) {
                        *text = masked;
                    }
                }
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => {
                    if members.keys().any(|key| self.occurs_in(key.as_bytes())) {
                        let renamed = std::mem::take(members).into_iter();
                        *members = renamed.map(|(k, v)| (self.text(&k).into_owned(), v)).collect();
                    }
                    pending.extend(members.values_mut());
                }
            }
        }
    }

    /// Masks header values.
    pub fn headers(&self, headers: &mut HeaderMap) {
        for value in headers.values_mut().filter(|value| self.occurs_in(value.as_bytes())) {
            *value = HeaderValue::from_bytes(&self.replace(value.as_bytes()))
                .unwrap_or(HeaderValue::from_static(MASK));
        }
    }

    /// Masks an error's message, its help and what the upstream said. Its causes cannot be
    /// rewritten, so they stay only if nothing needs masking.
    pub fn error(&self, mut error: Error) -> Error {
        if let Some(upstream) = error.upstream_mut() {
            self.json(&mut upstream.body);
        }
        let is_clean = |text: &str| self.text(text) == text;
        let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
        if [error.message()].into_iter().chain(error.help()).all(is_clean)
            && causes.all(|cause| is_clean(&format!("{cause}\n{cause:?}")))
        {
            return error;
        }
        error.map_text(|text| self.text(text).into_owned())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Masks UTF-16 and UTF-32 that nothing labels, which an excerpt would show letter by letter.
    fn without_wide_secrets(&self, mut body: Bytes) -> Bytes {
        if self.is_empty() || memchr::memchr(0, &body).is_none() {
            return body;
        }
        for text in self.groups.iter().flat_map(|group| &group.texts) {
            for gap in [1, 3] {
                let (wide, mask) = (spelling::wide(text.expose(), gap), spelling::wide(MASK, gap));
                let (mut masked, mut copied) = (Vec::new(), 0);
                for at in memchr::memmem::find_iter(&body, &wide) {
                    masked.extend(body.slice(copied..at).iter().chain(&mask));
                    copied = at + wide.len();
                }
                if copied > 0 {
                    masked.extend_from_slice(&body.slice(copied..));
                    body = masked.into();
                }
            }
        }
        body
    }

    pub(crate) fn occurs_in(&self, bytes: &[u8]) -> bool {
        self.groups.iter().any(|group| group.occurs_in(bytes))
    }

    fn replace(&self, bytes: &[u8]) -> Vec<u8> {
        self.groups.iter().fold(bytes.to_vec(), |bytes, group| match group.regex() {
            Some(regex) => regex.replace_all(&bytes, MASK.as_bytes()).into_owned(),
            None => MASK.into(),
        })
    }

    /// Masks one string or number by its value, so that no escape sequence is cut in two.
    fn json_scalar(&self, token: &[u8]) -> Vec<u8> {
        if !self.occurs_in(token) {
            return token.to_vec();
        }
        let text = serde_json::from_slice::<String>(token);
        let masked = text.as_deref().map_or(MASK.into(), |text| self.text(text));
        Value::from(masked).to_string().into_bytes()
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Masker(..)")
    }
}

static JSON_SCALAR: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r#"(?s-u)"(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#));

/// Secrets that are searched for in one pass. The automaton is built when first needed.
struct Group {
    texts: Vec<Secret>,
    regex: OnceLock<Option<Regex>>,
}

impl Group {
    /// No spelling is shorter than its text, so short input needs no automaton.
    fn occurs_in(&self, bytes: &[u8]) -> bool {
        self.texts.last().is_some_and(|shortest| shortest.expose().len() <= bytes.len())
            && self.regex().is_none_or(|regex| regex.is_match(bytes))
    }

    fn covers(&self, other: &Group) -> bool {
        other.texts.iter().all(|text| self.texts.iter().any(|own| own.expose() == text.expose()))
    }

    /// `None` if the automaton cannot be built; everything then counts as secret.
    fn regex(&self) -> Option<&Regex> {
        let build = || {
            let patterns: Vec<_> =
                self.texts.iter().map(|text| spelling::pattern(text.expose())).collect();
            RegexBuilder::new(&patterns.join("|")).size_limit(usize::MAX).build().ok()
        };
        self.regex.get_or_init(build).as_ref()
    }
}
