//! The bytes of a successful reply to its result.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use serde::de::IgnoredAny;
use serde_json::Value;
use sr_model::wire::{Bytes, WireResponse};
use sr_model::{EndpointSpec, OutputSpec, RawOutput, Result};
use sr_schema::{Blob, Body, Reply};

use crate::media::{self, Family, Media};

/// Decodes a 2xx reply: JSON as it is, no body as `null`, text as a string, and anything else as
/// `{"media_type", "base64"}`. The result is not yet validated.
///
/// # Errors
/// `invalid_response` for a reply that calls itself JSON and is not.
pub fn decode(endpoint: &EndpointSpec, response: &WireResponse) -> Result<RawOutput> {
    reply(endpoint, response.clone()).into_raw()
}

/// Says what kind of thing the reply is. JSON stays bytes, for validation to read.
pub(crate) fn reply(endpoint: &EndpointSpec, response: WireResponse) -> Reply {
    let media = response.header("content-type").and_then(Media::parse);
    let (media, WireResponse { status, body, .. }) = (media.as_ref(), response);
    let essence = media.map(Media::essence);
    let expected = expected_json(endpoint, status, essence);
    let mut reply = Reply::new(if body.is_empty() {
        Body::Opaque(Value::Null)
    } else if media.is_some_and(|media| media.family() == Family::Json) {
        Body::Json(in_utf8(body, media))
    } else {
        let may_be_json = expected.is_some() || media.is_none();
        let json = may_be_json.then(|| in_utf8(body.clone(), media)).filter(|it| is_structure(it));
        json.map_or_else(|| text_or_blob(body, media), Body::Json)
    });
    let expected = expected.and_then(|it| it.media_type.as_deref());
    let is_other = matches!(reply.body, Body::Text(_) | Body::Blob(_));
    if is_other && expected.is_some_and(|it| !it.contains('*')) {
        reply.warnings.push("the reply is not the declared JSON, so it was not validated".into());
    }
    let chosen = expected.filter(|_| matches!(reply.body, Body::Json(_)));
    (reply.status, reply.media_type) = (Some(status), chosen.or(essence).map(str::to_owned));
    reply
}

/// The JSON result that is declared for this status, where the reply's own type is not declared.
///
/// Servers often mislabel JSON. Were the label believed, such a reply would escape its schema,
/// and a field that is to be hidden would reach the caller inside a string.
fn expected_json<'e>(
    endpoint: &'e EndpointSpec,
    status: u16,
    essence: Option<&str>,
) -> Option<&'e OutputSpec> {
    let with_status = |status: &str| -> Vec<_> {
        endpoint.outputs.iter().filter(|output| output.status.as_deref() == Some(status)).collect()
    };
    let exact = status.to_string();
    let groups = [&*exact, "2XX", "default"].into_iter().map(with_status);
    let declared = groups.into_iter().find(|outputs| !outputs.is_empty())?;
    if essence.is_some() && declared.iter().any(|output| output.media_type.as_deref() == essence) {
        return None;
    }
    let described = declared.into_iter().filter(|output| output.schema.is_some());
    described.min_by_key(|output| {
        let media = output.media_type.as_deref().and_then(Media::parse);
        let covers = media.zip(essence).is_some_and(|(media, essence)| media.covers(essence));
        (!covers, &output.media_type)
    })
}

/// Whether `bytes` are a JSON object or array.
fn is_structure(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    matches!(bytes.first(), Some(b'{' | b'['))
        && str::from_utf8(bytes).is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok())
}

fn text_or_blob(body: Bytes, media: Option<&Media>) -> Body {
    let family = media.map_or(Family::Text, Media::family);
    let is_text = matches!(family, Family::Text | Family::Yaml | Family::JsonLines | Family::Form);
    match is_text.then(|| text(&body, media).map(Cow::into_owned)).flatten() {
        Some(text) => Body::Text(text),
        None => Body::Blob(Blob::new(media.map_or(media::BYTES, Media::essence), body)),
    }
}

fn in_utf8(body: Bytes, media: Option<&Media>) -> Bytes {
    let transcoded = (charset(media) != UTF_8).then(|| text(&body, media)).flatten();
    transcoded.map(Cow::into_owned).map_or(body, Bytes::from)
}

/// Absent for bytes that are not text in their character set, so that none is lost.
fn text<'b>(body: &'b [u8], media: Option<&Media>) -> Option<Cow<'b, str>> {
    let (text, _, is_malformed) = charset(media).decode(body);
    (!is_malformed).then_some(text)
}

fn charset(media: Option<&Media>) -> &'static Encoding {
    let label = media.and_then(Media::charset);
    label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8)
}
