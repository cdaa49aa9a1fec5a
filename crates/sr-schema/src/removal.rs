//! Takes hidden fields out of a result.

use std::{borrow::Cow, cell::RefCell, collections::HashMap};

use serde_json::{Value, json};
use sr_model::{Result, names};
use sr_validate::{Editor, Violation, Visit};

use crate::hidden::{ANYWHERE, WITHHELD, last_name};
use crate::id::{Relation, relate};
use crate::{Fields, Selection};

/// How many places are remembered as declared or not.
const MOST_REMEMBERED: usize = 1024;

pub(crate) struct Remover<'a> {
    selection: &'a Selection,
    /// Names that are hidden wherever the schema does not declare them. A reply that need not keep
    /// to its schema may hold a hidden field in any place.
    strays: Vec<&'a str>,
    /// Each hidden name as it starts in a string that holds JSON, in lower case.
    embedded: Vec<String>,
    declared: RefCell<HashMap<Vec<String>, bool>>,
}

impl<'a> Remover<'a> {
    pub(crate) fn new(selection: &'a Selection, may_deviate: bool) -> Self {
        let ids = || selection.hidden().ids();
        let is_here =
            |id: &&str| id.starts_with(ANYWHERE) || Fields::new(selection.endpoint()).contains(id);
        let strays = ids().filter(|_| may_deviate).filter(is_here).map(last_name).collect();
        let twice_quoted = |id| json!(json!(last_name(id)).to_string()).to_string();
        let inside =
            |quoted: String| quoted.get(1..quoted.len() - 2).unwrap_or_default().to_lowercase();
        let embedded = ids().map(twice_quoted).map(inside).collect();
        Self { selection, strays, embedded, declared: RefCell::default() }
    }

    /// Whether `violation` lies in something that is removed.
    pub(crate) fn covers(&self, violation: &Violation) -> bool {
        if self.selection.hidden().is_empty() {
            return false;
        }
        let keys: Vec<_> = violation.keys().map(Cow::from).collect();
        (1..=keys.len()).any(|end| self.visit(keys.split_at(end).0) == Visit::Remove)
    }

    fn visit(&self, keys: &[Cow<'_, str>]) -> Visit {
        let Some(key) = keys.last() else { return Visit::Enter };
        let by_id = |id: &str| match id.strip_prefix(ANYWHERE) {
            Some(end) if ends_with(keys, end) => Visit::Remove,
            Some(_) => Visit::Enter,
            None => match relate(keys, id) {
                Relation::Apart => Visit::Keep,
                Relation::Above => Visit::Enter,
                Relation::Same | Relation::Inside => Visit::Remove,
            },
        };
        let visit = self.selection.hidden().ids().map(by_id).max().unwrap_or(Visit::Keep);
        if visit == Visit::Remove || self.strays.is_empty() {
            return visit;
        }
        let is_named = self.strays.iter().any(|name| names::same(last_name(key), name));
        if is_named && !self.is_declared(keys) { Visit::Remove } else { Visit::Enter }
    }

    fn is_declared(&self, keys: &[Cow<'_, str>]) -> bool {
        let keys: Vec<_> = keys.iter().map(|key| key.as_ref().to_owned()).collect();
        let mut known = self.declared.borrow_mut();
        if known.len() > MOST_REMEMBERED {
            known.clear();
        }
        let find = |keys: &Vec<String>| Fields::new(self.selection.endpoint()).declares(keys);
        *known.entry(keys).or_insert_with_key(find)
    }
}

impl Editor for Remover<'_> {
    fn member(&mut self, keys: &[Cow<'_, str>]) -> Visit {
        self.visit(keys)
    }

    /// A string on the way to a hidden field may be the JSON of an object that has it.
    fn scalar(&mut self, _: &[Cow<'_, str>], json: &str) -> Result<Option<Value>> {
        let folded = json.contains("\\\"").then(|| json.to_lowercase());
        let holds = folded.is_some_and(|json| self.embedded.iter().any(|it| json.contains(it)));
        Ok(holds.then(|| WITHHELD.into()))
    }
}

/// Whether the last of `keys` spell `id`. It may start in the middle of a key that has dots.
fn ends_with(keys: &[Cow<'_, str>], id: &str) -> bool {
    if keys.last().is_none_or(|key| !key.trim_end_matches("[]").ends_with(last_name(id))) {
        return false;
    }
    let (way, id) = (keys.join(".").replace("[]", ""), id.replace("[]", ""));
    way.strip_suffix(&id).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}
