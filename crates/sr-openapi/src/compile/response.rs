//! The results that a successful call can have, their headers, and the `Accept` header that asks for them.

use std::collections::BTreeSet;

use serde_json::Value;
use sr_model::wire::is_framing_header;
use sr_model::{Blocker, FindingCode, OutputSpec, Slip};
use sr_resolve::Node;

use super::draft::Operation;
use super::reader::Reader;
use super::values::{is_token, strings};
use super::version::Version;
use crate::media::{self, Family, Media};

const DEFAULT: &str = "default";

/// A media type of one response, with its schema. Malformed types are taken to mean any.
type Offer<'b> = (Option<Media>, Option<Node<'b>>);

pub(super) fn read<'b>(reader: &mut Reader<'b>, node: &Node<'b>, operation: &mut Operation) {
    let Some(responses) = node.get("responses") else { return };
    let responses = match responses.follow() {
        Ok(responses) => responses,
        Err(blocker) => return operation.block(responses.pointer(), blocker),
    };
    let successes = responses.entries().filter_map(|(key, it)| Some((success_status(key)?, it)));
    let successes: Vec<_> = successes.collect();
    let has_explicit_success = successes.iter().any(|(status, _)| status != DEFAULT);
    let (mut accepted, mut headers) = (BTreeSet::new(), BTreeSet::new());
    for (status, response) in successes {
        // Beside a declared success, `default` describes errors: it is no reason to refuse a call.
        let is_expected = status != DEFAULT || !has_explicit_success;
        let followed = reader.follow(&response);
        let offered = followed.clone().and_then(|it| offers(reader, node, &it));
        let (offers, mut blocker) = match offered {
            Ok(offers) => (offers, None),
            Err(blocker) => (vec![(None, None)], unless_dangling(blocker, operation)),
        };
        if is_expected {
            headers.extend(followed.iter().flat_map(declared_headers));
            accepted.extend(wanted(&offers).map(|it| (it.preference(), it.to_string())));
        }
        let is_unknown = blocker.is_some();
        for (media, schema) in offers {
            let mut output = OutputSpec::default();
            output.status = Some(status.clone());
            output.media_type = media.as_ref().map(|media| media.essence().to_owned());
            output.schema = is_unknown.then(|| Value::Bool(false).into());
            if let Some(schema) = schema.filter(|it| describes_json(reader, media.as_ref(), it)) {
                let compiled = reader.reply_schema(&schema);
                output.schema = Some(compiled.schema);
                blocker = blocker.or(compiled.blocker);
            }
            operation.spec.outputs.push(output);
        }
        match blocker {
            Some(blocker) if is_expected => operation.block(response.pointer(), blocker),
            Some(blocker) => operation.findings.push(blocker.to_finding(response.pointer())),
            None => {}
        }
    }
    operation.spec.response_headers = headers.into_iter().collect();
    let accepted: Vec<_> = accepted.into_iter().map(|(_, name)| name).collect();
    operation.layout.accept = Some(accepted.join(", ")).filter(|accept| !accept.is_empty());
}

fn unless_dangling(blocker: Blocker, operation: &mut Operation) -> Option<Blocker> {
    let message = format!("{}; that reply may be anything", blocker.message);
    let is_dangling = blocker.code == FindingCode::UNRESOLVED_REF;
    (!(is_dangling && operation.mends(Slip::DanglingReference, message))).then_some(blocker)
}

/// Without cookies, which never reach a caller, and what only describes the bytes on the wire.
fn declared_headers(response: &Node<'_>) -> impl Iterator<Item = String> + use<> {
    let declared = response.value().get("headers").and_then(Value::as_object).into_iter().flatten();
    let names: Vec<_> = declared.map(|(name, _)| name.to_ascii_lowercase()).collect();
    names.into_iter().filter(|name| {
        is_token(name)
            && !is_framing_header(name)
            && !name.starts_with("set-cookie")
            && !matches!(name.as_str(), "content-type" | "content-encoding")
    })
}

fn success_status(key: &str) -> Option<String> {
    match key.as_bytes() {
        [b'2', b'0'..=b'9', b'0'..=b'9'] | b"default" => Some(key.to_owned()),
        _ => key.eq_ignore_ascii_case("2XX").then(|| key.to_ascii_uppercase()),
    }
}

/// What a response offers, best first and once for each type. One with no body offers "any".
fn offers<'b>(
    reader: &Reader<'b>,
    operation: &Node<'b>,
    response: &Node<'b>,
) -> Result<Vec<Offer<'b>>, Blocker> {
    let mut offers = Vec::new();
    for (name, offer) in response.get("content").iter().flat_map(Node::entries) {
        let offer = if offer.str("$ref").is_some() { reader.follow(&offer)? } else { offer };
        offers.push((Media::parse(name), offer.get("schema")));
    }
    let schema = response.get("schema");
    if offers.is_empty() && (reader.version == Version::Swagger2 || schema.is_some()) {
        let produces = reader.inherited(operation, "produces");
        let listed =
            produces.iter().flat_map(|list| strings(list.value())).filter_map(Media::parse);
        offers.extend(listed.map(|media| (Some(media), schema.clone())));
        if offers.is_empty() && schema.as_ref().is_some_and(|it| describes_json(reader, None, it)) {
            offers.push((Media::parse(media::JSON), schema));
        }
    }
    if offers.is_empty() {
        offers.push((None, None));
    }
    offers
        .sort_by_cached_key(|(media, _)| (media.is_none(), media.as_ref().map(Media::preference)));
    let mut seen = BTreeSet::new();
    offers.retain(|(media, _)| seen.insert(media.as_ref().map(|it| it.essence().to_owned())));
    Ok(offers)
}

/// The best JSON type alone, since only JSON can be validated and projected; else all of them.
fn wanted<'o>(offers: &'o [Offer<'_>]) -> impl Iterator<Item = &'o Media> {
    let types = || offers.iter().filter_map(|(media, _)| media.as_ref());
    let has_json = types().next().is_some_and(|best| best.family() == Family::Json);
    types().take(if has_json { 1 } else { offers.len() })
}

/// Whether a schema is one that a JSON reply can be held to, rather than one for XML or a file.
fn describes_json(reader: &Reader<'_>, media: Option<&Media>, schema: &Node<'_>) -> bool {
    if !media.is_none_or(|media| matches!(media.family(), Family::Json | Family::Any)) {
        return false;
    }
    let is_file =
        |it: Node<'_>| it.str("type") == Some("file") || it.str("format") == Some("binary");
    !schema.value().is_null()
        && !schema.follow().is_ok_and(is_file)
        && reader.meter.spend_on(schema.value())
}
