//! One normalised schema.

use std::{ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::walk;

/// A JSON Schema 2020-12 that is cheap to clone. The default accepts anything.
///
/// Every `$ref` is `#/$defs/NAME` and names an entry of the tool's
/// [`Definitions`](crate::Definitions). A name needs no escaping in a pointer or a fragment.
#[derive(Clone, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Schema(Arc<Value>);

impl Schema {
    /// What precedes a definition's name in a `$ref`.
    pub const REF_PREFIX: &str = "#/$defs/";

    /// The keyword that says what an output field stands for, where a query gives it a name of its
    /// own: `{"name": "email", "types": ["User"]}`.
    pub const ORIGIN: &str = "x-origin";

    /// The keyword that marks an object whose fields may do something when they are selected, as a
    /// group of GraphQL mutations does.
    pub const ACTIONS: &str = "x-actions";

    /// A schema that is only a reference to a definition.
    pub fn reference(name: &str) -> Self {
        json!({"$ref": format!("{}{name}", Self::REF_PREFIX)}).into()
    }

    /// The definition that the `$ref` of this very schema object names.
    pub fn referenced_name(schema: &Value) -> Option<&str> {
        walk::member(schema, "$ref")?.as_str()?.strip_prefix(Self::REF_PREFIX)
    }

    /// The schema of the object of arguments that an output field takes. It stands under
    /// `$defs/arguments` of the field's schema, where fingerprints cover it and no result meets it.
    pub fn arguments(field: &Value) -> Option<&Value> {
        walk::member(walk::member(field, "$defs")?, "arguments")
    }

    /// The field's original name and the types that have it, from [`Schema::ORIGIN`].
    pub fn origin(field: &Value) -> Option<(&str, &[Value])> {
        let origin = walk::member(field, Self::ORIGIN)?;
        Some((origin.get("name")?.as_str()?, origin.get("types")?.as_array()?))
    }

    /// The JSON, copied first if it is shared.
    pub fn make_mut(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.0)
    }

    /// The JSON, copied only if it is shared.
    pub fn into_value(self) -> Value {
        Arc::unwrap_or_clone(self.0)
    }
}

impl Default for Schema {
    fn default() -> Self {
        json!({}).into()
    }
}

impl From<Value> for Schema {
    fn from(value: Value) -> Self {
        Self(Arc::new(value))
    }
}

impl Deref for Schema {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}
