use serde_json::json;
use sr_change::{Amendment, classify_read_only, filter};
use sr_model::{Effect, FieldAmendment, ToolSpec};
use sr_schema::Fields;

use crate::support::*;

#[test]
fn fields_are_added_and_described_wherever_a_glob_finds_them() {
    let amendment = json!({
        "*": {"fields": {"total": {"unit": "cent", "aliases": ["sum"], "licence": "CC0-1.0"}}},
        "getOrder": {"fields": {
            "box.weight": {"semantic_id": "mass"},
            "box": {"schema": {"properties": {"weight": {"type": "number"}}}},
            "total": {"unit": "EUR", "normalize": {"scale": 0.01}},
        }},
    });
    let tool = amend(&seal(shop()), amendment.clone()).unwrap();
    let field = |name, id| Fields::new(&tool.endpoint(name).unwrap()).get(id).unwrap();
    assert_eq!(field("listOrders", "total").unit.as_deref(), Some("cent"));
    assert_eq!(field("getOrder", "total").unit.as_deref(), Some("EUR"));
    assert_eq!(field("getOrder", "total").aliases, ["sum"]);
    assert_eq!(field("getOrder", "box.weight").semantic_id.as_deref(), Some("mass"));
    assert!(tool.endpoint("addNote").unwrap().fields.is_empty());
    assert_eq!(amend(&tool, amendment).unwrap().fingerprint(), tool.fingerprint());
}

#[test]
fn the_builder_says_what_the_configuration_does() {
    let mut field = FieldAmendment::default();
    field.unit = Some("EUR".to_owned());
    let built = Amendment::new().effect("get*", Effect::Mutating).field("get*", "total", field);
    let read = json!({"get*": {"effect": "mutating", "fields": {"total": {"unit": "EUR"}}}});
    assert_eq!(built, serde_json::from_value(read).unwrap());
}

#[test]
fn filtering_prunes_definitions_and_keeps_fingerprints() {
    let tool = seal(shop());
    let kept = filter(&tool, &globs(&["*Order*"]), &globs(&["delete*"])).unwrap();
    assert_eq!(
        kept.endpoints().map(|e| e.name.clone()).collect::<Vec<_>>(),
        ["getOrder", "listOrders"]
    );
    assert_eq!(kept.definitions().iter().map(|(name, _)| name).collect::<Vec<_>>(), ["Order"]);
    let fingerprint = |tool: &ToolSpec| tool.endpoint("getOrder").unwrap().fingerprint();
    assert_eq!(fingerprint(&kept), fingerprint(&tool));
}

#[test]
fn read_only_classifies_only_what_is_unclassified() {
    let tool = classify_read_only(&seal(shop()), &globs(&["*"])).unwrap();
    let effects: Vec<_> = tool.endpoints().map(|endpoint| endpoint.effect).collect();
    assert_eq!(
        effects,
        [Effect::ReadOnly, Effect::ReadOnly, Effect::Mutating, Effect::Destructive]
    );
}

#[test]
fn an_endpoint_takes_each_alias_once() {
    let amended = amend(&seal(shop()), json!({"getOrder": {"aliases": ["purchase"]}})).unwrap();
    let again = Amendment::new().alias("get*", "purchase").apply(&amended).unwrap();
    assert_eq!(again.endpoint("getOrder").unwrap().aliases, ["purchase"]);
}
