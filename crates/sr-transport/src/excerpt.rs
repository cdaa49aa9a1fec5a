//! Bounded excerpts of an upstream's error, for a model to correct itself by.

use serde_json::{Map, Value};
use sr_model::text::CUT;

/// Roughly the most text that an excerpt holds.
const BUDGET: usize = 2048;
/// The most that one string takes, so that a stack trace leaves room for the message after it.
const MAX_STRING: usize = 1024;
/// What a value costs besides its text. This also bounds the depth.
const OVERHEAD: usize = 8;

/// An excerpt of a body that has already been masked.
///
/// JSON stays JSON however large it was, so that hidden fields can still be removed by path.
pub fn excerpt(body: &[u8]) -> Value {
    let text = String::from_utf8_lossy(body);
    let text = text.trim_start_matches('\u{feff}').trim();
    match serde_json::from_str(text) {
        Ok(value) => json_excerpt(value),
        Err(_) if text.is_empty() => Value::Null,
        Err(_) => cut(text, BUDGET).into(),
    }
}

/// An excerpt of a value that has already been masked: long strings are cut, and late members give
/// way to one named [`CUT`].
pub fn json_excerpt(value: Value) -> Value {
    shorten(value, &mut { BUDGET })
}

fn shorten(value: Value, budget: &mut usize) -> Value {
    *budget = budget.saturating_sub(OVERHEAD);
    match value {
        Value::String(text) => {
            let text = cut(&text, MAX_STRING.min(*budget));
            *budget = budget.saturating_sub(text.len());
            text.into()
        }
        Value::Array(items) => {
            let kept = items.into_iter().map_while(|v| (*budget > 0).then(|| shorten(v, budget)));
            kept.collect()
        }
        Value::Object(members) => {
            let count = members.len();
            let kept = members.into_iter().map_while(|(key, value)| {
                *budget = budget.checked_sub(key.len() + 1)?;
                Some((key, shorten(value, budget)))
            });
            let mut kept: Map<_, _> = kept.collect();
            kept.extend((kept.len() < count).then(|| (CUT.to_owned(), Value::Null)));
            kept.into()
        }
        scalar => scalar,
    }
}

fn cut(text: &str, max_bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(max_bytes)) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    }
}
