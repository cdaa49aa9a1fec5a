//! Rules by path, method and tag; exceptions; and reads that need a rule.

use serde_json::{Value, json};
use sr_model::{
    Effect, Endpoint, EndpointSpec, HttpRoute, Location, ParameterSpec, ToolDraft, ToolSpec,
};
use sr_policy::{Policy, Principal, Reads, Rule};

use crate::support::{alice, object, policy};

fn endpoints() -> Vec<Endpoint> {
    let mut draft = ToolDraft::new("s", "custom");
    for (name, method, path) in [
        ("cron", "GET", "/Admin/cron/"),
        ("user", "GET", "/users/{id}"),
        ("me", "GET", "/users/me"),
        ("edit", "PUT", "/users/{id}"),
    ] {
        let mut spec = EndpointSpec::new(
            name,
            if method == "GET" { Effect::ReadOnly } else { Effect::Mutating },
        );
        spec.http = Some(HttpRoute::new(method, path));
        spec.tags.extend(path.starts_with("/users").then(|| "People".to_owned()));
        let id = ParameterSpec::new("id", Location::Path, json!({"type": "string"}));
        let role =
            json!({"type": "object", "properties": {"role": {}}, "additionalProperties": false});
        let body =
            ParameterSpec::new("body", Location::Body, json!({"properties": {"user": role}}));
        spec.parameters.extend(path.contains('{').then_some(id));
        spec.parameters.extend((method == "PUT").then_some(body));
        draft.endpoints.push(spec);
    }
    ToolSpec::new(draft).unwrap().endpoints().collect()
}

/// The endpoints that may be called with this id. Each of them must also be listed.
fn allowed(policy: &Policy, id: &str, who: Option<&Principal>) -> String {
    let runs = |endpoint: &Endpoint| {
        let rules = policy.route(endpoint);
        let runs = !rules.decide(&object(json!({"id": id})), who).is_denial();
        assert!(!runs || !rules.best_case(who).is_denial());
        runs
    };
    let names: Vec<_> = endpoints().into_iter().filter(runs).map(|it| it.name.clone()).collect();
    names.join(" ")
}

#[test]
fn a_rule_goes_by_path_method_or_tag() {
    for (rule, id, expected) in [
        (json!({"deny": "*", "paths": ["/admin/*"]}), "7", "user me"),
        (json!({"deny": "*", "paths": ["/admin/cron"]}), "../admin/cron", "me"),
        (json!({"deny": "*", "paths": ["/users/{name}"]}), "7", "cron me"),
        (json!({"deny": "*", "paths": ["/users/root*"]}), "7", "cron user me"),
        (json!({"deny": "*", "paths": ["/users/root*"]}), "Root.json", "cron me"),
        (json!({"deny": "*", "paths": ["*/me"]}), "7", "cron user"),
        (json!({"allow": "*", "paths": ["/users/7"]}), "7", "cron user me"),
        (json!({"allow": "*", "methods": ["put"]}), "7", "cron user me edit"),
        (json!({"deny": "*", "tags": ["people"]}), "7", "cron"),
        (json!({"deny": "*", "unless": {"tags": ["People"], "methods": ["GET"]}}), "7", "user me"),
    ] {
        assert_eq!(allowed(&policy(json!([rule])), id, None), expected, "{rule}");
    }
}

#[test]
fn any_one_exception_lifts_a_rule() {
    let unless = json!([{"roles": ["support"]}, {"arguments": {"id": {"equals": "7"}}}]);
    let rules = policy(json!([{"deny": "*", "unless": unless}]));
    assert_eq!(allowed(&rules, "8", Some(&alice())), "cron user me");
    assert_eq!([allowed(&rules, "7", None), allowed(&rules, "8", None)], ["user", ""]);

    let rules = Policy::new([Rule::allow("s.edit").unless(|it| it.roles(["guest"]))]).unwrap();
    assert_eq!(allowed(&rules, "7", Some(&alice())), "cron user me edit");
    assert_eq!(allowed(&rules, "7", None), "cron user me");
}

#[test]
fn reads_can_be_confined_and_a_note_says_when_they_are_not() {
    let open = policy(json!([{"allow": "s.user", "arguments": {"id": {"one_of": ["7"]}}}]));
    let notes = open.notes(&endpoints());
    assert!(notes.iter().any(|it| it.message.contains("`reads: deny`")), "{notes:?}");
    assert_eq!(allowed(&open, "8", None), "cron user me");

    let confined = open.with_reads(Reads::Deny);
    assert_eq!([allowed(&confined, "7", None), allowed(&confined, "8", None)], ["user", ""]);
    assert_eq!(confined.notes(&endpoints()), []);
}

#[test]
fn a_condition_that_matches_nothing_is_reported() {
    let codes = |key: &str, value: Value| {
        let rules = policy(json!([{"deny": "*", key: value}]));
        let all = [rules.lint(&endpoints(), |_, _| true), rules.notes(&endpoints())].concat();
        all.iter().map(|finding| finding.code.to_string()).collect::<Vec<_>>().join(" ")
    };
    let testing = |path: &str| codes("arguments", json!({path: {"equals": "admin"}}));
    assert_eq!([testing("user.role"), testing("body.User.role")], ["", ""]);
    assert_eq!(
        [testing("user.rol"), testing("usr")],
        ["unmatched_argument", "undeclared_argument"]
    );
    for (key, value) in [("paths", "/admn/*"), ("methods", "DELET"), ("tags", "Peple")] {
        assert_eq!(codes(key, json!([value])), "unmatched_rule");
        assert_eq!(codes("unless", json!({key: [value]})), "unmatched_rule");
    }
}

#[test]
fn a_half_written_rule_is_refused() {
    for (key, value) in [
        ("unless", json!({})),
        ("unless", json!(null)),
        ("unless", json!({"allow": "*"})),
        ("unless", json!({"role": ["admin"]})),
        ("paths", json!(["admin"])),
        ("paths", json!(["/{a,b}/*"])),
        ("tags", json!(null)),
    ] {
        assert!(
            serde_json::from_value::<Rule>(json!({"deny": "*", key: value})).is_err(),
            "{key}: {value}"
        );
    }
}
