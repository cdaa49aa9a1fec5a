//! The resources, anchors and dialects that a bundle's documents declare.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Map, Value};

use super::address::{Address, Boundary};
use super::roles::Role;
use crate::{Dialect, keywords, pointer};

/// Everything is keyed by a bundle's pointers, which are distinct across its documents.
#[derive(Debug)]
pub(super) struct Index {
    pub(super) boundary: Boundary,
    /// The dialect of the first document.
    dialect: Dialect,
    /// Where the first document was read.
    first: Address,
    /// Its `$self`, if that lies outside the boundary.
    alias: Option<Address>,
    root: Scope,
    scopes: HashMap<String, Scope>,
    resources: HashMap<Address, String>,
    /// By resource and name.
    anchors: HashMap<(String, String), String>,
    declared: HashSet<String>,
    /// The constructs that cannot be bundled, each with the reason.
    pub(super) flaws: BTreeMap<String, String>,
    /// The same for dynamic keywords, which a lenient reading may still resolve.
    pub(super) dynamic: BTreeMap<String, String>,
    /// By name.
    pub(super) dynamic_anchors: HashMap<String, Vec<String>>,
}

/// What holds from some schema downwards.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    /// What relative references are resolved against.
    pub(super) base: Address,
    /// The pointer that `#` stands for.
    pub(super) resource: String,
    /// What `$schema` says.
    pub(super) dialect: Option<Dialect>,
}

impl Index {
    pub(super) fn new(address: Address, boundary: Boundary, dialect: Dialect) -> Self {
        // A query on the first URL is usually a credential, which the document does not repeat.
        let names = [address.without_query(), address.clone()];
        Self {
            boundary,
            dialect,
            first: address.clone(),
            alias: None,
            root: Scope { base: address, resource: String::new(), dialect: None },
            scopes: HashMap::new(),
            resources: names.into_iter().map(|name| (name, String::new())).collect(),
            anchors: HashMap::new(),
            declared: HashSet::new(),
            flaws: BTreeMap::new(),
            dynamic: BTreeMap::new(),
            dynamic_anchors: HashMap::new(),
        }
    }

    pub(super) fn first_address(&self) -> &Address {
        &self.first
    }

    /// Takes in the URI that an OpenAPI 3.2 document gives itself. Inside the boundary it is the
    /// base of references. Outside, nothing can be read, so it only names the document itself.
    pub(super) fn declare_self(&mut self, name: &str) {
        let Some(address) = self.first.join(name) else { return };
        self.resources.insert(address.clone(), String::new());
        match self.boundary.admits_id(&address) {
            true => self.root.base = address,
            false => self.alias = Some(address),
        }
    }

    /// The address that a reference's part before `#` names.
    pub(super) fn address(&self, scope: &Scope, name: &str) -> Option<Address> {
        let by_alias = self.alias.as_ref().filter(|_| scope.resource.is_empty());
        let known = by_alias.and_then(|alias| alias.join(name));
        known.filter(|it| self.resources.contains_key(it)).or_else(|| scope.base.join(name))
    }

    /// Registers a document that was asked for at one address and found at another, or the same.
    pub(super) fn add_document(&mut self, root: &str, asked: Address, found: Address) {
        self.resources.insert(asked, root.to_owned());
        self.resources.entry(found.clone()).or_insert_with(|| root.to_owned());
        self.scopes.insert(
            root.to_owned(),
            Scope { base: found, resource: root.to_owned(), dialect: None },
        );
    }

    pub(super) fn scope(&self, at: &str) -> &Scope {
        pointer::ancestors(at).find_map(|ancestor| self.scopes.get(ancestor)).unwrap_or(&self.root)
    }

    pub(super) fn resource(&self, address: &Address) -> Option<&str> {
        self.resources.get(address).map(String::as_str)
    }

    pub(super) fn anchor(&self, resource: &str, name: &str) -> Option<&str> {
        self.anchors.get(&(resource.to_owned(), name.to_owned())).map(String::as_str)
    }

    /// Takes in what every schema under a place declares.
    pub(super) fn declare_all(&mut self, value: &Value, role: Role, at: &str) {
        role.walk(value, &mut at.to_owned(), &mut |object, role, at| {
            if role.is_schema() {
                self.declare(object, at);
            }
        });
    }

