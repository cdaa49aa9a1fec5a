//! Hiding and selecting on text give what they give on a tree.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use sr_schema::{Data, Fields, ResponseMode};

use crate::support::*;

const NAMES: [&str; 4] = ["a", "b", "é\"", "a long enough name"];

fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => Value::Null,
        1 => json!(rng.u64(..)),
        2 => json!("}],:\\".repeat(rng.usize(..40))),
        3 | 4 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => {
            (0..rng.u8(..5)).map(|_| (rng.choice(NAMES).unwrap(), value(rng, depth - 1))).collect()
        }
    }
}

fn remove(value: &mut Value, keys: &[&str], anywhere: bool) {
    match (value, keys) {
        (Value::Array(items), _) => items.iter_mut().for_each(|it| remove(it, keys, anywhere)),
        (Value::Object(members), [first, rest @ ..]) => {
            match members.get_mut(*first) {
                Some(inner) if !rest.is_empty() => remove(inner, rest, false),
                _ => drop(members.shift_remove(*first)),
            }
            members.values_mut().filter(|_| anywhere).for_each(|it| remove(it, keys, true));
        }
        _ => {}
    }
}

/// The parts of `value` that `paths` lead to, nested as they are. `*` is each item.
fn keep(value: &Value, paths: &[&[String]]) -> Option<Value> {
    let below = |step: &str| -> Vec<_> {
        let steps = paths.iter().filter_map(|path| path.split_first());
        steps.filter(|(first, _)| *first == step).map(|(_, rest)| rest).collect()
    };
    match value {
        _ if value.is_null() || paths.iter().any(|path| path.is_empty()) => Some(value.clone()),
        Value::Array(items) if !below("*").is_empty() => {
            Some(items.iter().map(|it| keep(it, &below("*")).unwrap_or(json!({}))).collect())
        }
        Value::Object(members) if below("*").len() < paths.len() => {
            let wanted = members.iter().filter(|(key, _)| !below(key).is_empty());
            Some(wanted.filter_map(|(key, it)| Some((key, keep(it, &below(key))?))).collect())
        }
        _ => None,
    }
}

fn project(value: &Value, paths: &[&[String]]) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Array(records) => records.iter().map(|it| project(it, paths)).collect(),
        record => {
            let is_nested = |path: &[String]| path.len() == 1 || path.contains(&"*".to_owned());
            let (nested, flat): (Vec<_>, Vec<_>) =
                paths.iter().copied().partition(|path| is_nested(path));
            let mut kept: Map<_, _> = keep(record, &nested).map(members).unwrap_or_default();
            kept.extend(flat.iter().filter_map(|path| {
                Some((path.join("."), path.iter().try_fold(record, |it, key| it.get(key))?.clone()))
            }));
            kept.into()
        }
    }
}

#[test]
fn text_and_tree_agree() {
    let properties: Value = NAMES.iter().map(|name| (*name, reference("Any"))).collect();
    let any = json!({"Any": {"properties": properties, "items": reference("Any")}});
    let endpoint = returning(json!({"properties": properties}), any);
    let rng = &mut Rng::with_seed(7);
    for _ in 0..2000 {
        let mut expected = value(rng, 4);
        let text = if rng.bool() {
            format!("{expected:#}").replace('é', "\\u00e9")
        } else {
            expected.to_string()
        };
        let keys: Vec<_> = (0..rng.u8(1..3)).map(|_| rng.choice(NAMES).unwrap()).collect();
        let anywhere = keys.len() == 1 && rng.bool();
        let hidden = format!("{}{}", if anywhere { "**." } else { "" }, keys.join("."));
        remove(&mut expected, &keys, anywhere);

        let step = |rng: &mut Rng| {
            format!("{}{}", rng.choice(NAMES).unwrap(), "[]".repeat(rng.usize(..2)))
        };
        let id = |rng: &mut Rng| (0..rng.u8(1..4)).map(|_| step(rng)).collect::<Vec<_>>().join(".");
        let visible = Fields::new(&endpoint).hiding(&sr_schema::Hidden::new([&hidden]));
        let fields: Vec<_> = (0..rng.u8(..6)).filter_map(|_| visible.get(&id(rng)).ok()).collect();
        if !fields.is_empty() {
            expected = project(&expected, &fields.iter().map(|it| &*it.path).collect::<Vec<_>>());
        }
        let ids: Vec<_> = fields.iter().map(|field| field.id.as_str()).collect();
        let answer =
            receive_bytes(&endpoint, &text, &ids, &[&hidden], ResponseMode::Strict).unwrap();
        let Data::Json(json) = answer.data else { panic!("{answer:?}") };
        assert_eq!(json.to_value().unwrap(), expected, "{ids:?} without {hidden} of {text}");
        let items = json.root().items().map(|all| all.map(|it| it.to_value().unwrap()).collect());
        assert_eq!(items.as_ref(), expected.as_array());
    }
}
