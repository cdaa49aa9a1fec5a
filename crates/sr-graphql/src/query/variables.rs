//! The variables of a query. No value is ever written into its text.

use std::collections::HashMap;

use serde_json::{Map, Value};
use sr_model::Result;

use super::{checked, types};

#[derive(Default)]
pub(super) struct Variables {
    pub(super) declarations: Vec<String>,
    pub(super) values: Map<String, Value>,
    /// By field id, argument and type. Fragments share a variable, so that a value is sent once.
    names: HashMap<(String, String, String), String>,
}

impl Variables {
    /// Declares the arguments of the field `id`, and returns their text, such as `(id: $id)`.
    /// Each is a name, its schema and its value.
    pub(super) fn pass(
        &mut self,
        id: &str,
        mut arguments: Vec<(&str, &Value, &Value)>,
    ) -> Result<String> {
        // A lock has them in this order, and an approval covers the text.
        arguments.sort_by_key(|(name, ..)| *name);
        let mut passed = Vec::new();
        for (argument, schema, value) in arguments {
            let variable = self.declare(id, checked(argument)?, types::spell(schema)?, value);
            passed.push(format!("{argument}: ${variable}"));
        }
        Ok(if passed.is_empty() { String::new() } else { format!("({})", passed.join(", ")) })
    }

    fn declare(&mut self, id: &str, argument: &str, ty: String, value: &Value) -> &str {
        self.names.entry((id.to_owned(), argument.to_owned(), ty)).or_insert_with_key(|(.., ty)| {
            let mut name = argument.to_owned();
            while self.values.contains_key(&name) {
                name = format!("{name}_{}", self.values.len());
            }
            self.declarations.push(format!("${name}: {ty}"));
            self.values.insert(name.clone(), value.clone());
            name
        })
    }
}
