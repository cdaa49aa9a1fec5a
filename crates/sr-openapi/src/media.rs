//! What a media type says about the bytes that carry it.

use mime::Mime;

pub(crate) const JSON: &str = "application/json";
pub(crate) const BYTES: &str = "application/octet-stream";
pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
pub(crate) const MULTIPART: &str = "multipart/form-data";
pub(crate) const TEXT: &str = "text/plain";

/// A well-formed media type or range, which is therefore safe in a header.
#[derive(Clone, Debug)]
pub(crate) struct Media(Mime);

/// The families of media types, in the order in which a request prefers them.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Family {
    Json,
    Form,
    Multipart,
    /// `*/*` or `application/*`.
    Any,
    Yaml,
    JsonLines,
    Text,
    Bytes,
    /// Only a schema can say whether it is text.
    Other,
}

impl Media {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // Most replies have this one.
        if text == JSON {
            return Some(Self(mime::APPLICATION_JSON));
        }
        // RFC 9110 allows spaces around `;` and an empty parameter; the parser allows neither.
        let pieces: Vec<_> = text.split(';').map(str::trim).filter(|p| !p.is_empty()).collect();
        let media = Self(pieces.join("; ").parse().ok()?);
        (!media.0.subtype().as_str().is_empty() && !text.contains(char::is_control))
            .then_some(media)
    }

    /// The type in lower case, without parameters.
    pub(crate) fn essence(&self) -> &str {
        self.0.essence_str()
    }

    pub(crate) fn charset(&self) -> Option<&str> {
        self.0.get_param(mime::CHARSET).map(|name| name.as_str())
    }

    pub(crate) fn is_range(&self) -> bool {
        self.essence().contains('*')
    }

    /// Whether this type, or range, covers a concrete type.
    pub(crate) fn covers(&self, essence: &str) -> bool {
        match self.essence().split_once('*') {
            Some(("", _)) => true,
            Some((start, end)) => essence.starts_with(start) && essence.ends_with(end),
            None => self.essence() == essence,
        }
    }

    pub(crate) fn family(&self) -> Family {
        if self.essence() == JSON {
            return Family::Json;
        }
        let (kind, subtype) = self.essence().split_once('/').unwrap_or_default();
        let syntax = subtype.rsplit('+').next().unwrap_or_default();
        match (kind, syntax.trim_start_matches("x-")) {
            (_, "json") => Family::Json,
            (_, "www-form-urlencoded") => Family::Form,
            ("multipart", _) => Family::Multipart,
            ("*" | "application", "*") => Family::Any,
            (_, "yaml") => Family::Yaml,
            (_, "ndjson" | "jsonl" | "jsonlines") => Family::JsonLines,
            ("image" | "audio" | "video" | "font", _) => Family::Bytes,
            ("text", _) | (_, "xml" | "javascript" | "graphql" | "sql" | "jwt") => Family::Text,
            (_, "octet-stream" | "pdf" | "zip" | "gzip" | "tar") => Family::Bytes,
            _ if self.charset().is_some() => Family::Text,
            _ => Family::Other,
        }
    }

    /// Orders the types on offer, whatever the order in which a document lists them.
    pub(crate) fn preference(&self) -> impl Ord + use<> {
        let is_usual = [JSON, MULTIPART, TEXT, BYTES].contains(&self.essence());
        // Swagger has one schema for all types, and it is rarely that of a JSON Patch.
        let is_patch = self.essence() == "application/json-patch+json";
        (self.family(), !is_usual, self.is_range(), is_patch, self.to_string())
    }
}

impl std::fmt::Display for Media {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
