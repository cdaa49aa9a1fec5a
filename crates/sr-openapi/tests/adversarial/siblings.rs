//! No arguments make an allowed operation send what a guarded one would.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Map, Value, json};
use sr_model::ErrorCode::PolicyDenied;
use sr_runtime::{AccessRule, Call, Pin, Policy, Principal, Rule};

use crate::guards::Api;

fn reads(operations: &[(&str, &str)]) -> Value {
    let item = |&(id, path): &(&str, &str)| (path.to_owned(), json!({"get": {"operationId": id}}));
    operations.iter().map(item).collect::<Map<_, _>>().into()
}

fn user(id: &str) -> Call {
    Call::new("s.user").arg("id", id)
}

#[tokio::test]
async fn no_spelling_of_a_value_reaches_a_denied_operation() {
    let paths = reads(&[
        ("user", "/users/{id}"),
        ("me", "/users/me"),
        ("denyExport", "/users/export/"),
        ("denyKeys", "/users/{id}/keys"),
        ("denyBan", "/users/{id}:ban"),
        ("denyAdmin", "/admin"),
        ("denyAny", "/{kind}/{id}"),
    ]);
    let api = Api::new(paths, json!([{"deny": "s.deny*"}]), |it| it).await;
    for id in [
        "export",
        "EXPORT",
        "export/",
        "/export",
        "export.",
        "export ",
        "export;a=b",
        "export.json",
        "export?a",
        "%65xport",
        "./export",
        "a/../export",
        "7/keys",
        "7\\keys",
        "7//Keys/",
        "7%2Fkeys",
        "7/key\u{17f}",
        "7:ban",
        "../admin",
        "../../v1/admin",
        "../../../../api/v1/users/export",
    ] {
        assert_eq!(api.refusal(user(id)).await, Some(PolicyDenied), "{id}");
    }
    for id in
        ["7", "me", "exports", "export.smith", "my-export", "keys", "a/b", "admin", "a@b.json"]
    {
        assert_eq!(api.refusal(user(id)).await, None, "{id}");
    }
    assert_eq!(api.refusal(Call::new("s.me")).await, None);
}

#[tokio::test]
async fn every_stricter_guard_counts_and_the_refusal_names_no_route() {
    let names = ["asked", "excluded", "concealed", "graver", "pinned", "capped"];
    let mut paths = reads(&[("user", "/users/{id}")]);
    for name in names {
        paths[format!("/users/{name}")] = json!({"get": {"operationId": name}});
    }
    paths["/users/pinned"]["get"]["parameters"] = json!([{"name": "tenant", "in": "query"}]);
    paths["/users/capped"]["get"]["parameters"] = json!([{"name": "n", "in": "query"}]);
    let options = json!({"exclude": ["excluded"], "amend": {"graver": {"effect": "destructive"}}});
    let api = Api::new(paths, json!([]), |it| {
        it.with_options(serde_json::from_value(options).unwrap()).pin("tenant", Pin::constant("a"))
    })
    .await;
    let capped = json!({"deny": "s.capped", "unless": {"arguments": {"n": {"range": {"max": 9}}}}});
    let rules = [Rule::allow("*"), Rule::ask("s.asked"), serde_json::from_value(capped).unwrap()];
    let access = [AccessRule::allow("*"), AccessRule::deny("s.concealed")];
    api.router.set_policy(Policy::new(rules).unwrap().with_access(access).unwrap());

    let run = api.router.run().principal(Principal::new("bot")).start();
    for name in names {
        let error = run.call(user(name)).await.unwrap_err();
        assert_eq!((error.code(), api.mock.requests().len()), (PolicyDenied, 0), "{name}");
        assert!(!json!(error).to_string().contains(name), "{error}");
        assert!(run.view().explain(&user(name)).unwrap().decision.is_denial());
    }
    run.call(user("7")).await.unwrap();
}

#[tokio::test]
async fn no_value_shifts_a_pinned_or_tested_variable_out_of_its_place() {
    let paths = reads(&[("user", "/orgs/{org}/users/{id}"), ("me", "/orgs/{org}/users/me")]);
    let pinned =
        Api::new(paths.clone(), json!([]), |it| it.pin("org", Pin::constant("acme"))).await;
    let rule = json!([{"deny": "s.user", "unless": {"arguments": {"org": {"equals": "acme"}}}}]);
    let confined = Api::new(paths, rule, |it| it).await;
    for (id, expected) in [
        ("../../other/users/7", Some(PolicyDenied)),
        ("../../../../v1/orgs/other/users/7", Some(PolicyDenied)),
        ("..%2F..;/other/users/me", Some(PolicyDenied)),
        ("me", None),
        ("a/b", None),
        ("a/", None),
        ("who?", None),
        ("https://a.example/b", None),
    ] {
        assert_eq!(pinned.refusal(user(id)).await, expected, "{id}");
        assert_eq!(confined.refusal(user(id).arg("org", "acme")).await, expected, "{id}");
    }
}

#[tokio::test]
async fn a_template_with_a_spanning_variable_or_a_pattern_is_guarded_too() {
    for (template, denied, id) in [
        ("/v1/{+id}", "/v1/{+id}:access", "projects/p/secrets/s:access"),
        ("/v1/{id:[a-z]{1,9}}", "/v1/export", "export"),
    ] {
        let mut paths = reads(&[("user", template), ("denied", denied)]);
        paths[template]["get"]["parameters"] =
            json!([{"name": "id", "in": "path", "required": true}]);
        let rules = json!([{"deny": "s.denied"}]);
        let api = Api::new(paths, rules, |it| it.allow_reserved(true).lenient(true)).await;
        assert_eq!(api.refusal(user(id)).await, Some(PolicyDenied), "{id}");
        assert_eq!(api.refusal(user("other")).await, None);
    }
}

