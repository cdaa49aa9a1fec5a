//! Whether a guarded name can be inside an argument, and whether a guard could see it there.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde_json::Value;
use sr_model::{Endpoint, Location, ParameterSpec, names, wire};

use crate::place::{Place, address};

/// A schema can be a list of itself, so only this many levels are looked at.
const DEEPEST_LIST: usize = 4;
/// Filters can lead through all the types of a schema, so only the nearest members are followed.
const MOST_NESTED_MEMBERS: usize = 2_000;

/// How far a schema knows a member.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Presence {
    /// No valid value has it.
    Absent,
    /// It is not declared, but other members are accepted.
    Possible,
    /// It is declared, in some spelling.
    Declared,
}

/// How far `parameter` knows what [`steps`](names::steps) lead to. A list's items are no step.
pub fn presence(endpoint: &Endpoint, parameter: &ParameterSpec, steps: &[String]) -> Presence {
    // Most parameters are plainly scalars, and calls ask this about each of them.
    let kind = parameter.schema.get("type").and_then(Value::as_str);
    if !steps.is_empty() && kind.is_some_and(|kind| kind != "object" && kind != "array") {
        return Presence::Absent;
    }
    presence_at(&Place::new(endpoint.definitions(), [&*parameter.schema]), steps)
}

/// [`presence`], where the steps may also start in any input object that a
/// [variable](Location::Variable) holds.
pub fn presence_at_any_depth(
    endpoint: &Endpoint,
    parameter: &ParameterSpec,
    steps: &[String],
) -> Presence {
    let mut best = presence(endpoint, parameter, steps);
    if parameter.location != Location::Variable {
        return best;
    }
    let (definitions, mut seen) = (endpoint.definitions(), FxHashSet::default());
    let mut pending = VecDeque::from([&*parameter.schema]);
    for _ in 0..MOST_NESTED_MEMBERS {
        let Some(schema) = pending.pop_front().filter(|_| best != Presence::Declared) else {
            break;
        };
        let item = std::iter::successors(Some(schema), |it| it.get("items")).last();
        let named = item.and_then(|it| definitions.target(it)).map(|it| &**it);
        if let Some(named) = named.filter(|it| seen.insert(address(it))) {
            best = best.max(presence_at(&Place::new(definitions, [named]), steps));
            let members = named.get("properties").and_then(Value::as_object);
            pending.extend(members.into_iter().flat_map(serde_json::Map::values));
        }
    }
    best
}

fn presence_at(place: &Place<'_>, steps: &[String]) -> Presence {
    if steps.is_empty() {
        return Presence::Declared;
    }
    let within = |place: &Place<'_>| {
        let members = place.members().into_iter();
        let entered = members.filter_map(|(name, schemas)| {
            Some(presence_at(&place.to(schemas), names::enter(steps, name)?))
        });
        entered.max().unwrap_or(if is_open(place) { Presence::Possible } else { Presence::Absent })
    };
    let lists = std::iter::successors(Some(place.clone()), |list| {
        list.types().contains("array").then(|| list.items())
    });
    lists.take(DEEPEST_LIST).map(|place| within(&place)).max().unwrap_or(Presence::Absent)
}

fn is_open(place: &Place<'_>) -> bool {
    let closes = |branch: &&Value| {
        branch.get("patternProperties").is_none()
            && ["additionalProperties", "unevaluatedProperties"]
                .iter()
                .any(|keyword| branch.get(keyword).is_some_and(|it| it == false))
    };
    let mut objects =
        place.branches.iter().filter(|it| closes(it) || it.get("properties").is_some());
    let is_closed = objects.clone().next().is_some() && objects.all(closes);
    let types = place.types();
    !is_closed && (types.is_empty() || types.contains("object"))
}

/// Whether a body that is given whole may set what `steps` name where no guard can see it: in an
/// operation of a JSON Patch, or in text or bytes that the server reads as a document.
pub fn body_hides(endpoint: &Endpoint, body: &Value, steps: &[String]) -> bool {
    let Some(media_type) = endpoint.body.as_ref().map(|body| &body.media_type) else {
        return false;
    };
    match body {
        Value::String(text) if !wire::is_json(media_type) => {
            let essence = wire::essence(media_type);
            let is_document = ["xml", "yaml", "json"].iter().any(|kind| essence.ends_with(kind))
                || text.trim_start().starts_with('{');
            text_hides(endpoint, is_document && may_spell(text, steps), steps)
        }
        // ASP.NET takes a patch under any JSON media type, so it is known by its shape.
        Value::Array(operations) => operations.iter().any(|it| patches(it, steps)),
        other => patches(other, steps),
    }
}

