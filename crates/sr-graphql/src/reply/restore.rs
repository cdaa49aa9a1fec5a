//! Keeps of a reply only what was asked for, and gives aliased fields their own names back.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::keys::TYPENAME;
use crate::query::{Item, Kind};

/// A value that nests lists deeper than any schema does becomes `null`.
const MOST_LISTS: usize = 48;

pub(super) fn as_asked(data: &RawValue, items: &[Item<'_>]) -> String {
    let mut text = String::with_capacity(data.get().len());
    write(data.get(), &[items], MOST_LISTS, &mut text);
    text
}

/// The fields that answer to `key` in an object, whose type may be known.
pub(super) fn fields_at<'q, 'a>(
    sets: &[&'q [Item<'a>]],
    key: &str,
    ty: Option<&str>,
) -> Vec<&'q Item<'a>> {
    let (mut found, mut pending) = (Vec::new(), sets.to_vec());
    while let Some(items) = pending.pop() {
        for item in items {
            match &item.kind {
                Kind::Field { key: own, .. } => found.extend((own == key).then_some(item)),
                Kind::Fragment(Some(on)) if ty.is_some_and(|ty| ty != *on) => {}
                Kind::Fragment(_) => pending.push(&item.inside),
            }
        }
    }
    found
}

fn write(value: &str, sets: &[&[Item<'_>]], lists: usize, text: &mut String) {
    if !value.starts_with(['{', '[']) {
        text.push_str(value);
    } else if let Ok(members) = serde_json::from_str(value) {
        write_object(&members, sets, lists, text);
    } else if let Some((lists, items)) =
        lists.checked_sub(1).zip(serde_json::from_str::<Vec<&RawValue>>(value).ok())
    {
        text.push('[');
        for item in items {
            separate(text);
            write(item.get(), sets, lists, text);
        }
        text.push(']');
    } else {
        text.push_str("null");
    }
}

fn write_object(
    members: &IndexMap<String, &RawValue>,
    sets: &[&[Item<'_>]],
    lists: usize,
    text: &mut String,
) {
    // An object that does not say its type gets nothing that was asked of one type only.
    let ty = members.get(TYPENAME).map_or("", |name| name.get().trim_matches('"'));
    text.push('{');
    for (key, value) in members {
        let fields = fields_at(sets, key, Some(ty));
        let Some(Item { kind: Kind::Field { name, .. }, inside, .. }) = fields.first() else {
            continue;
        };
        separate(text);
        text.extend(["\"", name, "\":"]);
        if inside.is_empty() {
            text.push_str(value.get());
        } else {
            let sets: Vec<_> = fields.iter().map(|field| &field.inside[..]).collect();
            write(value.get(), &sets, lists, text);
        }
    }
    text.push('}');
}

fn separate(text: &mut String) {
    if !text.ends_with(['[', '{']) {
        text.push(',');
    }
}
