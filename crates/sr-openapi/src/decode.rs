//! The bytes of a successful reply to its result.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::{Encoding, UTF_8};
use serde_json::{Value, json};
use sr_model::wire::WireResponse;
use sr_model::{EndpointSpec, Error, ErrorCode, Outcome, OutputSpec, RawOutput, Result};
use sr_resolve::{ParsedJson, parse_json};

use crate::media::{self, Family, Media};

/// Decodes a 2xx reply: JSON as it is, no body as `null`, text as a string, and anything else as
/// `{"media_type", "base64"}`. The result is not yet validated.
///
/// # Errors
/// `invalid_response` for a reply that calls itself JSON and is not.
pub fn decode(endpoint: &EndpointSpec, response: &WireResponse) -> Result<RawOutput> {
    let media = response.header("content-type").and_then(Media::parse);
    let essence = media.as_ref().map(Media::essence);
    let expected = expected_json(endpoint, response.status, essence);
    let mut output = if response.body.is_empty() {
        RawOutput::opaque(Value::Null)
    } else if media.as_ref().is_some_and(|media| media.family() == Family::Json) {
        from_json(parse(&response.body, media.as_ref()).map_err(|why| {
            let message = format!("the reply calls itself JSON, but is not: {why}");
            Error::new(ErrorCode::InvalidResponse, message).with_outcome(Outcome::Applied)
        })?)
    } else {
        from_other(&response.body, media.as_ref(), expected)
    };
    let chosen = expected.filter(|_| !output.opaque).and_then(|it| it.media_type.as_deref());
    output.media_type = chosen.or(essence).map(str::to_owned);
    output.status = Some(response.status);
    Ok(output)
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

fn from_json(parsed: ParsedJson) -> RawOutput {
    let warning = parsed.warning();
    let mut output = RawOutput::new(parsed.value);
    output.warnings.extend(warning);
    // The place is not named: it could be that of a hidden field.
    if !parsed.duplicate_keys.is_empty() {
        output.warnings.push("the reply repeats a key in an object; the last value counts".into());
    }
    output
}

fn from_other(body: &[u8], media: Option<&Media>, expected: Option<&OutputSpec>) -> RawOutput {
    if expected.is_some() || media.is_none() {
        let is_structured =
            |parsed: &ParsedJson| parsed.value.is_object() || parsed.value.is_array();
        if let Some(parsed) = parse(body, media).ok().filter(is_structured) {
            return from_json(parsed);
        }
    }
    let family = media.map_or(Family::Text, Media::family);
    let is_text = matches!(family, Family::Text | Family::Yaml | Family::JsonLines | Family::Form);
    let essence = media.map_or(media::BYTES, Media::essence);
    let mut output = RawOutput::opaque(match is_text.then(|| text(body, media)).flatten() {
        Some(text) => text.into(),
        None => json!({"media_type": essence, "base64": BASE64_STANDARD.encode(body)}),
    });
    if expected.and_then(|it| it.media_type.as_deref()).is_some_and(|it| !it.contains('*')) {
        output.warnings.push("the reply is not the declared JSON, so it was not validated".into());
    }
    output
}

fn parse(body: &[u8], media: Option<&Media>) -> serde_json::Result<ParsedJson> {
    let transcoded = (charset(media) != UTF_8).then(|| text(body, media)).flatten();
    parse_json(transcoded.as_deref().map_or(body, str::as_bytes))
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