    /// Takes in what one schema declares. Parents come first; a second visit changes nothing.
    pub(super) fn declare(&mut self, schema: &Map<String, Value>, at: &str) {
        let declares =
            schema.keys().any(|key| key == "id" || (key.starts_with('$') && key != "$ref"));
        if !declares || !self.declared.insert(at.to_owned()) {
            return;
        }
        if let Err(reason) = self.try_declare(schema, at) {
            self.flaws.entry(at.to_owned()).or_insert(reason);
        }
    }

    fn try_declare(&mut self, schema: &Map<String, Value>, at: &str) -> Result<(), String> {
        if let Some(dialect) = schema.get("$schema").and_then(Dialect::named) {
            let scope = Scope { dialect: Some(dialect), ..self.scope(at).clone() };
            self.scopes.insert(at.to_owned(), scope);
        }
        let dialect = self.scope(at).dialect.unwrap_or(self.dialect);
        if let Some(id) = identifier(schema, dialect, super::split(at).0.is_none()) {
            self.declare_id(id, dialect, at)?;
        }
        if let Some(anchor) = schema.get("$anchor") {
            self.declare_anchor(anchor.as_str().unwrap_or_default(), at)?;
        }
        self.dynamic.extend(keywords::dynamic_flaw(schema).map(|reason| (at.to_owned(), reason)));
        let unnamed = schema.get("$recursiveAnchor").filter(|flag| *flag == true).map(|_| "");
        for name in schema.get("$dynamicAnchor").and_then(Value::as_str).into_iter().chain(unnamed)
        {
            self.dynamic_anchors.entry(name.to_owned()).or_default().push(at.to_owned());
        }
        Ok(())
    }

    fn declare_id(&mut self, id: &str, dialect: Dialect, at: &str) -> Result<(), String> {
        let (name, fragment) = id.split_once('#').unwrap_or((id, ""));
        if !fragment.is_empty() {
            // The older drafts spell an anchor `$id: "#name"`, and tools wrote a schema's own pointer there.
            return match dialect {
                Dialect::Draft4 | Dialect::Draft7 if id.starts_with("#/") => Ok(()),
                Dialect::Draft4 | Dialect::Draft7 if name.is_empty() => {
                    self.declare_anchor(fragment, at)
                }
                _ => Err(format!("the `$id` `{id}` has a fragment")),
            };
        }
        let outer = self.scope(at);
        if name.is_empty() {
            return Ok(());
        }
        let base = outer.base.join(name).ok_or_else(|| format!("the `$id` `{id}` is not a URI"))?;
        let scope = Scope { base: base.clone(), resource: at.to_owned(), dialect: outer.dialect };
        self.scopes.insert(at.to_owned(), scope);
        let is_inside = self.boundary.admits_id(&base);
        if self.resources.entry(base).or_insert_with(|| at.to_owned()) != at {
            return Err(format!("the `$id` `{id}` names two schemas"));
        }
        if is_inside {
            Ok(())
        } else {
            Err(format!("the `$id` `{id}` is outside {}", self.boundary))
        }
    }

    fn declare_anchor(&mut self, name: &str, at: &str) -> Result<(), String> {
        let is_well_formed = name
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | ':'));
        if !is_well_formed {
            return Err(format!("`{name}` is not a valid anchor name"));
        }
        let key = (self.scope(at).resource.clone(), name.to_owned());
        let first = self.anchors.entry(key).or_insert_with(|| at.to_owned());
        if first == at {
            return Ok(());
        }
        // References lead to the first of the two, so it is flawed as well.
        let reason = format!("the anchor `{name}` is declared twice");
        self.flaws.insert(first.clone(), reason.clone());
        Err(reason)
    }
}

/// A schema's identifier, where its dialect has one and no `$ref` cancels it.
fn identifier(
    schema: &Map<String, Value>,
    dialect: Dialect,
    in_first_document: bool,
) -> Option<&str> {
    let keyword = match dialect {
        Dialect::Swagger2 | Dialect::OpenApi30 if in_first_document => return None,
        Dialect::Draft4 | Dialect::Draft7 if schema.contains_key("$ref") => return None,
        Dialect::Draft4 => "id",
        _ => "$id",
    };
    schema.get(keyword)?.as_str()
}
