//! `nullable: true` means that null is accepted, whatever stands beside it.

use serde_json::{Value, json};
use sr_model::Slip;

use super::{Keywords, lists, take_constraints};
use crate::compile::normalise::Normaliser;
use crate::compile::slips::flag;

const FLAGS: [&str; 2] = ["nullable", "x-nullable"];

pub(super) fn reread(reader: &mut Normaliser<'_, '_>, written: &Value, schema: &mut Keywords) {
    // A `$ref` takes no siblings in 3.0, so documents also write `allOf: [$ref, {nullable: true}]`.
    let parts = written.get("allOf").and_then(Value::as_array).into_iter().flatten();
    let mut remarks = parts.filter(|part| part.get("type").or(part.get("$ref")).is_none());
    if !is_nullable(written) && !remarks.any(is_nullable) {
        return;
    }
    let is_composed =
        ["$ref", "allOf", "anyOf", "oneOf", "const"].iter().any(|key| schema.contains_key(*key));
    let type_refuses = schema.get("type").is_some_and(|types| !lists(types, "null"));
    let values = schema.get("enum").and_then(Value::as_array);
    let enum_refuses = values.is_some_and(|values| !values.contains(&Value::Null));
    if !(is_composed || type_refuses || enum_refuses)
        || !reader.mends(Slip::Nullable, "`nullable` is read as accepting null")
    {
        return;
    }
    schema.retain(|keyword, _| !FLAGS.contains(&keyword.as_str()));
    if is_composed {
        return add_null_branch(schema);
    }
    match schema.get_mut("type").filter(|_| type_refuses) {
        Some(Value::Array(names)) => names.push("null".into()),
        Some(name) => *name = json!([name.take(), "null"]),
        None => {}
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum").filter(|_| enum_refuses) {
        values.push(Value::Null);
    }
}

fn is_nullable(schema: &Value) -> bool {
    FLAGS.iter().any(|keyword| schema.get(keyword).and_then(flag) == Some(true))
}

fn add_null_branch(schema: &mut Keywords) {
    let mut constraints = take_constraints(schema);
    let is_alone = constraints.len() == 1;
    let mut branches = match constraints.get_mut("anyOf") {
        Some(Value::Array(branches)) if is_alone => std::mem::take(branches),
        _ => vec![constraints.into()],
    };
    branches.push(json!({"type": "null"}));
    schema.insert("anyOf".to_owned(), branches.into());
}
