//! The body of a request.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use indexmap::IndexMap;
use serde_json::Value;
use sr_model::{BodySpec, Error, ErrorCode, Location, Result};

use super::guard::Guard;
use super::{Argument, located, multipart, pairs, style};
use crate::layout::{self, Format, Layout};
use crate::media::Media;

pub(super) struct Encoded {
    /// The `Content-Type`, with a multipart body's boundary.
    pub(super) media_type: String,
    pub(super) bytes: Vec<u8>,
    pub(super) part_names: Vec<String>,
}

/// The body, unless it is optional and nothing was given for it.
pub(super) fn encode<'a>(
    spec: &BodySpec,
    arguments: &[Argument<'a>],
    guard: &mut Guard<'a>,
) -> Result<Option<Encoded>> {
    let whole = located(arguments, Location::Body).next();
    let mut fields: Vec<_> = located(arguments, Location::BodyField).collect();
    if whole.is_none() && fields.is_empty() && !spec.required {
        return Ok(None);
    }
    let format = layout::load::<Layout>(&spec.wire)?.format.unwrap_or(Format::Json);
    let is_form = matches!(format, Format::Form | Format::Multipart);
    let members = whole.filter(|_| is_form).map(pairs::members).transpose()?.unwrap_or_default();
    fields.extend(&members);

    let media_type = &spec.media_type;
    let bytes = match (format, whole) {
        (Format::Multipart, _) => return multipart::encode(media_type, &fields, guard).map(Some),
        (Format::Form, _) => form(media_type, &fields, guard)?,
        (Format::Binary, Some(whole)) => bytes(whole, whole.value)?,
        (Format::JsonLines, Some(whole)) => in_charset(json_lines(whole.value), media_type)?,
        (_, Some(whole)) => in_charset(style::formatted(whole, format, whole.value)?, media_type)?,
        (_, None) => in_charset(json_object(&fields)?, media_type)?,
    };
    Ok(Some(Encoded { media_type: media_type.clone(), bytes, part_names: Vec::new() }))
}

fn json_object(fields: &[&Argument<'_>]) -> Result<String> {
    let object: IndexMap<_, _> = fields.iter().map(|field| (field.name, field.value)).collect();
    serde_json::to_string(&object)
        .map_err(|why| Error::new(ErrorCode::InvalidArguments, why.to_string()))
}

fn json_lines(value: &Value) -> String {
    let records = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn form<'a>(media_type: &str, fields: &[&Argument<'a>], guard: &mut Guard<'a>) -> Result<Vec<u8>> {
    let is_utf8 = charset(media_type)? == encoding_rs::UTF_8;
    let mut pairs = Vec::new();
    for field in fields {
        if !is_utf8 && !field.value.to_string().is_ascii() {
            return Err(field.undefined("is not ASCII, and its form is not in UTF-8"));
        }
        pairs.extend(pairs::url_encoded(field, guard)?);
    }
    Ok(pairs.join("&").into_bytes())
}

/// Binary values travel as base64. An argument never names a file.
pub(super) fn bytes(of: &Argument<'_>, value: &Value) -> Result<Vec<u8>> {
    let decoded = value.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
    decoded.ok_or_else(|| of.invalid("holds bytes, so it must be standard base64 with padding"))
}

/// Text in the character set that its media type declares.
pub(super) fn in_charset(text: String, media_type: &str) -> Result<Vec<u8>> {
    let charset = charset(media_type)?;
    if charset == encoding_rs::UTF_8 {
        return Ok(text.into_bytes());
    }
    let (bytes, _, has_unmappable) = charset.encode(&text);
    if has_unmappable {
        let message = format!("the body has a character that `{media_type}` cannot hold");
        return Err(Error::new(ErrorCode::InvalidArguments, message));
    }
    Ok(bytes.into_owned())
}

fn charset(media_type: &str) -> Result<&'static Encoding> {
    let media = media_type.contains(';').then(|| Media::parse(media_type)).flatten();
    let Some(label) = media.as_ref().and_then(Media::charset) else {
        return Ok(encoding_rs::UTF_8);
    };
    let writable = Encoding::for_label(label.as_bytes()).filter(|it| it.output_encoding() == *it);
    writable.ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, format!("the character set {label:?} cannot be written"))
    })
}
