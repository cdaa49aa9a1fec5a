//! Lists what a program can rely on, from rustdoc's JSON, by every path that reaches it.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

/// By name: `a::B`, `a::B::member`, `a::B: Trait`, and `a::B {}` for "has no other members".
pub(super) type Listing = BTreeMap<String, Promise>;

pub(super) struct Promise {
    /// The start of a hash of its signature.
    pub(super) digest: String,
    /// Whether the crate that defines the item lists the same.
    pub(super) repeated: bool,
    /// For what users must match, fill in or implement: the `{}` promise that a new one breaks.
    pub(super) demanded_by: Option<String>,
}

/// The parts of rustdoc's description that are listed apart, or that no user can depend on.
const IGNORED: &[&str] = &[
    "const",
    "fields",
    "has_body",
    "has_stripped_fields",
    "has_stripped_variants",
    "id",
    "implementations",
    "impls",
    "is_const",
    "items",
    "value",
    "variants",
];

/// The traits that the compiler implements by itself and that programs rely on.
const AUTO_TRAITS: &[&str] = &["Send", "Sync"];

pub(super) fn of(crates: &HashMap<String, Value>) -> Listing {
    let mut lister = Lister { crates, listing: Listing::new() };
    for (name, docs) in crates {
        if let Some(root) = Item::find(docs, at(docs, "/root")) {
            lister.item(name, root, false);
        }
    }
    lister.listing
}

struct Lister<'a> {
    crates: &'a HashMap<String, Value>,
    listing: Listing,
}

impl<'a> Lister<'a> {
    fn item(&mut self, path: &str, item: Item<'a>, repeated: bool) {
        if item.kind == "module" {
            return self.module(path, item, repeated);
        }
        // Whether a struct is a tuple shows in its members, if a program can see any.
        let shape = if item.kind == "struct" { at(item.body, "/generics") } else { item.body };
        self.add(path.into(), &json!([item.kind, shape]), false, None);
        self.members(path, item, repeated);
        for block in item.children("/impls") {
            self.implementation(path, block, repeated);
        }
    }

    fn module(&mut self, path: &str, module: Item<'a>, repeated: bool) {
        for child in module.children("/items") {
            if child.kind != "use" {
                self.item(&format!("{path}::{}", child.name), child, repeated);
                continue;
            }
            let name = format!("{path}::{}", text(child.body, "/name"));
            let path = if at(child.body, "/is_glob") == true { path } else { &name };
            let id = at(child.body, "/id");
            if let Some(own) = Item::find(child.docs, id) {
                self.item(path, own, repeated);
            } else if let Some(moved) = self.in_other_crate(child.docs, id) {
                self.item(path, moved, true);
            } else {
                self.add(name, &json!("a dependency's"), false, None);
            }
        }
    }

