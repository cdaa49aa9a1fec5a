//! Fields that must not be seen in results, schemas or error text.

use std::sync::Arc;

use serde_json::Value;
use sr_model::{Definitions, Endpoint, Result, names::same, text::CUT};
use sr_validate::JsonText;

use crate::{
    conceal::{Concealer, remove_everywhere},
    fields::{any_of, success_schemas},
    id,
    mention::mentions,
};

/// The start of an id that names a member at any depth.
pub(crate) const ANYWHERE: &str = "**.";
pub(crate) const WITHHELD: &str = "[withheld]";
/// A shorter value would be found in unrelated text.
const SHORTEST_TRACED_VALUE: usize = 4;

/// A set of field ids, each hidden with all that lies inside it. It is cheap to clone.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Hidden(Option<Arc<[String]>>);

impl Hidden {
    /// Hides the fields with these ids. `**.name` hides a member at any depth, in maps too.
    pub fn new(ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let ids: Vec<_> = ids.into_iter().map(Into::into).collect();
        Self((!ids.is_empty()).then(|| ids.into()))
    }

    /// Hides what either set hides.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        if other.is_empty() { self.clone() } else { Self::new(self.ids().chain(other.ids())) }
    }

    /// Whether nothing is hidden.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the field `id` is hidden, or lies inside one that is.
    pub fn hides(&self, id: &str) -> bool {
        let ends = std::iter::successors(Some(id), |id| Some(id.split_once('.')?.1));
        self.ids().any(|hidden| match hidden.strip_prefix(ANYWHERE) {
            Some(hidden) => ends.clone().any(|end| id::is_within(end, hidden)),
            None => id::is_within(id, hidden),
        })
    }

    /// A self-contained schema of the endpoint's successful results, without the hidden fields.
    pub fn output_schema(&self, endpoint: &Endpoint) -> Option<Value> {
        let schemas: Vec<_> = success_schemas(endpoint).collect();
        let definitions = endpoint.definitions();
        let whole = (!schemas.is_empty()).then(|| any_of(schemas))?;
        let mut schema = definitions.standalone(self.conceal(definitions, whole, ""));
        self.conceal_everywhere(&mut schema);
        for name in self.declared_names(endpoint) {
            remove_everywhere(&mut schema, name);
        }
        Some(schema)
    }

    /// Removes every trace of the hidden fields from a value of unknown shape, such as an
    /// upstream's error, and says whether there was any.
    ///
    /// A member with a hidden field's name goes, at any depth. A text that mentions such a name
    /// or repeats a removed value is withheld whole, since nothing tells where a value in it ends.
    pub fn scrub(&self, value: &mut Value) -> bool {
        if self.is_empty() {
            return false;
        }
        let names: Vec<_> = self.ids().map(|id| last_name(id).to_lowercase()).collect();
        let is_named = |text: &str| {
            let folded = if is_encoded_bytes(text) { String::new() } else { text.to_lowercase() };
            names.iter().any(|name| mentions(&folded, name))
        };
        let mut removed = Vec::new();
        each(value, |part| {
            let Value::Object(members) = part else { return };
            members.retain(|key, member| {
                let is_hidden = names.iter().any(|name| same(last_name(key), name));
                removed.extend(is_hidden.then(|| member.take()));
                !is_hidden
            });
            // As in `{"field": "ssn", "value": …}`, where the name labels its siblings.
            let is_label = |text: &str| !text.contains(' ') && is_named(text);
            let labels = |member: &Value| match member {
                Value::Array(steps) => steps.iter().filter_map(Value::as_str).any(is_label),
                other => other.as_str().is_some_and(is_label),
            };
            if members.values().any(labels) {
                let siblings = members.values_mut();
                removed.extend(siblings.map(|member| std::mem::replace(member, WITHHELD.into())));
            } else if members.contains_key(CUT) {
                // Such a label may be among the members that an excerpt dropped.
                let values = members.values_mut().filter(|it| it.is_string() || it.is_number());
                removed.extend(values.map(|member| std::mem::replace(member, WITHHELD.into())));
            }
        });

        let mut changed = !removed.is_empty();
        let mut values = Vec::new();
        each(&mut removed.into(), |part| match part {
            Value::String(text) => values.push(std::mem::take(text)),
            Value::Number(number) => values.push(number.to_string()),
            _ => {}
        });
        values.retain(|text| text.len() >= SHORTEST_TRACED_VALUE);
        let repeats = aho_corasick::AhoCorasick::new(values).ok();
        each(value, |part| {
            let tells =
                |text: &str| is_named(text) || repeats.as_ref().is_none_or(|r| r.is_match(text));
            let number = part.as_number().map(ToString::to_string);
            if part.as_str().or(number.as_deref()).is_some_and(tells) {
                (*part, changed) = (WITHHELD.into(), true);
            }
        });
        changed
    }

    /// [`Hidden::scrub`] for JSON text. A tree is built only if a hidden name occurs in it.
    pub(crate) fn scrub_text(&self, text: &mut JsonText) -> Result<bool> {
        let folded = if self.is_empty() { return Ok(false) } else { text.as_str().to_lowercase() };
        let spelt = |id| Value::from(last_name(id).to_lowercase()).to_string();
        if !self.ids().map(spelt).any(|name| mentions(&folded, name.trim_matches('"'))) {
            return Ok(false);
        }
        let mut value = text.to_value()?;
        let is_changed = self.scrub(&mut value);
        *text = JsonText::from(&value);
        Ok(is_changed)
    }

    /// `schema` without the hidden fields, where it describes the field `at`, or the whole result.
    pub(crate) fn conceal(&self, definitions: &Definitions, mut schema: Value, at: &str) -> Value {
        let prefix = if at.is_empty() { String::new() } else { at.replace("[]", "") + "." };
        for hidden in self.ids() {
            if let Some(inside) = hidden.replace("[]", "").strip_prefix(&prefix) {
                Concealer::new(definitions).remove(&mut schema, inside);
            }
        }
        self.conceal_everywhere(&mut schema);
        schema
    }

    /// Whether [`Self::conceal`] removes more at the field `at` than it does everywhere.
    pub(crate) fn reaches_into(&self, at: &str) -> bool {
        let prefix = || at.replace("[]", "") + ".";
        self.ids().any(|hidden| hidden.replace("[]", "").starts_with(&prefix()))
    }

    fn conceal_everywhere(&self, schema: &mut Value) {
        for id in self.ids().filter_map(|id| id.strip_prefix(ANYWHERE)) {
            remove_everywhere(schema, id);
        }
    }

    /// The ids that it was made from.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|ids| ids.iter()).map(String::as_str)
    }
}

/// The last step of an id.
pub(crate) fn last_name(id: &str) -> &str {
    id.trim_end_matches("[]").rsplit('.').next().unwrap_or(id)
}

/// Whether `text` is a long run of base64, in which a short name would turn up by chance.
fn is_encoded_bytes(text: &str) -> bool {
    const LONGEST_WORD: usize = 256;
    text.len() > LONGEST_WORD
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"+/=".contains(&b))
}

/// Calls `visit` with a value, then with each part that it has afterwards.
fn each(value: &mut Value, mut visit: impl FnMut(&mut Value)) {
    let mut pending = vec![value];
    while let Some(next) = pending.pop() {
        visit(next);
        match next {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values_mut()),
            _ => {}
        }
    }
}
