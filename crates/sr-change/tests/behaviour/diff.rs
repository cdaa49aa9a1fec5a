use serde_json::{Value, json};
use sr_change::{
    Diff,
    Severity::{Breaking, Compatible, Review, Security},
};

use crate::support::*;

#[test]
fn a_new_response_field_is_one_compatible_change_however_often_it_is_used() {
    let new = edited(&[
        ("/definitions/Order/properties/tax", json!({"type": "number"})),
        ("/definitions/Order/required/1", json!("tax")),
    ]);
    let expected = json!([{
        "severity": "compatible",
        "path": "/definitions/Order/properties/tax",
        "message": "added",
        "routes": ["shop.getOrder", "shop.listOrders"],
    }]);
    assert_eq!(json!(Diff::between(&seal(shop()), &new)), expected);
}

#[test]
fn each_change_is_graded_by_its_direction() {
    let parameter = |required| json!({"name": "q", "wire_name": "q", "location": "query", "required": required, "schema": {}});
    for (pointer, value, expected) in [
        ("/endpoints/0/parameters/1", parameter(false), Compatible),
        ("/endpoints/0/parameters/1", parameter(true), Breaking),
        ("/endpoints/0/parameters/0", json!(null), Breaking),
        ("/endpoints/0/parameters/0/required", json!(false), Compatible),
        ("/endpoints/0/parameters/0/style", json!("label"), Breaking),
        ("/endpoints/0/parameters/0/schema/maximum", json!(200), Compatible),
        ("/endpoints/0/parameters/0/schema/maximum", json!(50), Breaking),
        ("/endpoints/0/parameters/0/schema/type", json!("number"), Compatible),
        ("/endpoints/0/parameters/0/schema/enum/2", json!(3), Compatible),
        ("/endpoints/0/parameters/0/schema/pattern", json!("a"), Breaking),
        ("/endpoints/2/body/schema/properties/tag", json!({}), Compatible),
        ("/endpoints/2/body/schema/required", json!(["text"]), Breaking),
        ("/endpoints/2/body/schema/additionalProperties", json!(false), Breaking),
        ("/definitions/Order/properties/status/enum/2", json!("void"), Breaking),
        ("/definitions/Order/properties/status/enum/1", json!(null), Compatible),
        ("/definitions/Order/properties/total/type", json!("integer"), Compatible),
        ("/definitions/Order/properties/total/type", json!(["number", "null"]), Breaking),
        ("/definitions/Order/properties/total", json!(null), Breaking),
        ("/definitions/Order/properties/parent/anyOf/0", json!({"type": "string"}), Breaking),
        ("/definitions/Order/properties/parent/anyOf/1", json!(null), Compatible),
        ("/definitions/Order/required/0", json!(null), Breaking),
        ("/definitions/Order/description", json!("An order."), Review),
        ("/title", json!("Shop"), Review),
        ("/endpoints/4", json!({"name": "ping", "effect": "read_only"}), Review),
        ("/endpoints/4", json!({"name": "wipe"}), Security),
        ("/endpoints/3", json!(null), Breaking),
    ] {
        let diff = Diff::between(&seal(shop()), &edited(&[(pointer, value)]));
        assert_eq!(
            (diff.severity(), diff.changes().len()),
            (Some(expected), 1),
            "{pointer}: {diff:?}"
        );
    }
}

#[test]
fn moving_a_schema_into_a_definition_is_compatible() {
    let new = edited(&[
        ("/definitions/Money", json!({"type": "number"})),
        ("/definitions/Order/properties/total", json!({"$ref": "#/$defs/Money"})),
    ]);
    assert_eq!(Diff::between(&seal(shop()), &new).severity(), Some(Compatible));
    assert_eq!(Diff::between(&new, &seal(shop())).severity(), Some(Compatible));
}

/// Changes one random part of `value`, perhaps in a way that means nothing.
fn mutate(rng: &mut fastrand::Rng, value: &mut Value) {
    let keys = ["type", "description", "items", "required", "properties", "anyOf", "not", "x-unit"];
    let spare = [
        json!(1),
        json!("a"),
        json!({}),
        json!([]),
        json!(true),
        json!(false),
        json!({"$ref": "#/$defs/Spam"}),
    ];
    let (is_here, action) = (rng.u8(..5) == 0, rng.u8(..3));
    match value {
        Value::Object(members) if !is_here && !members.is_empty() => {
            let at = rng.usize(..members.len());
            mutate(rng, members.values_mut().nth(at).unwrap());
        }
        Value::Array(items) if !is_here && !items.is_empty() => {
            let at = rng.usize(..items.len());
            mutate(rng, items.get_mut(at).unwrap());
        }
        Value::Object(members) if action == 0 => members.sort_keys(),
        Value::Object(members) if action == 1 => members.retain(|_, _| rng.u8(..4) > 0),
        Value::Object(members) => {
            drop(members.insert(rng.choice(keys).unwrap().into(), rng.choice(spare).unwrap()))
        }
        Value::Array(items) if action == 0 => items.extend(items.first().cloned()),
        Value::Array(items) => rng.shuffle(items),
        Value::Number(number) if action == 0 => *value = json!(number.as_f64()),
        _ => *value = rng.choice(spare).unwrap(),
    }
}

#[test]
fn a_diff_is_empty_exactly_when_fingerprints_are_equal() {
    let mut rng = fastrand::Rng::with_seed(11);
    let (mut equal, mut different) = (0, 0);
    for _ in 0..1500 {
        let mut contract = shop();
        let [old, new] = [(); 2].map(|()| {
            mutate(&mut rng, &mut contract);
            serde_json::from_value(contract.clone()).ok()
        });
        let Some((old, new)) = old.zip(new) else { continue };
        let diff = Diff::between(&old, &new);
        assert_eq!(
            diff.is_empty(),
            old.fingerprint() == new.fingerprint(),
            "{}\n{contract}",
            json!(old)
        );
        *(if diff.is_empty() { &mut equal } else { &mut different }) += 1;
    }
    assert!(equal > 100 && different > 100, "{equal} equal, {different} different");
}
