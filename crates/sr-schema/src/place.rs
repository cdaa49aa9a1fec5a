//! All that a schema says about one position in a value.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use serde_json::Value;
use sr_model::{Definitions, Schema};

/// A place in a listing always gets this many branches.
const NEAREST_BRANCHES: usize = 32;
/// The further branches that all places of one listing share.
const SPARE_BRANCHES: usize = 100_000;

/// The schemas that may apply at one position, through references and every alternative.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    definitions: &'a Definitions,
    pub(crate) branches: Vec<&'a Value>,
    /// What is left of [`SPARE_BRANCHES`], in a listing.
    spare: Option<Rc<Cell<usize>>>,
    /// The addresses of the members' schemas that count as absent, here and further down.
    absent: &'a [usize],
}

impl<'a> Place<'a> {
    pub(crate) fn new(
        definitions: &'a Definitions,
        schemas: impl IntoIterator<Item = &'a Value>,
    ) -> Self {
        Self { definitions, branches: Vec::new(), absent: &[], spare: None }.to(schemas)
    }

    /// Bounds the work for all places that are reached from this one, since a listing may meet a
    /// wide schema at every field. Past the bound, a place has only its nearest branches.
    pub(crate) fn for_listing(self) -> Self {
        Self { spare: Some(Rc::new(Cell::new(SPARE_BRANCHES))), ..self }
    }

    /// The same place without the members whose schemas have these addresses.
    pub(crate) fn without(self, absent: &'a [usize]) -> Self {
        Self { absent, ..self }
    }

    fn has(&self, member: &Value) -> bool {
        *member != false && !self.absent.contains(&address(member))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.branches.is_empty()
    }

    /// The place that `schemas` describe.
    pub(crate) fn to(&self, schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        let most = self.spare.as_ref().map_or(usize::MAX, |spare| NEAREST_BRANCHES + spare.get());
        let (mut seen, mut branches, mut next) = (FxHashSet::default(), Vec::new(), 0);
        for schema in schemas {
            branches.extend(seen.insert(address(schema)).then_some(schema));
            while let Some(&branch) = branches.get(next) {
                next += 1;
                let inner = in_place(self.definitions, branch);
                let room = most.saturating_sub(branches.len());
                branches.extend(inner.filter(|it| seen.insert(address(it))).take(room));
            }
        }
        if let Some(spare) = &self.spare {
            spare.set(spare.get().saturating_sub(branches.len().saturating_sub(NEAREST_BRANCHES)));
        }
        Self {
            definitions: self.definitions,
            branches,
            absent: self.absent,
            spare: self.spare.clone(),
        }
    }

    /// The schemas declared for the member called `name`.
    pub(crate) fn member(&self, name: &str) -> Vec<&'a Value> {
        let declared =
            self.branches.iter().filter_map(|branch| branch.get("properties")?.get(name));
        declared.filter(|schema| self.has(schema)).collect()
    }

    /// The declared members with their schemas, in document order.
    pub(crate) fn members(&self) -> IndexMap<&'a str, Vec<&'a Value>> {
        self.members_named_within(usize::MAX)
    }

    /// The same without those whose names have more than `bytes`.
    pub(crate) fn members_named_within(&self, bytes: usize) -> IndexMap<&'a str, Vec<&'a Value>> {
        let mut members = IndexMap::<_, Vec<_>>::new();
        let declared =
            self.branches.iter().filter_map(|branch| branch.get("properties")?.as_object());
        let declared = declared.flatten().filter(|(name, _)| name.len() <= bytes);
        for (name, schema) in declared.filter(|(_, schema)| self.has(schema)) {
            members.entry(name.as_str()).or_default().push(schema);
        }
        members
    }

    /// The schemas of the values of a map. Beside declared members, only a schema that says
    /// something makes one: else no misspelt name would ever be noticed.
    pub(crate) fn map_values(&self) -> Vec<&'a Value> {
        let matched =
            self.branches.iter().filter_map(|it| it.get("patternProperties")?.as_object());
        let others = self.branches.iter().filter_map(|it| it.get("additionalProperties"));
        let all = matched.flat_map(serde_json::Map::values).chain(others);
        all.filter(|schema| schema.as_object().is_some_and(|it| !it.is_empty())).collect()
    }

    /// Whether it may be an object, and nothing is said about its members.
    pub(crate) fn is_free_form(&self) -> bool {
        let is_closed = |it: &&Value| it.get("additionalProperties").is_some_and(|it| it == false);
        let types = self.types();
        !self.is_empty()
            && (types.is_empty() || types.contains("object"))
            && !self.branches.iter().any(is_closed)
            && self.clone().without(&[]).members().is_empty()
            && self.map_values().is_empty()
    }

    /// The place of an array's items.
    pub(crate) fn items(&self) -> Self {
        let leading =
            self.branches.iter().filter_map(|branch| branch.get("prefixItems")?.as_array());
        self.to(leading
            .flatten()
            .chain(self.branches.iter().filter_map(|branch| branch.get("items"))))
    }

    /// The JSON types that are declared or implied here; none means any.
    pub(crate) fn types(&self) -> IndexSet<&'a str> {
        let mut types = IndexSet::new();
        for branch in &self.branches {
            match branch.get("type") {
                Some(Value::Array(names)) => types.extend(names.iter().filter_map(Value::as_str)),
                Some(name) => types.extend(name.as_str()),
                None => {
                    let listed = branch.get("enum").and_then(Value::as_array).into_iter().flatten();
                    types.extend(listed.chain(branch.get("const")).map(type_of));
                    types.extend(branch.get("properties").map(|_| "object"));
                    types.extend(branch.get("items").map(|_| "array"));
                }
            }
        }
        types
    }

    /// The nearest text under any of `keywords`.
    pub(crate) fn text(&self, keywords: &[&str]) -> Option<&'a str> {
        let under = |keyword| self.branches.iter().find_map(|branch| branch.get(keyword)?.as_str());
        keywords.iter().find_map(under)
    }
}

/// One step of [`Definitions::branches`], which can stop halfway.
fn in_place<'a>(
    definitions: &'a Definitions,
    schema: &'a Value,
) -> impl Iterator<Item = &'a Value> {
    let children = schema.as_object().into_iter().flatten().flat_map(|(keyword, value)| {
        let (listed, named) = match (keyword.as_str(), value) {
            ("allOf" | "anyOf" | "oneOf", Value::Array(list)) => (list.as_slice(), None),
            ("then" | "else", _) => (std::slice::from_ref(value), None),
            ("dependentSchemas", Value::Object(members)) => (&[][..], Some(members.values())),
            _ => (&[][..], None),
        };
        listed.iter().chain(named.into_iter().flatten())
    });
    let target = Schema::referenced_name(schema).and_then(|name| definitions.get(name));
    let children = children.filter(|child| child.is_object() || child.is_boolean());
    target.map(|target| &**target).into_iter().chain(children)
}

/// Tells a value from every other that is alive, however equal they are.
pub(crate) fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

/// The narrowest JSON Schema type of `value`.
pub(crate) fn type_of(value: &Value) -> &str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