    fn in_other_crate(&self, docs: &Value, id: &Value) -> Option<Item<'a>> {
        let wanted = docs.get("paths")?.get(id.to_string())?;
        let docs = self.crates.get(text(wanted, "/path/0"))?;
        let same = |known: &Value| ["/path", "/kind"].iter().all(|p| at(known, p) == at(wanted, p));
        let (id, _) = docs.get("paths")?.as_object()?.iter().find(|(_, known)| same(known))?;
        Item::find(docs, &id.parse().ok()?)
    }

    fn members(&mut self, path: &str, owner: Item<'a>, repeated: bool) {
        let closed = owner.is_closed().then(|| format!("{path} {{}}"));
        if let Some(closed) = &closed {
            self.add(closed.clone(), &Value::Null, repeated, None);
        }
        let lists =
            ["/items", "/variants", "/kind/tuple", "/kind/plain/fields", "/kind/struct/fields"];
        for member in lists.into_iter().flat_map(|list| owner.children(list)) {
            // A field may share its name with a method.
            let joint = if member.kind == "struct_field" { "." } else { "::" };
            let path = format!("{path}{joint}{}", member.name);
            let demanded_by = closed.clone().filter(|_| at(member.body, "/has_body") != true);
            self.add(path.clone(), member.body, repeated, demanded_by);
            self.members(&path, member, repeated);
        }
    }

    fn implementation(&mut self, path: &str, block: Item<'a>, repeated: bool) {
        let body = block.body;
        if at(body, "/trait").is_null() {
            return self.members(path, block, repeated);
        }
        let name = last_segment(text(body, "/trait/path"));
        let incidental = name == "StructuralPartialEq"
            || (at(body, "/is_synthetic") == true && !AUTO_TRAITS.contains(&name));
        if incidental || at(body, "/is_negative") == true || !at(body, "/blanket_impl").is_null() {
            return;
        }
        // One type can implement a trait, such as `From`, many times.
        let which = digest(&json!([at(body, "/trait"), at(body, "/for")]));
        self.add(format!("{path}: {name} {which}"), &Value::Null, repeated, None);
    }

    fn add(&mut self, name: String, shape: &Value, repeated: bool, demanded_by: Option<String>) {
        self.listing.insert(name, Promise { digest: digest(shape), repeated, demanded_by });
    }
}

#[derive(Clone, Copy)]
struct Item<'a> {
    /// Its crate's whole description.
    docs: &'a Value,
    name: &'a str,
    kind: &'a str,
    body: &'a Value,
    non_exhaustive: bool,
}

impl<'a> Item<'a> {
    fn find(docs: &'a Value, id: &Value) -> Option<Self> {
        let item = docs.get("index")?.get(id.to_string())?;
        let (kind, body) = item.get("inner")?.as_object()?.iter().next()?;
        let non_exhaustive = item.get("attrs")?.as_array()?.iter().any(|a| a == "non_exhaustive");
        Some(Self { docs, name: text(item, "/name"), kind, body, non_exhaustive })
    }

    fn children(self, list: &str) -> Vec<Self> {
        let ids = at(self.body, list).as_array().into_iter().flatten();
        ids.filter_map(|id| Self::find(self.docs, id)).collect()
    }

    /// Whether a program may build, match or implement it by naming all its members.
    fn is_closed(self) -> bool {
        let tuple = at(self.body, "/kind/tuple").as_array();
        let private = at(self.body, "/kind/plain/has_stripped_fields") == true
            || tuple.is_some_and(|fields| fields.contains(&Value::Null));
        ["struct", "enum", "variant", "trait"].contains(&self.kind)
            && !self.non_exhaustive
            && !private
    }
}

fn digest(shape: &Value) -> String {
    let hash = blake3::hash(essence(shape).to_string().as_bytes());
    hash.to_hex().chars().take(6).collect()
}

/// A description without ids, parameter names, or the modules through which types are named.
fn essence(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(essence).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter(|(key, _)| !IGNORED.contains(&key.as_str()));
            let sorted: BTreeMap<_, _> =
                kept.map(|(key, value)| (key, essence_of_member(key, value, members))).collect();
            json!(sorted)
        }
        other => other.clone(),
    }
}

fn essence_of_member(key: &str, value: &Value, of: &serde_json::Map<String, Value>) -> Value {
    match (key, value) {
        ("path", Value::String(path)) => last_segment(path).into(),
        ("inputs", Value::Array(named)) if of.contains_key("is_c_variadic") => {
            named.iter().map(|input| essence(at(input, "/1"))).collect()
        }
        // A tuple type lists types, and a tuple struct the ids of its fields.
        ("tuple", Value::Array(parts)) => {
            parts.iter().filter(|part| part.is_object()).map(essence).collect()
        }
        _ => essence(value),
    }
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn at<'a>(value: &'a Value, pointer: &str) -> &'a Value {
    value.pointer(pointer).unwrap_or(&Value::Null)
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    at(value, pointer).as_str().unwrap_or_default()
}
