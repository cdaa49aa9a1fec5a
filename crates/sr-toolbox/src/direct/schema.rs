//! Input schemas in the form that hosts and model providers accept. Calls are still validated
//! against the contract's own.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Map, Value, json};
use sr_model::{Definitions, Effect, Endpoint, Result, walk};
use sr_runtime::Route;
use sr_schema::{File, file_argument};

use super::tidy;
use crate::input::invalid;
use crate::short_hash;

/// The toolbox's own arguments. A parameter of the same name gets an alias.
pub(super) const FIELDS: &str = "_fields";
pub(super) const CURSOR: &str = "_cursor";
pub(super) const CONTENT_TYPE: &str = "_content_type";
pub(super) const ALL_PAGES: &str = "_all_pages";
pub(super) const AS_FILE: &str = "_as_file";

const MAX_KEY_CHARS: usize = 64;
const HASH_DIGITS: usize = 8;
/// Through references or alternatives, which can be recursive.
const MOST_HOPS: usize = 3;

/// Adapts a self-contained schema of `route`'s arguments.
pub(super) fn for_hosts(mut schema: Value, route: &Route, is_paged: bool) -> Map<String, Value> {
    let arguments = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, argument) in arguments.into_iter().flatten() {
        state_type(argument, route.endpoint().definitions());
        allow_file(argument, name, route.endpoint());
    }
    walk::rewrite(&mut schema, |schema| {
        let Some(keywords) = schema.as_object_mut() else { return };
        tidy::drop_malformed(keywords);
        rename_members(keywords);
        keywords.shift_remove("x-mcp-header");
        if keywords.get("type").is_some_and(|kind| kind == "array") {
            keywords.entry("items").or_insert(json!({}));
        }
    });
    let mut root = schema.as_object_mut().map(std::mem::take).unwrap_or_default();
    if let Some(arguments) = root.entry("properties").or_insert(json!({})).as_object_mut() {
        if !route.fields().list(1).is_empty() {
            let about = "Return only these fields, such as `id` or `lines[].sku`";
            let fields =
                json!({"type": "array", "items": {"type": "string"}, "description": about});
            arguments.insert(FIELDS.to_owned(), fields);
        } else if route.endpoint().effect == Effect::ReadOnly {
            let about = "Get a `$file` handle instead of the content";
            arguments.insert(AS_FILE.to_owned(), json!({"type": "boolean", "description": about}));
        }
        if is_paged {
            let about = "Follow `next_arguments` to the end, and join the records";
            arguments
                .insert(ALL_PAGES.to_owned(), json!({"type": "boolean", "description": about}));
        }
        if !route.endpoint().other_bodies.is_empty() {
            let about = "The media type of the body; the first if absent";
            let choices: Vec<_> = route.endpoint().content_types().collect();
            let choice = json!({"type": "string", "enum": choices, "description": about});
            arguments.insert(CONTENT_TYPE.to_owned(), choice);
        }
        let about = "Only to continue a cut result: its `next_cursor`";
        arguments.insert(CURSOR.to_owned(), json!({"type": "string", "description": about}));
    }
    root
}

/// Lets a self-contained schema also take the arguments that `other` does, for another media type.
pub(super) fn widen(schema: &mut Value, other: &Value) {
    let Some(root) = schema.as_object_mut() else { return };
    if let Some(Value::Array(required)) = root.get_mut("required") {
        let theirs = other.get("required").and_then(Value::as_array);
        required.retain(|name| theirs.is_some_and(|theirs| theirs.contains(name)));
    }
    for keyword in ["properties", "$defs"] {
        for (name, theirs) in other.get(keyword).and_then(Value::as_object).into_iter().flatten() {
            let Some(own) = root.entry(keyword).or_insert(json!({})).as_object_mut() else { break };
            let own = own.entry(name).or_insert_with(|| theirs.clone());
            let choices = own.get("anyOf").and_then(Value::as_array);
            if own != theirs && !choices.is_some_and(|choices| choices.contains(theirs)) {
                *own = json!({"anyOf": [own, theirs]});
            }
        }
    }
}

/// Offers a file value beside base64, where the argument takes bytes.
fn allow_file(argument: &mut Value, name: &str, endpoint: &Endpoint) {
    let Some(Ok(example)) = file_argument(endpoint, name, || Ok(File::default())) else { return };
    let about = "A file: one of `$file` (a handle), `$text` and `$path`, and perhaps `name` and \
        `media_type`";
    let file = json!({"type": "object", "additionalProperties": true, "description": about});
    let file = if example.is_array() { json!({"type": "array", "items": file}) } else { file };
    *argument = json!({"anyOf": [argument.take(), file]});
}

