use std::fmt::Debug;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sr_model::ErrorCode;
use sr_policy::{AccessRule, Budget, Pin, Policy, Principal, Rule};

use crate::support::alice;

fn refuses<T: DeserializeOwned + Debug>(written: Value, cause: &str) {
    let message = serde_json::from_value::<T>(written).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_malformed_rule_is_refused_with_its_cause() {
    let testing = |condition| json!({"allow": "*", "arguments": {"x": condition}});
    refuses::<Rule>(json!({"effects": ["mutating"]}), "exactly one of");
    refuses::<Rule>(json!({"allow": "a", "deny": "b"}), "exactly one of");
    refuses::<Rule>(json!({"alow": "a"}), "unknown field `alow`");
    refuses::<Rule>(json!({"allow": 7}), "a glob on routes");
    refuses::<Rule>(json!({"allow": ["a", "b["]}), "unclosed character class");
    refuses::<Rule>(json!({"allow": "a", "roles": null}), "invalid type: null");
    refuses::<Rule>(testing(json!({"equal": 1})), "unknown variant `equal`");
    refuses::<Rule>(testing(json!({"equals": [1]})), "write `one_of`");
    refuses::<Rule>(testing(json!({"range": {}})), "needs `min`, `max` or both");
    refuses::<Rule>(testing(json!({"range": {"min": 1, "mx": 2}})), "unknown field `mx`");
    refuses::<Rule>(testing(json!({"range": {"min": 2, "max": 1}})), "above its `max`");
    refuses::<AccessRule>(json!({"roles": ["a"]}), "exactly one of");
    refuses::<AccessRule>(json!({"deny": "*", "hide": ["a"]}), "`hide` goes with `allow`");
    assert_eq!(Policy::new([Rule::deny("a[")]).unwrap_err().code(), ErrorCode::InvalidConfig);
}

#[test]
fn pins_are_constants_or_come_from_the_principal() {
    let value =
        |written| serde_json::from_value::<Pin>(written).unwrap().resolve(Some(&alice())).unwrap();
    assert_eq!(value(json!([1])), json!([1]));
    assert_eq!(value(json!({"value": {"principal": "x"}})), json!({"principal": "x"}));
    assert_eq!(value(json!({"principal": "tenant"})), "acme");
    assert_eq!(value(json!({"principal": "subject"})), "alice");
    refuses::<Pin>(json!({"principle": "tenant"}), "{principal: ATTRIBUTE}");
    refuses::<Pin>(json!({"principal": "tenant", "value": 1}), "{principal: ATTRIBUTE}");
}

#[test]
fn a_budget_reads_the_same_from_code_and_from_a_file() {
    let written = json!({
        "max_calls": 1, "max_calls_per_tool": 2, "max_attempts": 3, "max_remote_attempts": 4,
        "max_cost": 5, "max_seconds": 0.5, "costs": {"shop": 6},
    });
    let coded = Budget::default()
        .cost("shop", 6)
        .max_calls(1)
        .max_calls_per_tool(2)
        .max_attempts(3)
        .max_remote_attempts(4)
        .max_cost(5)
        .max_time(Duration::from_millis(500));
    assert_eq!(serde_json::from_value::<Budget>(written).unwrap(), coded);
    assert_eq!(coded.priced().collect::<Vec<_>>(), ["shop"]);
    refuses::<Budget>(json!({"max_seconds": -1}), "negative");
}

#[test]
fn a_principal_reads_the_same_from_code_and_from_a_file() {
    let written =
        json!({"subject": "alice", "roles": ["support"], "attributes": {"tenant": "acme"}});
    assert_eq!(serde_json::from_value::<Principal>(written).unwrap(), alice());
    assert_eq!(alice().roles().collect::<Vec<_>>(), ["support"]);
}
