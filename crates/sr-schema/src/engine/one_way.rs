//! Members that travel one way: `readOnly` ones only in results, `writeOnly` ones only in calls.
//!
//! Calls and results share their definitions, so `required` is waived for them as a value is judged.

use rustc_hash::FxHashMap;
use serde_json::Value;
use sr_model::Definitions;

use super::address;

/// Which way a value travels.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Direction {
    #[default]
    Call,
    Result,
}

/// For each `required` keyword by address, the names in it that travel one way only.
#[derive(Default)]
pub(super) struct OneWay(FxHashMap<usize, FxHashMap<String, Direction>>);

impl OneWay {
    /// Looks at the `required` of `schema` and its conjuncts, which may declare each other's members.
    pub(super) fn survey(&mut self, definitions: &Definitions, schema: &Value) {
        if schema.get("required").or_else(|| schema.get("allOf")).is_none() {
            return;
        }
        let conjuncts = definitions.conjuncts(schema);
        let members = conjuncts.iter().filter_map(|c| c.get("properties")?.as_object()).flatten();
        let one_way: FxHashMap<_, _> = members
            .filter_map(|(name, member)| {
                Some((name.as_str(), only_direction(definitions, member)?))
            })
            .collect();
        for required in conjuncts.iter().filter_map(|conjunct| conjunct.get("required")) {
            let names = required.as_array().into_iter().flatten().filter_map(Value::as_str);
            let found = names.filter_map(|name| Some((name.to_owned(), *one_way.get(name)?)));
            self.0.entry(address(required)).or_insert_with(|| found.collect());
        }
    }

    /// The only direction in which `name`, of the keyword `required`, is needed.
    pub(super) fn get(&self, required: &Value, name: &str) -> Option<Direction> {
        self.0.get(&address(required))?.get(name).copied()
    }
}

fn only_direction(definitions: &Definitions, member: &Value) -> Option<Direction> {
    definitions.conjuncts(member).into_iter().find_map(|schema| {
        let is = |flag| schema.get(flag).is_some_and(|flag| *flag == true);
        is("readOnly").then_some(Direction::Result).or(is("writeOnly").then_some(Direction::Call))
    })
}