/// Some hosts send an argument as a string unless its own schema names a type. Where there is no
/// single type, it at least shows its alternatives instead of a reference.
fn state_type(argument: &mut Value, definitions: &Definitions) {
    let kind = type_of(argument, definitions, MOST_HOPS);
    if let (Some(kind), Some(keywords)) = (kind, argument.as_object_mut()) {
        keywords.insert("type".to_owned(), kind);
        return;
    }
    for _ in 0..MOST_HOPS {
        let target = definitions.target(argument).and_then(|target| target.as_object());
        let Some((target, keywords)) = target.zip(argument.as_object_mut()) else { return };
        keywords.shift_remove("$ref");
        for (keyword, value) in target {
            keywords.entry(keyword).or_insert_with(|| value.clone());
        }
    }
}

/// The type that a schema declares, or that all its alternatives have, or that it implies.
fn type_of(schema: &Value, definitions: &Definitions, levels: usize) -> Option<Value> {
    let conjuncts = definitions.conjuncts(schema);
    let find = |keyword| conjuncts.iter().find_map(|schema| schema.get(keyword));
    if let Some(declared) = find("type") {
        return Some(declared.clone());
    }
    let Some(alternatives) = find("oneOf").or(find("anyOf")).and_then(Value::as_array) else {
        return find("properties").map(|_| json!("object"));
    };
    let below = levels.checked_sub(1)?;
    let mut kinds = alternatives.iter().map(|branch| type_of(branch, definitions, below));
    let first = kinds.next()?;
    kinds
        .all(|kind| kind == first)
        .then_some(first)?
        .or(find("properties").map(|_| json!("object")))
}

fn rename_members(keywords: &mut Map<String, Value>) {
    if let Some(Value::Object(members)) = keywords.get_mut("properties")
        && members.keys().any(|key| !is_acceptable(key))
    {
        *members = std::mem::take(members).into_iter().map(renamed).collect();
    }
    for name in keywords.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(Cow::Owned(alias)) = name.as_str().map(alias) {
            *name = alias.into();
        }
    }
    // These speak of members by their real names.
    for keyword in ["dependentRequired", "dependentSchemas", "propertyNames"] {
        keywords.shift_remove(keyword);
    }
}

fn renamed((key, mut schema): (String, Value)) -> (String, Value) {
    let Cow::Owned(alias) = alias(&key) else { return (key, schema) };
    if let Some(keywords) = schema.as_object_mut() {
        let about = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
        let about = format!("Sent as {key:?}. {about}");
        keywords.insert("description".to_owned(), about.trim_end().into());
    }
    (alias, schema)
}

fn is_key_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

fn is_acceptable(key: &str) -> bool {
    (1..=MAX_KEY_CHARS).contains(&key.len())
        && key.chars().all(is_key_char)
        && ![FIELDS, CURSOR, CONTENT_TYPE, ALL_PAGES, AS_FILE].contains(&key)
}

/// The key under which a host gives a member. It depends on nothing but the member's name.
fn alias(key: &str) -> Cow<'_, str> {
    if is_acceptable(key) {
        return key.into();
    }
    let mut stem = key.replace('<', "_lt").replace('>', "_gt").replace(|c| !is_key_char(c), "_");
    stem.truncate(MAX_KEY_CHARS - HASH_DIGITS - 1);
    format!("{}_{}", stem.trim_matches('_'), short_hash(key, HASH_DIGITS)).into()
}

/// The real name behind each alias in an endpoint's arguments, at any depth.
pub(super) struct Aliases(HashMap<String, String>);

impl Aliases {
    pub(super) fn of(endpoint: &Endpoint) -> Self {
        Self(endpoint.variants().flat_map(|variant| Self::of_variant(&variant).0).collect())
    }

    fn of_variant(endpoint: &Endpoint) -> Self {
        let reached = endpoint.definitions().reachable(endpoint.input_schemas());
        let schemas = endpoint.input_schemas().chain(reached.iter().map(|(_, schema)| &**schema));
        let members = schemas.flat_map(walk::descendants).flat_map(|schema| {
            let declared =
                schema.get("properties").and_then(Value::as_object).into_iter().flatten();
            let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
            declared.map(|(key, _)| key.as_str()).chain(required.filter_map(Value::as_str))
        });
        let keys =
            endpoint.parameters.iter().map(|parameter| parameter.name.as_str()).chain(members);
        let renamed = keys.filter(|key| !is_acceptable(key));
        Self(renamed.map(|key| (alias(key).into_owned(), key.to_owned())).collect())
    }

    pub(super) fn restore(&self, object: Map<String, Value>) -> Result<Map<String, Value>> {
        if self.0.is_empty() {
            return Ok(object);
        }
        let mut restored = Map::with_capacity(object.len());
        for (key, value) in object {
            let key = self.0.get(&key).cloned().unwrap_or(key);
            if restored.contains_key(&key) {
                return Err(invalid(format!("{key:?} is given twice, once by its alias")));
            }
            restored.insert(key, self.restore_within(value)?);
        }
        Ok(restored)
    }

    /// The parser has bounded the depth.
    fn restore_within(&self, value: Value) -> Result<Value> {
        match value {
            Value::Object(members) => self.restore(members).map(Value::Object),
            Value::Array(items) => {
                items.into_iter().map(|item| self.restore_within(item)).collect()
            }
            scalar => Ok(scalar),
        }
    }
}
