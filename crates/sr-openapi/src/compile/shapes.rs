//! Questions about what a normalised schema describes, asked through its references.

use indexmap::IndexSet;
use serde_json::Value;
use sr_model::{Definitions, walk::member};
use sr_resolve::Meter;

use super::values::strings;

#[derive(Clone, Copy)]
pub(super) struct Shapes<'d> {
    definitions: &'d Definitions,
    pub(super) meter: &'d Meter,
}

/// The kinds of value that a schema names. With none, it says nothing about them.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(super) struct Kinds {
    pub(super) scalar: bool,
    pub(super) array: bool,
    pub(super) object: bool,
}

impl Kinds {
    pub(super) fn may_be_structured(self) -> bool {
        self.array || self.object
    }

    pub(super) fn is_structured(self) -> bool {
        self.may_be_structured() && !self.scalar
    }

    pub(super) fn is_unspecified(self) -> bool {
        self == Self::default()
    }
}

impl<'d> Shapes<'d> {
    pub(super) fn new(definitions: &'d Definitions, meter: &'d Meter) -> Self {
        Self { definitions, meter }
    }

    /// The schemas that all apply.
    pub(super) fn conjuncts(self, schema: &'d Value) -> Vec<&'d Value> {
        self.metered(|| self.definitions.conjuncts(schema))
    }

    /// The schemas that may apply.
    pub(super) fn branches(self, schema: &'d Value) -> Vec<&'d Value> {
        self.metered(|| self.definitions.branches(schema))
    }

    fn metered(self, find: impl FnOnce() -> Vec<&'d Value>) -> Vec<&'d Value> {
        if self.meter.is_exhausted() {
            return Vec::new();
        }
        let found = find();
        self.meter.spend(found.len());
        found
    }

    pub(super) fn kinds(self, schema: &'d Value) -> Kinds {
        let mut kinds = Kinds::default();
        for branch in self.branches(schema) {
            let has = |keyword| member(branch, keyword).is_some();
            if let Some(types) = member(branch, "type") {
                for name in strings(types) {
                    kinds.array |= name == "array";
                    kinds.object |= name == "object";
                    kinds.scalar |= !matches!(name, "array" | "object" | "null");
                }
            } else {
                kinds.array |= has("items") || has("prefixItems");
                kinds.object |= has("properties") || has("additionalProperties");
                kinds.scalar |= has("enum") || has("const");
            }
        }
        kinds
    }

    /// The value of a keyword in the first schema that may apply and has it.
    pub(super) fn keyword(self, schema: &'d Value, keyword: &str) -> Option<&'d Value> {
        self.branches(schema).into_iter().find_map(|branch| member(branch, keyword))
    }

    pub(super) fn items(self, schema: &'d Value) -> Option<&'d Value> {
        self.keyword(schema, "items")
    }

    /// Whether a flag such as `readOnly` is set for every value.
    pub(super) fn is_marked(self, schema: &'d Value, flag: &str) -> bool {
        self.conjuncts(schema).iter().any(|part| member(part, flag) == Some(&Value::Bool(true)))
    }

    /// The only value that the schema accepts, where `const` or a one-value `enum` says so.
    pub(super) fn constant(self, schema: &'d Value) -> Option<&'d Value> {
        self.conjuncts(schema).into_iter().find_map(|part| {
            member(part, "const").or_else(|| match member(part, "enum")?.as_array()?.as_slice() {
                [only] => Some(only),
                _ => None,
            })
        })
    }

    /// Each declaration of a property that applies to every value.
    pub(super) fn properties(self, schema: &'d Value) -> Vec<(&'d str, &'d Value)> {
        self.declarations(self.conjuncts(schema))
    }

    /// Each declaration of a property that may apply.
    pub(super) fn possible_properties(self, schema: &'d Value) -> Vec<(&'d str, &'d Value)> {
        self.declarations(self.branches(schema))
    }

    fn declarations(self, parts: Vec<&'d Value>) -> Vec<(&'d str, &'d Value)> {
        let tables = parts.into_iter().filter_map(|part| member(part, "properties")?.as_object());
        let found: Vec<_> = tables.flatten().map(|(name, schema)| (&**name, schema)).collect();
        self.meter.spend(found.len());
        found
    }

    /// The properties that every value has.
    pub(super) fn required(self, schema: &'d Value) -> IndexSet<&'d str> {
        self.demands(self.conjuncts(schema))
    }

    /// The properties that some alternative demands.
    pub(super) fn possibly_required(self, schema: &'d Value) -> IndexSet<&'d str> {
        self.demands(self.branches(schema))
    }

    fn demands(self, parts: Vec<&'d Value>) -> IndexSet<&'d str> {
        let lists = parts.into_iter().filter_map(|part| member(part, "required"));
        lists.filter(|list| self.meter.spend_on(list)).flat_map(strings).collect()
    }
}
