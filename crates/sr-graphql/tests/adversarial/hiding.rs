//! A hidden field is never asked for, and no field leads back to a root.

use serde_json::{Value, json};
use sr_graphql::Source;
use sr_model::ErrorCode::{InvalidConfig, UnknownField, Unsupported};
use sr_runtime::{AccessRule, Baseline, Policy, Principal, Router};

use crate::assert_refused;
use crate::support::{Service, call, query, router, router_with};

#[tokio::test]
async fn a_hidden_field_is_not_asked_for_on_any_way() {
    for hidden in ["**.ssn", "User.ssn"] {
        let service = Service::start();
        let router = router(service.source().hide(hidden)).await;
        for call in [
            call("user", json!({"id": 1}), &[]),
            call("user", json!({"id": 1}), &["friend", "friend.friend"]),
            call("find", json!({"text": "a"}), &[]),
            call("node", json!({"id": 1}), &[]),
            call("orders", json!({}), &["edges[].node.buyer"]),
            call("rename", json!({"input": {"id": 1, "name": "n"}}), &[]),
        ] {
            let described = json!(router.describe(call.route.as_str()).unwrap());
            let schema = router.view(None).route(&call.route).unwrap().output_schema();
            let all = format!("{} {described} {schema:?}", query(&router, call));
            assert!(all.contains("email") && !all.contains("ssn"), "{all}");
        }
        for id in ["ssn", "friend.ssn"] {
            assert_refused(&service, &router, call("user", json!({"id": 1}), &[id]), UnknownField)
                .await;
        }
    }
}

#[tokio::test]
async fn an_interface_is_no_way_to_a_field_that_one_of_its_types_hides() {
    let service = Service::start();
    let router = router(service.source().hide("User.email")).await;
    let email = call("actor", json!({}), &["email"]);
    assert_eq!(
        query(&router, email.clone()),
        "query { actor { __typename ... on Firm { email } } }"
    );

    for actor in [json!({"__typename": "User", "email": "a@b"}), json!({"email": "a@b"})] {
        service.answers(json!({"data": {"actor": actor}}));
        assert_eq!(router.call(email.clone()).await.unwrap().data, json!({}));
    }
}

#[tokio::test]
async fn a_field_hidden_on_an_interface_is_hidden_on_its_types() {
    let service = Service::start();
    let router = router(service.source().hide("Actor.email")).await;
    assert!(!query(&router, call("find", json!({"text": "a"}), &[])).contains("email"));
    assert_refused(&service, &router, call("user", json!({"id": 1}), &["email"]), UnknownField)
        .await;

    let misspelt =
        Router::builder().build().unwrap().add(service.source().hide("User.emial")).await;
    assert_eq!(misspelt.unwrap_err().code(), InvalidConfig);
}

#[tokio::test]
async fn an_access_rule_hides_a_field_of_a_type_from_its_principals() {
    let rules = [
        AccessRule::allow("s.*").roles(["guest"]).hide(["User.ssn"]),
        AccessRule::allow("s.*").roles(["clerk"]),
    ];
    let policy = Policy::default().with_access(rules).unwrap();
    let router = router_with(Service::start().source(), policy).await;
    for (role, is_asked) in [("guest", false), ("clerk", true)] {
        let view = router.view(Some(Principal::new("a").with_role(role)));
        let sent = view.dry_run(call("user", json!({"id": 1}), &["friend"])).unwrap().request.body;
        assert_eq!(sent.to_string().contains("ssn"), is_asked);
    }
}

#[tokio::test]
async fn arguments_do_not_tell_a_hidden_field_from_none() {
    let service = Service::start();
    let router = router(service.source().hide("User.orders")).await;
    for call in [
        call("user", json!({"id": 1, "field_arguments": {"orders": {"first": "x"}}}), &[]),
        call("user", json!({"id": 1, "field_arguments": {"friend.orders": {"first": 1}}}), &[]),
        call("user", json!({"id": 1}), &["orders.totalCount"]),
    ] {
        assert_refused(&service, &router, call, UnknownField).await;
    }
}

#[tokio::test]
async fn a_saved_operation_loses_a_hidden_field_under_any_alias() {
    let operations =
        "query Tax($short: Boolean!) { who: user(id: 1) { name ...Number friend { ssn } } }
                      fragment Number on User { tax: ssn @skip(if: $short) }";
    for hidden in [&["**.ssn"][..], &["User.ssn"], &["user.ssn", "who.friend.ssn"]] {
        let service = Service::start();
        let source =
            hidden.iter().fold(service.source_with(operations), |source, id| source.hide(*id));
        let router = router(source).await;
        service.answers(json!({"data": {"who": {"name": "Ada", "tax": "000-00-0000"}}}));
        let tax = |fields| call("Tax", json!({"short": false}), fields);

        assert_eq!(router.call(tax(&[])).await.unwrap().data, json!({"who": {"name": "Ada"}}));
        let text = "query Tax { who: user(id: 1) { name friend { __typename } } }";
        assert_eq!(service.sent(), [json!({"query": text, "variables": {}})]);
        assert_refused(&service, &router, tax(&["who.tax"]), UnknownField).await;
    }
}

#[tokio::test]
async fn hiding_does_not_run_half_of_a_saved_mutation() {
    let service = Service::start();
    let source = service.source_with("mutation Both { user(id: 1) { id } admin { purge } }");
    let router = router(source.hide("admin")).await;
    assert_refused(&service, &router, call("Both", json!({}), &[]), Unsupported).await;
}

#[tokio::test]
async fn a_contract_from_a_lock_writes_the_same_queries() {
    let service = Service::start();
    let fresh = router(service.source().hide("User.ssn")).await;
    let mut stored: Value = json!(fresh.source_contracts()[0]);
    stored.sort_all_objects();

    service.mock.on("POST /graphql", sr_demo::Reply::status(503));
    let unreadable = Source::url("s", service.mock.url("/graphql")).hide("User.ssn");
    let locked = Router::builder().build().unwrap();
    locked
        .add_against(unreadable, Baseline::reviewed(serde_json::from_value(stored).unwrap()))
        .await
        .unwrap();
    let arguments = json!({"id": 1, "field_arguments": {"orders": {"first": 1, "after": "a"}}});
    for call in [call("user", arguments, &[]), call("find", json!({"text": "a", "least": 1}), &[])]
    {
        let text = query(&locked, call.clone());
        assert!(text == query(&fresh, call) && !text.contains("ssn"), "{text}");
    }
}

#[tokio::test]
async fn no_field_leads_back_to_a_root() {
    let service = Service::start();
    let router = router(service.source()).await;
    for call in [
        call("user", json!({"id": 1}), &["root"]),
        call("user", json!({"id": 1}), &["friend.root.actor.id"]),
        call("user", json!({"id": 1, "field_arguments": {"root.user": {"id": 2}}}), &[]),
        call("rename", json!({"input": {"id": 1, "name": "n"}}), &["query.actor"]),
        call("relay", json!({}), &["actor.id"]),
        call("node", json!({"id": 1}), &["actor.id"]),
        call("user", json!({"id": 1}), &["__schema.types[].name"]),
    ] {
        assert_refused(&service, &router, call, UnknownField).await;
    }
    assert_eq!(query(&router, call("relay", json!({}), &[])), "query { relay { __typename } }");
}
