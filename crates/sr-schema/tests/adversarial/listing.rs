//! Small documents whose fields all share one large part. Without the bounds, each of these tests
//! would take minutes or gigabytes.

use serde_json::{Value, json};
use sr_schema::{Fields, Hidden};

use crate::support::*;

const WIDTH: usize = 9_000;

/// An object with `WIDTH` members, each declared by a branch of its own.
fn wide(keyword: &str, member: impl Fn(usize) -> (String, Value)) -> Value {
    let branches = (0..WIDTH).map(|n| object(Value::from_iter([member(n)])));
    json!({keyword: branches.collect::<Value>()})
}

#[test]
fn a_wide_schema_that_every_field_reaches_is_listed_whole() {
    let wrapped = json!({"description": "wrapped", "allOf": [reference("W")]});
    for (keyword, member) in [("allOf", reference("W")), ("oneOf", wrapped)] {
        let definition = wide(keyword, |n| (format!("f{n}"), member.clone()));
        let endpoint = returning(reference("W"), json!({"W": definition}));
        let listed = Fields::new(&endpoint).list(usize::MAX);
        assert_eq!(listed.len(), WIDTH);
        assert!(listed.iter().all(|field| field.json_type.as_deref() == Some("object")));
        assert!(Hidden::new(["f1"]).other_places(&endpoint, "f1").iter().all(|id| id != "f1"));
        assert!(!Fields::new(&endpoint).contains("**.absent"));
    }
}

#[test]
fn a_member_that_every_branch_declares_is_expanded_once() {
    let definition = wide("anyOf", |_| ("next".to_owned(), reference("W")));
    let endpoint = returning(reference("W"), json!({"W": definition}));
    assert_eq!(Fields::new(&endpoint).get("next.next.next").unwrap().json_type.unwrap(), "object");
}

#[test]
fn a_large_member_of_a_shared_definition_is_not_copied_for_each_field() {
    let long = "x".repeat(1 << 20);
    let shared = object(json!({"big": {"description": long}, long.as_str(): {}}));
    let root = object((0..4_000).map(|n| (format!("f{n}"), reference("S"))).collect());
    let endpoint = returning(root, json!({"S": shared}));
    let fields = Fields::new(&endpoint).hiding(&Hidden::new(["f0.big"]));

    let listed = fields.list(usize::MAX);
    assert_eq!(listed.len(), 4_000 + 3_999);
    let [one, other] = listed.last_chunk().unwrap();
    assert!(std::ptr::eq::<Value>(&*one.schema, &*other.schema));
    assert_eq!(one.description.chars().count(), 4_001);
    assert_eq!(fields.get("f1.big").unwrap().description, long);
    // The field with a hidden member shares nothing with its neighbours.
    assert!(!listed[0].schema.to_string().contains("$ref"));
    assert!(listed[1].schema.to_string().contains("$ref"));
}

#[test]
fn a_listing_ends_where_ids_get_too_long_to_select() {
    let links = (0..WIDTH).map(|n| (n.to_string(), object(json!({"a": reference(n + 1)}))));
    let definitions = links.chain([(WIDTH.to_string(), json!({}))]).collect();
    let endpoint = returning(reference(0), definitions);
    assert_eq!(Fields::new(&endpoint).list(usize::MAX).len(), 513);
}
