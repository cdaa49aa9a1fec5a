//! Parameter Objects: which of them apply, which may be arguments, and what they accept.

use indexmap::IndexMap;
use sr_model::wire::{canonical_header, is_reserved_header};
use sr_model::{Blocker, Location, ParameterSpec};
use sr_resolve::{CompiledSchema, Node};

use super::draft::{Operation, Parameter, PathItem};
use super::reader::Reader;
use super::values::{flag, is_token, text};
use super::version::Version;
use super::{content, styles};
use crate::codes;
use crate::layout::Layout;

/// What a Parameter Object holds beside a schema's keywords, where it has no `schema`.
const OWN_KEYS: [&str; 12] = [
    "name",
    "in",
    "description",
    "required",
    "deprecated",
    "allowEmptyValue",
    "collectionFormat",
    "style",
    "explode",
    "allowReserved",
    "examples",
    "schema",
];

/// A Parameter Object behind its references.
pub(super) struct Declared<'b> {
    pub(super) node: Node<'b>,
    pub(super) name: String,
    pub(super) place: &'b str,
    pub(super) description: String,
}

/// The operation's parameters over those of its path. One is identified by its name and place.
pub(super) fn declared<'b>(
    reader: &Reader<'b>,
    item: &PathItem<'b>,
    node: &Node<'b>,
    operation: &mut Operation,
) -> Vec<Declared<'b>> {
    let mut merged = IndexMap::new();
    for list in item.get("parameters").cloned().into_iter().chain(node.get("parameters")) {
        for written in list.items().take_while(|_| reader.meter.spend(1)) {
            match identify(reader, &written) {
                Ok(declared) => {
                    let name = match declared.place {
                        "header" => declared.name.to_ascii_lowercase(),
                        "body" | "querystring" => String::new(),
                        _ => declared.name.clone(),
                    };
                    merged.insert((declared.place, name), declared);
                }
                Err(blocker) if blocker.code == codes::DOCUMENT_REPAIRED => {
                    operation.findings.push(blocker.to_finding(written.pointer()));
                }
                Err(blocker) => operation.block(written.pointer(), blocker),
            }
        }
    }
    merged.into_values().collect()
}

fn identify<'b>(reader: &Reader<'b>, written: &Node<'b>) -> Result<Declared<'b>, Blocker> {
    const PLACES: [&str; 7] =
        ["path", "query", "header", "cookie", "querystring", "body", "formData"];
    let node = reader.follow(written)?;
    let name = text(&node, "name");
    let place = node.str("in").unwrap_or_default();
    match PLACES.into_iter().find(|known| known.eq_ignore_ascii_case(place)) {
        Some(place) if !name.is_empty() || matches!(place, "body" | "querystring") => {
            let description = description(reader, written, &node);
            Ok(Declared { node, name, place, description })
        }
        _ if flag(&node, "required") == Some(true) => {
            let message = "a required parameter has no `name`, or no known `in`";
            Err(Blocker::new(codes::INVALID_OPERATION, message))
        }
        _ => {
            let message = "a parameter with no `name`, or no known `in`, is left out";
            Err(Blocker::new(codes::DOCUMENT_REPAIRED, message))
        }
    }
}

/// From 3.1 on, a description beside a `$ref` replaces the one behind it.
pub(super) fn description(reader: &Reader<'_>, written: &Node<'_>, target: &Node<'_>) -> String {
    let overrides = reader.version >= Version::V3_1 && written.str("description").is_some();
    text(if overrides { written } else { target }, "description")
}

pub(super) fn read<'b>(reader: &mut Reader<'b>, all: Vec<Declared<'b>>, operation: &mut Operation) {
    for declared in all {
        if let Some(location) = argument_location(reader, &declared) {
            let parameter = parameter(reader, declared, location);
            operation.parameters.push(parameter);
        } else {
            let Declared { node, name, place, .. } = declared;
            let message = format!("the {place} parameter `{name}` is not for a caller to set");
            operation.note(codes::RESERVED_PARAMETER, node.pointer(), message);
        }
    }
    if reader.meter.spend(reader.schemes.query_keys.len()) {
        operation.layout.reserved.extend(reader.schemes.query_keys.iter().cloned());
    }
}

/// Credentials, and the headers that the request's own machinery writes, have no location.
fn argument_location(reader: &Reader<'_>, declared: &Declared<'_>) -> Option<Location> {
    let name = &declared.name;
    match declared.place {
        "path" => Some(Location::Path),
        "querystring" => Some(Location::QueryString),
        "query" => (!reader.schemes.query_keys.contains(name)).then_some(Location::Query),
        "header" => {
            let is_negotiated = matches!(&*canonical_header(name), "accept" | "content-type");
            let is_credential = is_reserved_header(name) || reader.schemes.is_header_key(name);
            (!is_negotiated && !is_credential).then_some(Location::Header)
        }
        _ => None,
    }
}

fn parameter<'b>(reader: &mut Reader<'b>, declared: Declared<'b>, location: Location) -> Parameter {
    let Declared { node, name, description, .. } = declared;
    let name = if name.is_empty() { location.to_string() } else { name };
    let mut spec = ParameterSpec::new(name, location, sr_model::Schema::default());
    spec.required = location == Location::Path || flag(&node, "required") == Some(true);
    spec.description = description;

    let (mut layout, mut content) = (Layout::default(), None);
    if let Some(offers) = node.get("content").filter(|offers| offers.entries().next().is_some()) {
        let best = content::offers(reader, &offers).next().unwrap_or_default();
        (spec.schema, spec.blocked) = (best.schema.unwrap_or_default(), best.blocker);
        content = Some(best.content);
    } else {
        let compiled = schema(reader, &node);
        let styled = styles::of_parameter(reader, &node, &spec);
        spec.schema = compiled.schema;
        spec.blocked = compiled.blocker.or_else(|| styled.as_ref().err().cloned());
        layout = styled.unwrap_or_default();
    }
    if location == Location::Header && !is_token(&spec.name) {
        let message = format!("{:?} cannot be the name of a header", spec.name);
        spec.blocked = Some(Blocker::new(codes::INVALID_OPERATION, message));
    }
    let spans_segments = ["x-ms-skip-url-encoding", "x-multi-segment"]
        .iter()
        .any(|key| flag(&node, key) == Some(true));
    Parameter { spec, pointer: node.pointer().to_owned(), layout, content, spans_segments }
}

/// A parameter's `schema`, or the keywords that Swagger writes in the parameter itself.
pub(super) fn schema<'b>(reader: &mut Reader<'b>, node: &Node<'b>) -> CompiledSchema {
    match node.get("schema").filter(|schema| !schema.value().is_null()) {
        Some(schema) => reader.request_schema(&schema),
        None => reader.inline_schema(node, &OWN_KEYS),
    }
}
