//! `content` maps: the media types that a body or a parameter can be written in.

use serde_json::json;
use sr_model::{Blocker, Location, Schema};
use sr_resolve::Node;

use super::draft::{Content, Encoding};
use super::reader::Reader;
use super::styles;
use super::version::Version;
use crate::media::{Family, Media};

/// One entry of a `content` map.
#[derive(Default)]
pub(super) struct Offer {
    pub(super) content: Content,
    pub(super) schema: Option<Schema>,
    /// What makes the schema unusable.
    pub(super) blocker: Option<Blocker>,
}

/// The well-formed entries, best first. Each is read only when the iterator gets to it.
pub(super) fn offers<'r, 'b>(
    reader: &'r mut Reader<'b>,
    map: &Node<'b>,
) -> impl Iterator<Item = Offer> + use<'r, 'b> {
    let entries = map.entries().filter_map(|(name, node)| Some((Media::parse(name)?, node)));
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_cached_key(|(media, _)| media.preference());
    entries.into_iter().map(|(media, node)| offer(reader, media, &node))
}

fn offer<'b>(reader: &mut Reader<'b>, media: Media, written: &Node<'b>) -> Offer {
    let mut content = Content { media: Some(media), ..Content::default() };
    let node = match reader.follow(written) {
        Ok(node) => node,
        Err(blocker) => return Offer { content, schema: None, blocker: Some(blocker) },
    };
    for (name, member) in node.get("encoding").iter().flat_map(Node::entries) {
        content.encodings.insert(name.to_owned(), encoding(reader, &content, name, &member));
    }
    if let Some(whole) = node.get("schema").filter(|schema| !schema.value().is_null()) {
        let compiled = reader.request_schema(&whole);
        Offer { content, schema: Some(compiled.schema), blocker: compiled.blocker }
    } else if let Some(item) = node.get("itemSchema") {
        let compiled = reader.request_schema(&item);
        let schema = json!({"type": "array", "items": compiled.schema});
        Offer { content, schema: Some(schema.into()), blocker: compiled.blocker }
    } else {
        Offer { content, ..Offer::default() }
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
