//! `${NAME}` in the strings of a configuration.

use std::{cmp::Reverse, sync::LazyLock};

use regex::Regex;
use serde_json::Value;
use sr_model::{Error, Result, text::pointer_token};

use crate::invalid_config;

/// An escaped `$${`, a reference, or a `${` that is neither.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?").unwrap());

/// One variable's value, and the string that it went into.
pub(crate) struct Expansion {
    pub(crate) pointer: String,
    pub(crate) value: String,
    name: String,
}

/// A shorter value is no credential, and is found by chance in ordinary words.
const SHORTEST_SECRET: usize = 4;

/// Puts `${NAME}` back wherever an error about `pointer` quotes a variable used at or below it.
pub(crate) fn conceal(error: Error, pointer: &str, expansions: &[Expansion]) -> Error {
    let is_inside = |expansion: &&Expansion| {
        let rest = expansion.pointer.strip_prefix(pointer);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let mut used: Vec<_> = expansions.iter().filter(is_inside).collect();
    used.retain(|expansion| expansion.value.len() >= SHORTEST_SECRET);
    // One value may hold another.
    used.sort_by_key(|expansion| Reverse(expansion.value.len()));
    used.into_iter().fold(error, |error, Expansion { name, value, .. }| {
        let (quoted, written) = (format!("{value:?}"), reference(name));
        let escaped = quoted.get(1..quoted.len() - 1).unwrap_or(value);
        error.map_text(|text| text.replace(escaped, &written).replace(value, &written))
    })
}

/// The names that the strings of `value` refer to, in order.
pub(crate) fn names(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => {
            PIECE.captures_iter(text).filter_map(|piece| Some(piece.get(1)?.as_str())).collect()
        }
        Value::Array(items) => items.iter().flat_map(names).collect(),
        Value::Object(members) => members.values().flat_map(names).collect(),
        _ => Vec::new(),
    }
}

/// What `text` holds beside its references.
pub(crate) fn without_references(text: &str) -> String {
    let rest = |piece: &regex::Captures| match piece.get(1) {
        Some(_) => String::new(),
        None => piece.get_match().as_str().to_owned(),
    };
    PIECE.replace_all(text, rest).into_owned()
}

/// A reference to the variable whose name is closest to `label`.
pub(crate) fn reference(label: &str) -> String {
    let name = label.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let lead = if name.starts_with(|c: char| !c.is_ascii_digit()) { "" } else { "_" };
    format!("${{{lead}{name}}}")
}

/// Looks names up in `environment` alone, where one that is not set is an error.
pub(crate) fn from(
    environment: impl Fn(&str) -> Option<String>,
) -> impl Fn(&str) -> Result<String> {
    move |name| {
        let unset = || invalid_config(format!("the environment variable `{name}` is not set"));
        environment(name).ok_or_else(unset)
    }
}

/// Substitutes variables in parsed strings, so that a value can never add structure to the file.
pub(crate) struct Expander<F> {
    pub(crate) variable: F,
    pub(crate) expansions: Vec<Expansion>,
}

impl<F: Fn(&str) -> Result<String>> Expander<F> {
    /// Expands every string below `pointer`. A failure comes with the string's pointer.
    pub(crate) fn expand(
        &mut self,
        value: &mut Value,
        pointer: &str,
    ) -> Result<(), (String, Error)> {
        match value {
            Value::String(text) if text.contains("${") => {
                *text = self.expand_text(text, pointer).map_err(|e| (pointer.to_owned(), e))?;
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.expand(item, &format!("{pointer}/{index}"))?;
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.expand(member, &format!("{pointer}/{}", pointer_token(key)))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn expand_text(&mut self, text: &str, pointer: &str) -> Result<String, Error> {
        let mut between = PIECE.split(text);
        let mut expanded = between.next().unwrap_or_default().to_owned();
        for (piece, after) in PIECE.captures_iter(text).zip(between) {
            match piece.get(1) {
                Some(name) => expanded += &self.look_up(name.as_str(), pointer)?,
                None if piece.get_match().as_str() == "$${" => expanded += "${",
                None => {
                    return Err(invalid_config("`${` does not start a `${NAME}` reference")
                        .with_help("write `$${` for a literal `${`"));
                }
            }
            expanded += after;
        }
        Ok(expanded)
    }

    fn look_up(&mut self, name: &str, pointer: &str) -> Result<String, Error> {
        let value = (self.variable)(name)?;
        let (pointer, name) = (pointer.to_owned(), name.to_owned());
        self.expansions.push(Expansion { pointer, value: value.clone(), name });
        Ok(value)
    }
}
