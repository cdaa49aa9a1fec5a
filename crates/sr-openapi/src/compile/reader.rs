//! What reading any part of a document needs: its version, its references and its schemas.

use serde_json::Value;
use sr_model::walk::member;
use sr_model::{Blocker, Definitions, Error, ErrorCode, Finding, FindingCode, Result, text};
use sr_resolve::{Bundle, Dialect, Document, Meter, Node, SchemaCompiler};

use super::security::Schemes;
use crate::Options;

pub(super) struct Reader<'b> {
    pub(super) root: Node<'b>,
    pub(super) version: Version,
    pub(super) options: Options,
    pub(super) meter: &'b Meter,
    pub(super) schemas: SchemaCompiler<'b>,
    pub(super) schemes: Schemes<'b>,
    /// What concerns no single operation.
    pub(super) findings: Vec<Finding>,
}

impl<'b> Reader<'b> {
    pub(super) fn new(
        bundle: &'b Bundle,
        version: Version,
        options: Options,
        meter: &'b Meter,
    ) -> Self {
        let root = bundle.root();
        let schemas = SchemaCompiler::new(bundle, Dialect::of(root.value()));
        let schemes = Schemes::read(&root);
        Self { root, version, options, meter, schemas, schemes, findings: Vec::new() }
    }

    /// What a parameter, body or response stands for. Its whole size is paid for on each use.
    pub(super) fn follow(&self, node: &Node<'b>) -> Result<Node<'b>, Blocker> {
        let target = node.follow()?;
        if self.meter.spend_on(target.value()) {
            return Ok(target);
        }
        Err(Blocker::new(FindingCode::UNRESOLVED_REF, "compiling ran out of steps"))
    }

    /// An operation's own setting, or else the document's.
    pub(super) fn inherited(&self, operation: &Node<'b>, key: &str) -> Option<Node<'b>> {
        let setting = operation.get(key).or_else(|| self.root.get(key))?;
        self.meter.spend_on(setting.value()).then_some(setting)
    }

    pub(super) fn finish(self) -> (Definitions, Vec<Finding>) {
        let (definitions, mut findings) = self.schemas.finish();
        findings.extend(self.findings);
        (definitions, findings)
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Version {
    Swagger2,
    V3_0,
    V3_1,
    V3_2,
}

impl Version {
    /// The version of a document whose outline is sound.
    pub(super) fn of(document: &Document) -> Result<Self> {
        let root = document.root();
        let refuse = |pointer: &str, message: &str| {
            let error = Error::new(ErrorCode::InvalidDocument, message)
                .with_help("give an OpenAPI 3.0, 3.1 or 3.2 document, or a Swagger 2.0 one");
            Err(document.error_at(pointer, error))
        };
        let declared = ["swagger", "openapi"].into_iter().find_map(|k| Some((k, root.get(k)?)));
        let Some((key, number)) = declared else {
            return refuse("", "the document has neither an `openapi` nor a `swagger` version");
        };
        if root.get("paths").is_some_and(|paths| !paths.is_object() && !paths.is_null()) {
            return refuse("/paths", "`paths` is not an object");
        }
        let number = scalar_text(number).unwrap_or_default();
        let mut digits = number.trim().split('.');
        match (key, digits.next(), digits.next().unwrap_or("0")) {
            ("swagger", Some("2"), "0") => Ok(Self::Swagger2),
            ("openapi", Some("3"), "0") => Ok(Self::V3_0),
            ("openapi", Some("3"), "1") => Ok(Self::V3_1),
            ("openapi", Some("3"), "2") => Ok(Self::V3_2),
            _ => {
                let number = text::shorten(&number, 20);
                refuse(&format!("/{key}"), &format!("`{key}` version {number:?} is not supported"))
            }
        }
    }
}

/// A member that should be a string. Unquoted in YAML, it may have become a number.
pub(super) fn text(node: &Node<'_>, key: &str) -> String {
    member(node.value(), key).and_then(scalar_text).unwrap_or_default()
}

pub(super) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// A member that should be a boolean, which generators often quote.
pub(super) fn flag(node: &Node<'_>, key: &str) -> Option<bool> {
    let value = member(node.value(), key)?;
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

/// The strings of a list, or the one string that was written in its place.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
