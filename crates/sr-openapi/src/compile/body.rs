//! Request bodies as a document declares them, one for each media type.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use sr_model::{Blocker, Location, Schema};
use sr_resolve::Node;

use super::content::{self, Offer};
use super::draft::{Body, Content, Encoding, Operation};
use super::parameter::{self, Declared};
use super::reader::Reader;
use super::styles;
use super::values::{flag, strings};
use crate::codes;
use crate::media::{self, Family, Media};

pub(super) fn is_body_parameter(declared: &Declared<'_>) -> bool {
    matches!(declared.place, "body" | "formData")
}

pub(super) fn read<'b>(
    reader: &mut Reader<'b>,
    node: &Node<'b>,
    parameters: Vec<Declared<'b>>,
    operation: &mut Operation,
) {
    let (whole, members): (Vec<_>, Vec<_>) =
        parameters.into_iter().partition(|p| p.place == "body");
    let written = node.get("requestBody").filter(|body| !body.value().is_null());
    if usize::from(written.is_some()) + whole.len() + usize::from(!members.is_empty()) > 1 {
        let message = "the operation declares its body in two ways, and only one is used";
        operation.note(codes::DOCUMENT_REPAIRED, node.pointer(), message);
    }
    operation.bodies = if let Some(written) = written {
        request_body(reader, &written).unwrap_or_else(|blocker| {
            operation.block(written.pointer(), blocker);
            Vec::new()
        })
    } else if let Some(whole) = whole.into_iter().next() {
        body_parameter(reader, node, &whole)
    } else if members.is_empty() {
        Vec::new()
    } else {
        form_parameters(reader, node, &members)
    };
}

fn request_body<'b>(reader: &mut Reader<'b>, written: &Node<'b>) -> Result<Vec<Body>, Blocker> {
    let node = reader.follow(written)?;
    let Some(map) = node.get("content").filter(|map| map.entries().next().is_some()) else {
        return Ok(Vec::new());
    };
    let description = parameter::description(reader, written, &node);
    let mut offers: Vec<_> = content::offers(reader, &map).collect();
    if offers.is_empty() {
        offers.push(Offer::default());
    }
    reader.meter.spend(offers.len() * (description.len() / 64));
    let body = |Offer { content, schema, blocker }| Body {
        pointer: node.pointer().to_owned(),
        description: description.clone(),
        required: flag(&node, "required") == Some(true),
        content,
        schema,
        blocker,
    };
    Ok(offers.into_iter().map(body).collect())
}

/// The `wanted` types among those that a Swagger operation consumes, best first, or else `usual`.
fn consumes<'b>(
    reader: &Reader<'b>,
    operation: &Node<'b>,
    wanted: impl Fn(&Media) -> bool,
    usual: &str,
) -> Vec<Media> {
    let listed = reader.inherited(operation, "consumes");
    let listed = listed.iter().flat_map(|list| strings(list.value())).filter_map(Media::parse);
    let mut types: Vec<_> = listed.filter(wanted).collect();
    types.sort_by_cached_key(Media::preference);
    if types.is_empty() { Vec::from_iter(Media::parse(usual)) } else { types }
}

fn body_parameter<'b>(
    reader: &mut Reader<'b>,
    operation: &Node<'b>,
    declared: &Declared<'b>,
) -> Vec<Body> {
    let compiled = parameter::schema(reader, &declared.node);
    let body = |media| Body {
        pointer: declared.node.pointer().to_owned(),
        description: declared.description.clone(),
        required: flag(&declared.node, "required") == Some(true),
        content: Content { media: Some(media), ..Content::default() },
        schema: Some(compiled.schema.clone()),
        blocker: compiled.blocker.clone(),
    };
    // Where nothing is listed, the schema decides between JSON and bytes.
    let types = consumes(reader, operation, |_| true, "*/*").into_iter();
    types.take_while(|_| reader.meter.spend(declared.description.len() / 64)).map(body).collect()
}

/// Swagger's `formData` parameters, as the one object that later versions declare.
fn form_parameters<'b>(
    reader: &mut Reader<'b>,
    operation: &Node<'b>,
    members: &[Declared<'b>],
) -> Vec<Body> {
    let (mut properties, mut required, mut blocker) = (Map::new(), Vec::new(), None);
    let (mut encodings, mut has_files) = (BTreeMap::new(), false);
    for Declared { node, name, description, .. } in members {
        let compiled = parameter::schema(reader, node);
        let mut schema = compiled.schema.into_value();
        blocker = blocker.or(compiled.blocker);
        let item = schema.get("items").unwrap_or(&schema);
        if item.get("format").is_some_and(|format| format == "binary") {
            has_files = true;
        } else if node.str("type") == Some("array") {
            let style = Some(styles::collection_format(node, name, Location::Query));
            encodings.insert(name.clone(), Encoding { style, media: None });
        }
        if let Value::Object(keywords) = &mut schema
            && !description.is_empty()
        {
            keywords.insert("description".to_owned(), description.as_str().into());
        }
        required.extend((flag(node, "required") == Some(true)).then_some(name));
        properties.insert(name.clone(), schema);
    }
    required.sort();
    let wanted = |offer: &Media| match offer.family() {
        Family::Form => !has_files,
        family => family == Family::Multipart,
    };
    let usual = if has_files { media::MULTIPART } else { media::FORM };
    let schema = json!({"type": "object", "properties": properties, "required": required});
    let schema = Schema::from(schema);
    let body = |media| Body {
        pointer: operation.pointer().to_owned(),
        description: String::new(),
        required: !required.is_empty(),
        content: Content { media: Some(media), encodings: encodings.clone() },
        schema: Some(schema.clone()),
        blocker: blocker.clone(),
    };
    let types = consumes(reader, operation, wanted, usual).into_iter();
    types.take_while(|_| reader.meter.spend(encodings.len())).map(body).collect()
}
