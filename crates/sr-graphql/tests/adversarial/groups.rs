//! A mutation inside a group runs only when it is named.

use serde_json::{Value, json};
use sr_change::{Diff, Severity};
use sr_graphql::{SchemaDocument, Source};
use sr_model::Limits;

use crate::support::{Service, call, query, router};

#[tokio::test]
async fn a_group_of_mutations_runs_only_those_that_are_named() {
    let router = router(Service::start().source()).await;
    assert_eq!(query(&router, call("admin", json!({}), &[])), "mutation { admin { __typename } }");
    assert_eq!(
        query(&router, call("admin", json!({}), &["purge"])),
        "mutation { admin { purge } }"
    );
}

/// Whether a call of the mutation `m` asks for the field `x`.
async fn asks_for_x(mutation: &str, types: &str, fields: &[&str]) -> bool {
    let text = format!("type Query {{ read: Read }} type Mutation {{ {mutation} }} {types}");
    let text = text + " type Read { x: Int  other(first: Int): Int }";
    let router = router(Source::text("s", text).base_url(Service::start().mock.url("/"))).await;
    let body = router.dry_run(call("m", json!({}), fields)).unwrap().request.body;
    body.get("query").and_then(Value::as_str).unwrap().contains(" x ")
}

#[tokio::test]
async fn a_group_is_known_by_its_shape() {
    for (mutation, types, fields) in [
        ("m: A", "type A { x: Boolean }", &[][..]),
        ("m: [A!]!", "type A { x: Boolean }", &[]),
        ("m: A", "type A { id: ID  x: Boolean  y(to: Int): Int }", &[]),
        ("m: AResult", "type AResult { x: Boolean  y(to: Int): Int }", &[]),
        ("m(id: ID): A", "type A { x: Boolean  y(to: Int): Int }", &[]),
        ("m(id: ID): A", "type A { x: Boolean  deleteAll: Int }", &[]),
        ("m: A", "type A { b: B } type B { x: Boolean }", &["b"]),
        ("m: U", "union U = Read | A type A { x: Boolean }", &[]),
        ("m: I", "interface I { x: Int } type A implements I { x: Int }", &[]),
        ("m(id: ID): APayload", "type APayload { b: B } type B { x: Int  purge: Int }", &[]),
    ] {
        assert!(!asks_for_x(mutation, types, fields).await, "{mutation} {types}");
    }
    assert!(asks_for_x("m: A", "type A { x: Boolean }", &["x"]).await);
}

#[tokio::test]
async fn what_is_plainly_data_keeps_its_default() {
    for (mutation, types) in [
        ("m: Read", ""),
        ("m: I", "interface I { x: Int  other(first: Int): Int } extend type Read implements I"),
        ("m(id: ID): A", "type A { errors: [AError] } type AError { x: Int  addLines: Int }"),
        ("m: LogoutPayload", "type LogoutPayload { x: Int }"),
        ("m: Logout", "type Logout { ok: Boolean  x: Int }"),
        ("m(id: ID): CreateUserMutation", "type CreateUserMutation { x: Int  deleted: Int }"),
        ("m(id: ID): APayload", "type APayload { x: Int  edge(order: Int): Read }"),
    ] {
        assert!(asks_for_x(mutation, types, &[]).await, "{mutation} {types}");
    }
}

#[test]
fn a_new_mutation_in_a_group_waits_to_be_accepted() {
    let tool = |grouped: &str, reported: &str| {
        let text = format!(
            "type Query {{ q: Int }} type Mutation {{ admin: AdminOps  save(id: ID): SavePayload }}
             type AdminOps {{ purge: Int {grouped} }} type SavePayload {{ ok: Int {reported} }}
             type UserOps {{ ban: Int }}"
        );
        let document = SchemaDocument::parse("s.graphql", text.as_bytes(), &Limits::STRICT);
        document.unwrap().compile("s", &Limits::STRICT).unwrap().tool
    };
    let severity = |new| Diff::between(&tool("", ""), &new).severity();
    assert_eq!(severity(tool("wipe: Int", "")), Some(Severity::Security));
    assert_eq!(severity(tool("", "users: [UserOps]")), Some(Severity::Security));
    assert_eq!(severity(tool("", "admin: AdminOps")), Some(Severity::Security));
    assert_eq!(severity(tool("", "count: Int")), Some(Severity::Compatible));
}