/// Text is not parsed, since the server's parser may differ. It hides a name that the same body
/// could hold in another media type, and, if it is a document that may spell the name, one that has
/// no place elsewhere.
fn text_hides(endpoint: &Endpoint, may_have_it: bool, steps: &[String]) -> bool {
    let is_parameter = |is_there: fn(Location) -> bool| {
        let mut there = endpoint.parameters.iter().filter(|it| is_there(it.location));
        there.any(|it| names::enter(steps, &it.wire_name).is_some())
    };
    match presence_in_bodies(endpoint, steps) {
        Presence::Declared => true,
        Presence::Possible => !is_parameter(|location| location == Location::Path),
        Presence::Absent => may_have_it && !is_parameter(|location| !location.is_body()),
    }
}

/// Whether a parser may find the last of `steps` in a document: its letters are there in a row, or
/// the document has a means to disguise them.
fn may_spell(document: &str, steps: &[String]) -> bool {
    let letters = |text: &str| {
        let folded = text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
        folded.filter(char::is_ascii_alphanumeric).collect::<String>()
    };
    let is_bytes = !document.contains(['<', '{', ':']);
    // Escapes, a wide encoding, XML's entities, and YAML's tags.
    let has_disguise = document.contains(['\\', '\0'])
        || document.contains("&#")
        || document.split('!').rev().skip(1).any(|it| !it.ends_with(char::is_alphanumeric));
    let written = letters(document);
    is_bytes
        || has_disguise
        || written.contains("utf7")
        || steps.last().is_none_or(|name| written.contains(&letters(name)))
}

/// How far any of the endpoint's bodies, in whichever media type, knows what `steps` name.
pub(crate) fn presence_in_bodies(endpoint: &Endpoint, steps: &[String]) -> Presence {
    let Some(declared) = endpoint.tool().endpoint(&endpoint.name) else { return Presence::Absent };
    let default = declared.body.iter().map(|body| (body, &declared.parameters));
    let bodies = default.chain(declared.other_bodies.iter().map(|it| (&it.body, &it.parameters)));
    let known = bodies.flat_map(|(body, parameters)| {
        let has_members = wire::is_json(&body.media_type) || body.media_type.contains("form");
        let known = parameters.iter().filter_map(|it| match it.location {
            Location::Body => Some(presence(endpoint, it, steps)),
            Location::BodyField => {
                Some(presence(endpoint, it, names::enter(steps, &it.wire_name)?))
            }
            _ => None,
        });
        known.filter(move |known| has_members || *known == Presence::Declared)
    });
    known.max().unwrap_or(Presence::Absent)
}

/// Whether `operation` is one of a JSON Patch that changes what `steps` name, a part of that, or
/// something that holds it.
fn patches(operation: &Value, steps: &[String]) -> bool {
    let texts = |name: &'static str| {
        let members = operation.as_object().into_iter().flatten();
        members.filter(move |(key, _)| names::same(key, name)).filter_map(|(_, it)| it.as_str())
    };
    let has_op =
        |kinds: &[&str]| texts("op").any(|op| kinds.iter().any(|it| op.eq_ignore_ascii_case(it)));
    let touches = |pointer: &str| {
        let mut rest = steps;
        for token in pointer.split('/').filter(|token| !token.is_empty()) {
            let is_index = token == "-" || token.bytes().all(|byte| byte.is_ascii_digit());
            match names::enter(rest, &token.replace("~1", "/").replace("~0", "~")) {
                Some(inner) => rest = inner,
                None if is_index || rest.is_empty() => {}
                None => return false,
            }
        }
        true
    };
    has_op(&["add", "remove", "replace", "move", "copy"])
        && (texts("path").any(touches) || (has_op(&["move"]) && texts("from").any(touches)))
}
