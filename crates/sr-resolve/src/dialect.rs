//! The flavours of JSON Schema that documents are written in.

use serde_json::Value;

/// How a schema's keywords are to be read. A schema's own `$schema` overrides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The Schema Object of Swagger 2.0.
    Swagger2,
    /// The Schema Object of OpenAPI 3.0.
    OpenApi30,
    /// JSON Schema draft-04.
    Draft4,
    /// JSON Schema draft-06 and draft-07, the dialect of OpenRPC.
    Draft7,
    /// JSON Schema 2019-09.
    Draft2019,
    /// JSON Schema 2020-12, the dialect of OpenAPI 3.1 and later, and of MCP.
    Draft2020,
}

impl Dialect {
    /// The dialect that a document's root declares: by its kind and version, or by `$schema`.
    #[must_use]
    pub fn of(root: &Value) -> Self {
        if root.get("swagger").is_some() {
            Self::Swagger2
        } else if root.get("openrpc").is_some() {
            Self::Draft7
        } else if root.get("openapi").is_some_and(is_version_3_0) {
            Self::OpenApi30
        } else {
            let uri = root.get("jsonSchemaDialect").or_else(|| root.get("$schema"));
            uri.and_then(Self::named).unwrap_or(Self::Draft2020)
        }
    }

    /// The dialect of a `$schema` value, if it is a known one.
    pub(crate) fn named(uri: &Value) -> Option<Self> {
        let (_, name) = uri.as_str()?.split_once("://")?;
        match name.trim_end_matches('#').strip_prefix("json-schema.org/") {
            Some("draft-03/schema" | "draft-04/schema") => Some(Self::Draft4),
            Some("draft-06/schema" | "draft-07/schema") => Some(Self::Draft7),
            Some("draft/2019-09/schema") => Some(Self::Draft2019),
            Some("draft/2020-12/schema") => Some(Self::Draft2020),
            _ => name.starts_with("spec.openapis.org/oas/3.").then_some(Self::Draft2020),
        }
    }

    /// Whether this is one of OpenAPI's own dialects, with `nullable` and without `$id`.
    pub(crate) fn is_openapi(self) -> bool {
        matches!(self, Self::Swagger2 | Self::OpenApi30)
    }

    /// Whether the keywords beside a `$ref` constrain the value.
    pub(crate) fn applies_ref_siblings(self) -> bool {
        matches!(self, Self::Draft2019 | Self::Draft2020)
    }

    /// Whether a list in `items` is how a tuple is written.
    pub(crate) fn has_tuple_items(self) -> bool {
        matches!(self, Self::Draft4 | Self::Draft7 | Self::Draft2019)
    }

    /// Whether `exclusiveMinimum` and `exclusiveMaximum` are flags on `minimum` and `maximum`.
    pub(crate) fn has_exclusive_flags(self) -> bool {
        self.is_openapi() || self == Self::Draft4
    }
}

/// Unquoted in YAML, `3.0` arrives as a number.
fn is_version_3_0(version: &Value) -> bool {
    match version {
        Value::String(text) => text == "3" || text.starts_with("3.0"),
        other => other.as_f64() == Some(3.0),
    }
}
