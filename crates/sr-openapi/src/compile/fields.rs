//! Decides from a media type and a schema how a body, or one member of a form, is written.

use std::collections::BTreeMap;

use serde_json::Value;
use sr_model::Blocker;

use super::draft::Content;
use super::shapes::Shapes;
use super::version::Version;
use crate::codes;
use crate::layout::{Format, Layout};
use crate::media::{self, Family, Media};

#[derive(Clone, Copy)]
pub(super) struct Formats<'d> {
    pub(super) shapes: Shapes<'d>,
    pub(super) version: Version,
}

impl<'d> Formats<'d> {
    /// The format of a whole value. There is none for, say, an object as XML.
    pub(super) fn of(self, media: &Media, schema: Option<&'d Value>) -> Option<Format> {
        let kinds = schema.map(|schema| self.shapes.kinds(schema)).unwrap_or_default();
        let says = |keyword| schema.and_then(|schema| self.shapes.keyword(schema, keyword));
        let format = says("format").and_then(Value::as_str);
        let is_bytes = format == Some("binary") && !kinds.is_structured();
        let is_encoded =
            matches!(format, Some("byte" | "base64")) || says("contentEncoding").is_some();
        // A bare `type: object` is how many documents say "some file".
        let has_structure = kinds.is_structured() && (kinds.array || says("properties").is_some());
        let may_be_object = kinds.object || kinds.is_unspecified();
        match media.family() {
            Family::Json => Some(Format::Json),
            Family::Form => may_be_object.then_some(Format::Form),
            Family::Multipart => may_be_object.then_some(Format::Multipart),
            _ if is_bytes => Some(Format::Binary),
            Family::Any if schema.is_none() => Some(Format::Binary),
            Family::Any => Some(Format::Json),
            // Every JSON text is YAML 1.2.
            Family::Yaml if kinds.is_structured() => Some(Format::Json),
            Family::JsonLines if kinds.is_structured() => Some(Format::JsonLines),
            _ if has_structure => None,
            _ if is_encoded => Some(Format::Text),
            Family::Yaml | Family::JsonLines | Family::Text => Some(Format::Text),
            Family::Other if kinds.scalar && says("contentMediaType").is_none() => {
                Some(Format::Text)
            }
            Family::Bytes | Family::Other => Some(Format::Binary),
        }
    }

    /// How each declared member of a form is written, or why it cannot be.
    pub(super) fn members(
        self,
        content: &Content,
        schema: &'d Value,
    ) -> BTreeMap<String, Result<Layout, Blocker>> {
        let mut members = BTreeMap::new();
        for (name, member) in self.shapes.possible_properties(schema) {
            // Of several declarations, the first that says anything about the member decides.
            let known = members.entry(name.to_owned()).or_insert_with(|| Ok(Layout::default()));
            if known.as_ref().is_ok_and(|layout| *layout == Layout::default()) {
                *known = self.member(content, name, member);
            }
        }
        members
    }

    fn member(self, content: &Content, name: &str, schema: &'d Value) -> Result<Layout, Blocker> {
        let encoding = content.encodings.get(name);
        let item = self.shapes.items(schema).unwrap_or(schema);
        let is_multipart = content.media.as_ref().map(Media::family) == Some(Family::Multipart);
        let declared = encoding.and_then(|encoding| encoding.media.clone());
        let media = declared.or_else(|| self.implied_type(item, is_multipart));
        let is_bytes = self.shapes.keyword(item, "format").is_some_and(|format| format == "binary");
        if let Some(style) = encoding.and_then(|it| it.style.clone()).filter(|_| !is_bytes) {
            return style;
        }
        let Some(media) = media else { return Ok(Layout::default()) };
        let format = match self.of(&media, Some(item)) {
            _ if is_bytes => Format::Binary,
            Some(format @ (Format::Json | Format::Text | Format::Binary)) => format,
            _ => return Err(unwritable(&format!("`{name}`"), Some(&media))),
        };
        Ok(Layout {
            // Before 3.2, an array that is declared to be JSON is one JSON text.
            explode: format != Format::Json || self.version >= Version::V3_2,
            media_type: Some(concrete(&media, format)),
            ..Layout::formatted(format)
        })
    }

    /// The type of a member that has no `contentType`, unless its value decides.
    fn implied_type(self, schema: &'d Value, is_multipart: bool) -> Option<Media> {
        let says = |keyword| self.shapes.keyword(schema, keyword).and_then(Value::as_str);
        // From 3.1 on, JSON has no type for bytes, so a file is a member with no type.
        let is_untyped =
            || self.version >= Version::V3_1 && self.shapes.kinds(schema).is_unspecified();
        let declared = says("contentMediaType").filter(|_| is_multipart).and_then(Media::parse);
        // A string that already holds JSON is not to be quoted again.
        declared.filter(|media| media.family() != Family::Json || is_untyped()).or_else(|| {
            let is_file = says("format") == Some("binary") || (is_multipart && is_untyped());
            is_file.then(|| Media::parse(media::BYTES))?
        })
    }
}

/// The type that is sent: the declared one, or for a range the usual type of the format.
pub(super) fn concrete(media: &Media, format: Format) -> String {
    match format {
        Format::Multipart if !media.is_range() => media.essence().to_owned(),
        _ if !media.is_range() => media.to_string(),
        Format::Json | Format::JsonLines => media::JSON.to_owned(),
        Format::Form => media::FORM.to_owned(),
        Format::Multipart => media::MULTIPART.to_owned(),
        Format::Text => media::TEXT.to_owned(),
        Format::Binary => media::BYTES.to_owned(),
    }
}

pub(super) fn unwritable(what: &str, media: Option<&Media>) -> Blocker {
    let message = match media {
        Some(media) => format!("{what} has a schema that cannot be written as `{media}`"),
        None => format!("{what} has no well-formed media type"),
    };
    Blocker::new(codes::MEDIA_TYPE, message)
}
