//! Chooses the fields that a description lists, and names the others in few bytes.

use serde_json::json;
use sr_model::FieldSpec;
use sr_model::text::shorten;

use super::{json_len, take_within};

/// Names that say which record it is, and so are worth having from a nested one.
const LABELS: &[&str] = &["name", "title", "login", "username", "displayname", "label", "key"];
/// Names that say how a record stands.
const STATES: &[&str] = &["id", "uuid", "status", "state", "type", "email"];
/// An object with no more members may be a wrapper around the records, such as a page.
const MOST_WRAPPER_MEMBERS: usize = 8;

/// The fields that fit.
pub(super) struct Fitted {
    /// In their first order.
    pub(super) listed: Vec<FieldSpec>,
    /// Further ids, those with one parent together: `user.{id,email}`.
    pub(super) named: Vec<String>,
    /// What was left out, if anything was.
    pub(super) note: Option<&'static str>,
}

/// From the most useful to the least.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Use {
    /// A record's own name, identifier or state.
    Identity,
    /// Another member of the record, or the name of a record inside it.
    Member,
    /// A link, or the identifier or state of a record inside.
    Reference,
    /// Anything else, by its level.
    Detail(usize),
}

/// Fits `fields`, which are shallowest first, into `room` bytes.
pub(super) fn fit(mut fields: Vec<FieldSpec>, is_all: bool, room: usize) -> Fitted {
    let size = |field: &FieldSpec| json_len(field) + 1;
    if is_all && fields.iter().map(size).sum::<usize>() <= room {
        return Fitted { listed: fields, named: Vec::new(), note: None };
    }
    let uses = uses(&fields);
    // The descriptions of the useful fields are worth more than the types of the others.
    for chars in [160, 60, 0] {
        for field in &mut fields {
            let kept = if chars == 0 { "".into() } else { shorten(&field.description, chars) };
            field.description = kept.into_owned();
        }
        if is_all && fields.iter().map(size).sum::<usize>() <= room {
            let note = Some("the descriptions of fields are shortened");
            return Fitted { listed: fields, named: Vec::new(), note };
        }
        let useful = fields.iter().zip(&uses).filter(|(_, used)| **used <= Use::Member);
        if useful.map(|(field, _)| size(field)).sum::<usize>() <= room * 3 / 4 {
            break;
        }
    }

    let mut ranked: Vec<_> = uses.into_iter().zip(fields.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(used, _)| *used);
    let count = take_within(&ranked, room * 3 / 4, |(_, (_, field))| json_len(field)).len();
    let others = ranked.split_off(count);
    ranked.sort_by_key(|(_, (place, _))| *place);
    let listed: Vec<_> = ranked.into_iter().map(|(_, (_, field))| field).collect();
    let room = room.saturating_sub(listed.iter().map(size).sum());
    let named = name(others.iter().map(|(_, (_, field))| field), room);
    Fitted { listed, named, note: Some("not all fields are listed, though any can be selected") }
}

fn uses(fields: &[FieldSpec]) -> Vec<Use> {
    let shallowest = fields.iter().map(|field| keys(field).len()).min().unwrap_or(0);
    let top: Vec<_> = fields.iter().filter(|field| keys(field).len() == shallowest).collect();
    let has_identity = top.iter().any(|field| field.identifier);
    let is_wrapper = top.len() <= MOST_WRAPPER_MEMBERS && !has_identity;
    let use_of = |field: &FieldSpec| {
        let keys = keys(field);
        let level = (keys.len() - shallowest).saturating_sub(usize::from(is_wrapper));
        let name = keys.last().map(|key| key.to_lowercase().replace('_', "")).unwrap_or_default();
        let (is_label, is_state) = (LABELS.contains(&&*name), STATES.contains(&&*name));
        match level {
            0 if is_label || is_state || (is_wrapper && keys.len() == shallowest) => Use::Identity,
            0 if ["url", "href", "link", "links"].iter().any(|end| name.ends_with(end)) => {
                Use::Reference
            }
            0 => Use::Member,
            1 if is_label => Use::Member,
            1 if is_state => Use::Reference,
            level => Use::Detail(level),
        }
    };
    fields.iter().map(use_of).collect()
}

/// The keys on the way to a field, without the steps into arrays.
fn keys(field: &FieldSpec) -> Vec<&str> {
    field.path.iter().map(String::as_str).filter(|step| *step != "*").collect()
}

/// The ids of the first `fields` that fit into `room`, grouped by their parents.
fn name<'a>(fields: impl Iterator<Item = &'a FieldSpec>, mut room: usize) -> Vec<String> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for field in fields {
        let own = field.path.last().map_or("", String::as_str);
        // A name that holds the notation's own marks stands alone.
        let parent = field.id.strip_suffix(own).filter(|_| !own.contains([',', '{', '}']));
        let (parent, own) = parent.map_or((field.id.as_str(), ""), |parent| (parent, own));
        let group = groups.iter_mut().find(|(known, _)| *known == parent);
        let opening = if group.is_some() { 0 } else { json_len(&json!([parent])) };
        let Some(left) = room.checked_sub(opening + json_len(&own) - 1) else { break };
        room = left;
        match group {
            Some((_, names)) => names.push(own),
            None => groups.push((parent, vec![own])),
        }
    }
    let spell = |(parent, names): (&str, Vec<&str>)| match names.as_slice() {
        [only] => format!("{parent}{only}"),
        several => format!("{parent}{{{}}}", several.join(",")),
    };
    groups.into_iter().map(spell).collect()
}
