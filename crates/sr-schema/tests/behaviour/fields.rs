use serde_json::{Value, json};
use sr_model::{Endpoint, ErrorCode, FieldSpec, OutputSpec};
use sr_schema::Fields;

use crate::support::*;

fn ids(fields: &[FieldSpec]) -> Vec<&str> {
    fields.iter().map(|field| field.id.as_str()).collect()
}

fn gaps() -> Endpoint {
    let record = object(json!({"gap": {"type": "number", "x-unit": "eV"}, "material_id": {}}));
    let meta = object(json!({"total": {}, "@odata.next": {}}));
    returning(object(json!({"data": {"items": record}, "meta": meta})), json!({}))
}

#[test]
fn fields_are_listed_shallowest_first() {
    let endpoint = gaps();
    let fields = Fields::new(&endpoint);
    let all = fields.list(100);
    let expected =
        ["data", "meta", "data[].gap", "data[].material_id", "meta.total", "meta.@odata.next"];
    assert_eq!(ids(&all), expected);
    assert_eq!(all[2].path, ["data", "*", "gap"]);
    assert_eq!((all[2].unit.as_deref(), all[2].json_type.as_deref()), (Some("eV"), Some("number")));
    assert_eq!((all[2].identifier, all[3].identifier), (false, true));
    assert_eq!(ids(&fields.list(2)), ["data", "meta"]);
    assert_eq!(ids(&fields.under("data", 100).unwrap()), ["data[].gap", "data[].material_id"]);
}

#[test]
fn an_unknown_field_gets_a_suggestion() {
    let refusal = Fields::new(&gaps()).get("data.gap").unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::UnknownField);
    assert_eq!(refusal.help(), Some("did you mean `data[].gap`?"));
}

#[test]
fn recursion_is_cut_in_lists_and_followed_on_demand() {
    let node = object(json!({"v": {}, "next": reference("Node")}));
    let endpoint = returning(reference("Node"), json!({"Node": node}));
    let fields = Fields::new(&endpoint);
    assert_eq!(ids(&fields.list(100)), ["v", "next"]);
    assert!(fields.contains(&format!("{}v", "next.".repeat(100))));
    assert_eq!(ids(&fields.under("next", 100).unwrap()), ["next.v", "next.next"]);
}

#[test]
fn objects_come_flat_and_records_stay_together() {
    let reply = json!({
        "data": [{"gap": 1.5, "material_id": "a"}, {"material_id": "b"}, null],
        "meta": {"total": 2, "@odata.next": "n"},
    });
    for (fields, expected) in [
        (&[][..], reply.clone()),
        (&["meta.total", "meta.@odata.next"], json!({"meta.total": 2, "meta.@odata.next": "n"})),
        (&["data[].gap"], json!({"data": [{"gap": 1.5}, {}, null]})),
        (&["data[].gap", "data"], json!({"data": reply["data"]})),
        (&["meta", "meta.total", "meta"], json!({"meta": reply["meta"], "meta.total": 2})),
    ] {
        let mut spec = (*gaps()).clone();
        spec.outputs[0].schema.as_mut().unwrap().make_mut()["properties"]["data"]["items"]["type"] =
            json!(["object", "null"]);
        assert_eq!(select(&seal(spec, json!({})), reply.clone(), fields).unwrap(), expected);
    }
}

#[test]
fn a_root_array_and_every_variant_expose_their_fields() {
    let variants = json!({"anyOf": [object(json!({"lives": {}})), object(json!({"bark": {}}))]});
    let endpoint = returning(json!({"type": "array", "items": variants}), json!({}));
    assert_eq!(ids(&Fields::new(&endpoint).list(9)), ["lives", "bark"]);
    let reply = json!([{"lives": 9, "x": 0}, {"bark": "loud"}]);
    let expected = json!([{"lives": 9}, {"bark": "loud"}]);
    assert_eq!(select(&endpoint, reply, &["lives", "bark"]).unwrap(), expected);
}

