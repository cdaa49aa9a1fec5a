//! Request bodies as a document declares them, and the choice among their media types.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use sr_model::{Blocker, Location, Schema};
use sr_resolve::Node;

use super::operation::Operation;
use super::parameter::{self, Declared};
use super::reader::{Reader, Version, flag, strings};
use super::styles;
use crate::codes;
use crate::layout::Layout;
use crate::media::{self, Family, Media};

/// A body that has been read, and is not yet arguments.
pub(super) struct Body {
    pub(super) pointer: String,
    pub(super) description: String,
    pub(super) required: bool,
    pub(super) content: Content,
    pub(super) schema: Option<Schema>,
    pub(super) blocker: Option<Blocker>,
}

/// The chosen media type of a body or a parameter.
#[derive(Default)]
pub(super) struct Content {
    /// Absent where the document offers none that is well-formed.
    pub(super) media: Option<Media>,
    /// What the document says about the members of a form.
    pub(super) encodings: BTreeMap<String, Encoding>,
}

/// An Encoding Object, or what a Swagger form parameter says in its place.
#[derive(Default)]
pub(super) struct Encoding {
    pub(super) style: Option<Result<Layout, Blocker>>,
    pub(super) media: Option<Media>,
}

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
    operation.body = if let Some(written) = written {
        request_body(reader, &written).unwrap_or_else(|blocker| {
            operation.block(written.pointer(), blocker);
            None
        })
    } else if let Some(whole) = whole.into_iter().next() {
        Some(body_parameter(reader, node, whole))
    } else {
        (!members.is_empty()).then(|| form_parameters(reader, node, &members))
    };
}

fn request_body<'b>(reader: &mut Reader<'b>, written: &Node<'b>) -> Result<Option<Body>, Blocker> {
    let node = reader.follow(written)?;
    let offers = node.get("content").filter(|offers| offers.entries().next().is_some());
    Ok(offers.map(|offers| {
        let (content, schema, blocker) = choose(reader, &offers);
        Body {
            pointer: node.pointer().to_owned(),
            description: parameter::description(reader, written, &node),
            required: flag(&node, "required") == Some(true),
            content,
            schema,
            blocker,
        }
    }))
}

/// The best entry of a `content` map, with its schema and what makes that unusable.
pub(super) fn choose<'b>(
    reader: &mut Reader<'b>,
    offers: &Node<'b>,
) -> (Content, Option<Schema>, Option<Blocker>) {
    let offers = offers.entries().filter_map(|(name, offer)| Some((Media::parse(name)?, offer)));
    let Some((media, offer)) = offers.min_by_key(|(media, _)| media.preference()) else {
        return Default::default();
    };
    let mut content = Content { media: Some(media), ..Content::default() };
    let offer = match reader.follow(&offer) {
        Ok(offer) => offer,
        Err(blocker) => return (content, None, Some(blocker)),
    };
    for (name, node) in offer.get("encoding").iter().flat_map(Node::entries) {
        content.encodings.insert(name.to_owned(), encoding(reader, &content, name, &node));
    }
    if let Some(whole) = offer.get("schema").filter(|schema| !schema.value().is_null()) {
        let compiled = reader.schemas.compile(&whole);
        (content, Some(compiled.schema), compiled.blocker)
    } else if let Some(item) = offer.get("itemSchema") {
        let compiled = reader.schemas.compile(&item);
        (content, Some(json!({"type": "array", "items": compiled.schema}).into()), compiled.blocker)
    } else {
        (content, None, None)
    }
}

fn encoding(reader: &Reader<'_>, content: &Content, name: &str, node: &Node<'_>) -> Encoding {
    let is_multipart = content.media.as_ref().map(Media::family) == Some(Family::Multipart);
    // 3.0 has styles for URL-encoded forms only, though APIs with brackets use them for both.
    let applies = !is_multipart || reader.version > Version::V3_0 || reader.options.nested_brackets;
    let is_styled = ["style", "explode", "allowReserved"].iter().any(|key| node.get(key).is_some());
    let offered = node.str("contentType").unwrap_or_default().split(',').filter_map(Media::parse);
    Encoding {
        style: (applies && is_styled)
            .then(|| styles::declared(reader, node, name, Location::Query)),
        media: offered.min_by_key(Media::is_range),
    }
}

fn consumes<'b>(reader: &Reader<'b>, operation: &Node<'b>) -> Vec<Media> {
    let listed = reader.inherited(operation, "consumes");
    listed.iter().flat_map(|list| strings(list.value())).filter_map(Media::parse).collect()
}

fn body_parameter<'b>(reader: &mut Reader<'b>, operation: &Node<'b>, body: Declared<'b>) -> Body {
    let best = consumes(reader, operation).into_iter().min_by_key(Media::preference);
    let compiled = parameter::schema(reader, &body.node);
    Body {
        pointer: body.node.pointer().to_owned(),
        description: body.description,
        required: flag(&body.node, "required") == Some(true),
        // Where nothing is listed, the schema decides between JSON and bytes.
        content: Content { media: best.or_else(|| Media::parse("*/*")), ..Content::default() },
        schema: Some(compiled.schema),
        blocker: compiled.blocker,
    }
}

/// Swagger's `formData` parameters, as the one object that later versions declare.
fn form_parameters<'b>(
    reader: &mut Reader<'b>,
    operation: &Node<'b>,
    members: &[Declared<'b>],
) -> Body {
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
    let best = consumes(reader, operation).into_iter().filter(wanted).min_by_key(Media::preference);
    let usual = if has_files { media::MULTIPART } else { media::FORM };
    let schema = json!({"type": "object", "properties": properties, "required": required});
    Body {
        pointer: operation.pointer().to_owned(),
        description: String::new(),
        required: !required.is_empty(),
        content: Content { media: best.or_else(|| Media::parse(usual)), encodings },
        schema: Some(schema.into()),
        blocker,
    }
}