#[tokio::test]
async fn of_two_like_templates_the_one_with_narrower_variables_is_guarded() {
    for (template, denied, kind, hostile, innocent) in [
        ("/v1/{id=users/*}", "/v1/{n=secrets/*}", "string", Some("secrets/a"), "users/a"),
        ("/v1/{+id}", "/v1/{n}", "string", Some("a"), "a/b"),
        ("/v1/{id}", "/v1/{n:[0-9]+}", "string", Some("42"), "a42"),
        ("/v1/{id}", "/v1/{n}", "integer", Some("42"), "ann"),
        ("/v1/{id}", "/v1/{+n}", "string", None, "a"),
        ("/v1/{+id}", "/{kind}/{n}", "integer", None, "42"),
        ("/v1/{id=a/**}", "/v1/{n=a/**}", "string", None, "a/b"),
    ] {
        let mut paths = reads(&[("user", template), ("denied", denied)]);
        for (path, name, kind) in [(template, "id", "string"), (denied, "n", kind)] {
            paths[path]["get"]["parameters"] =
                json!([{"name": name, "in": "path", "required": true, "schema": {"type": kind}}]);
        }
        let rules = json!([{"deny": "s.denied"}]);
        let api = Api::new(paths, rules, |it| it.allow_reserved(true).lenient(true)).await;
        if let Some(id) = hostile {
            assert_eq!(api.refusal(user(id)).await, Some(PolicyDenied), "{denied}");
        }
        assert_eq!(api.refusal(user(innocent)).await, None, "{denied}");
    }
}

#[tokio::test]
async fn a_query_reaches_no_operation_that_is_told_apart_by_it() {
    let mut paths = reads(&[("list", "/bucket"), ("acl", "/bucket?acl")]);
    paths["/bucket"]["get"]["parameters"] = json!([{"name": "filter", "in": "query"}]);
    let api = Api::new(paths, json!([{"deny": "s.acl"}]), |it| it).await;
    let list = |filter| Call::new("s.list").arg("filter", filter);
    assert_eq!(api.refusal(list(json!({"ACL": ""}))).await, Some(PolicyDenied));
    assert_eq!(api.refusal(list(json!({"prefix": "acl"}))).await, None);
}

/// What a lenient server routes on. It is written apart from the guard, as its witness.
fn routed(url: &str) -> Vec<String> {
    let mut segments = Vec::new();
    for segment in percent_decode_str(url).decode_utf8_lossy().to_lowercase().split('/').skip(3) {
        match segment {
            ".." => drop(segments.pop()),
            "" | "." => {}
            name => segments.push(name.to_owned()),
        }
    }
    segments
}

#[tokio::test]
async fn generated_arguments_never_give_a_request_of_a_denied_operation() {
    let allowed = [("a", "/x/{p}"), ("b", "/x/{p}/k/{q}"), ("c", "/y/{p}.{q}"), ("d", "/z/{p}")];
    let denied = [
        ("n1", "/x/k"),
        ("n2", "/x/{p}/y"),
        ("n3", "/x/y/k/{p}"),
        ("n4", "/y/k.{p}"),
        ("n5", "/z/.k.y"),
        ("n6", "/k"),
    ];
    let mut paths = reads(&[&allowed[..], &denied[..]].concat());
    paths["/z/{p}"]["get"]["parameters"] =
        json!([{"name": "p", "in": "path", "required": true, "style": "label", "explode": true}]);
    let open = Api::new(paths.clone(), json!([]), |it| it).await;
    let guarded = Api::new(paths, json!([{"deny": "s.n*"}]), |it| it).await;
    let request = |api: &Api, (name, path): (&str, &str), p: &Value, q: &Value| {
        let given =
            [("p", p), ("q", q)].into_iter().filter(|(it, _)| path.contains(&format!("{{{it}}}")));
        let call = Call::new(format!("s.{name}"))
            .args(given.map(|(it, value)| (it.into(), value.clone())));
        api.router.dry_run(call).ok().map(|dry| routed(&dry.request.url))
    };

    let config = ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let text = r"(k|K|y|x|/|/|\.|\.\./){1,3}";
    let refused = std::cell::RefCell::new(HashSet::new());
    let check = |(operation, p, q, is_list): (usize, String, String, bool)| {
        let operation = allowed[operation];
        let p = if is_list && operation.0 == "d" { json!([p, q]) } else { json!(p) };
        let Some(sent) = request(&open, operation, &p, &json!(q)) else { return Ok(()) };
        // A denied operation has one variable at most, so its value is a segment or the end of one.
        let values =
            sent.iter().flat_map(|it| [json!(it), json!(it.split_once('.').unwrap_or_default().1)]);
        let mut tries =
            values.flat_map(|value| denied.map(|it| request(&open, it, &value, &value)));
        let is_denied = tries.any(|other| other.as_ref() == Some(&sent));
        let runs = request(&guarded, operation, &p, &json!(q)).is_some();
        prop_assert!(!(is_denied && runs), "{sent:?}");
        refused.borrow_mut().insert((operation.0, runs));
        Ok(())
    };
    TestRunner::new(config).run(&(0..allowed.len(), text, text, any::<bool>()), check).unwrap();
    assert_eq!(refused.borrow().len(), 2 * allowed.len(), "each was both refused and allowed");
}