#[test]
fn amended_fields_are_selectable_and_normalised_after_validation() {
    let mut spec = spec(&[]);
    let kelvin = json!({"type": "number", "minimum": 0, "unit": "K"});
    spec.outputs
        .push(OutputSpec::new(object(json!({"rows": {"items": object(json!({"t": kelvin}))}}))));
    spec.fields = serde_json::from_value(json!({
        "rows[].t": {"unit": "Cel", "normalize": {"offset": -273.5}},
        "rows[].mass": {"schema": {"type": "integer"}, "normalize": {"scale": 1000}},
    }))
    .unwrap();
    let endpoint = seal(spec, json!({}));
    assert_eq!(Fields::new(&endpoint).get("rows[].t").unwrap().unit.as_deref(), Some("Cel"));

    let reply = json!({"rows": [{"t": 0, "mass": 2}, {"mass": "not validated"}]});
    let expected = json!({"rows": [{"t": -273.5, "mass": 2000}, {"mass": "not validated"}]});
    for fields in [&[][..], &["rows"], &["rows[].t", "rows[].mass"]] {
        assert_eq!(select(&endpoint, reply.clone(), fields).unwrap(), expected);
    }
    let overflow = select(&endpoint, json!({"rows": [{"mass": 1e308}]}), &[]);
    assert_eq!(overflow.unwrap_err().code(), ErrorCode::InvalidResponse);
}

/// A schema, and a value that has every field of it.
fn random(rng: &mut fastrand::Rng, depth: u8) -> (Value, Value) {
    if depth == 0 || rng.u8(..4) == 0 {
        return (json!({"type": "integer"}), json!(rng.u32(..)));
    }
    let (schemas, values): (Vec<_>, Vec<_>) = (0..rng.u8(1..4))
        .map(|n| {
            let (schema, value) = random(rng, depth - 1);
            ((format!("k{n}"), schema), (format!("k{n}"), value))
        })
        .unzip();
    let (schema, value) = (object(Value::from_iter(schemas)), Value::from_iter(values));
    if rng.bool() { (schema, value) } else { (json!({"items": schema}), json!([value, value])) }
}

#[test]
fn selecting_fields_together_gives_what_selecting_the_top_level_does() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let (schema, value) = random(&mut rng, 4);
        let endpoint =
            returning(object(json!({"rows": {"items": object(json!({"r": schema}))}})), json!({}));
        let reply = json!({"rows": [{"r": value}]});
        let mut leaves = Fields::new(&endpoint).list(1000);
        leaves.retain(|field| field.json_type.as_deref() == Some("integer"));
        rng.shuffle(&mut leaves);
        assert_eq!(select(&endpoint, reply.clone(), &ids(&leaves)).unwrap(), reply);
    }
}

#[test]
fn maps_and_free_form_objects_are_selected_by_key() {
    let map = |values| json!({"type": "object", "additionalProperties": values});
    let user = object(json!({"name": {"type": "string"}, "age": {}}));
    let record = json!({"labels": map(json!({"type": "string"})), "users": map(user), "extra": {"type": "object"}});
    let endpoint = returning(object(record), json!({}));
    let reply = json!({
        "labels": {"app": "a", "k8s.io/name": "b"},
        "users": {"u1": {"name": "n", "age": 1}},
        "extra": {"x": {"y": 1, "z": 2}, "p.q": 3, "list": [{"k": 1, "l": 2}]},
    });
    for (id, expected) in [
        ("labels.k8s.io/name", json!({"labels.k8s.io/name": "b"})),
        ("users.u1.name", json!({"users.u1.name": "n"})),
        ("extra.x.y", json!({"extra.x.y": 1})),
        ("extra.p.q", json!({"extra.p.q": 3})),
        ("extra.list[].k", json!({"extra": {"list": [{"k": 1}]}})),
        ("labels.absent", json!({})),
    ] {
        assert_eq!(select(&endpoint, reply.clone(), &[id]).unwrap(), expected);
    }
    assert_eq!(
        select(&endpoint, reply, &["lables.app"]).unwrap_err().code(),
        ErrorCode::UnknownField
    );
}
