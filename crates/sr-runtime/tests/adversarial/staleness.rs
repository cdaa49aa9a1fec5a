use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use sr_runtime::*;

use crate::support::*;

fn reworded() -> Value {
    let mut contract = shop();
    contract["endpoints"][1]["summary"] = json!("Add a public note");
    contract
}

fn with_sibling() -> Value {
    let mut contract = shop();
    let sibling = json!({"name": "listOrders", "effect": "read_only"});
    contract["endpoints"].as_array_mut().unwrap().insert(0, sibling);
    contract
}

#[tokio::test]
async fn a_plan_survives_a_new_sibling_but_no_change_of_its_own() {
    let (router, upstream) = open(allow_all(), json!({})).await;
    let planned =
        write().expecting(router.tool("shop").unwrap().endpoint("addNote").unwrap().fingerprint());

    upstream.state().contract = reworded();
    router.add(upstream.source(json!({}))).await.unwrap();
    assert_refused(router.call(planned.clone()).await, ErrorCode::StaleContract, &upstream);

    upstream.state().contract = with_sibling();
    router.add(upstream.source(json!({}))).await.unwrap();
    assert!(router.call(planned).await.is_ok());
}

#[tokio::test]
async fn a_binding_for_another_contract_is_refused() {
    let (router, _) = open(allow_all(), json!({"hide": ["customer"]})).await;
    let elsewhere = Upstream::default();
    let binding = |contract| {
        let tool: ToolSpec = serde_json::from_value(contract).unwrap();
        Binding::new(&tool, Fingerprint::of("elsewhere", &json!(null)), Arc::new(elsewhere.clone()))
    };
    assert_eq!(failure(router.bind(&binding(reworded()))).0, ErrorCode::StaleContract);
    router.call(read()).await.unwrap();
    assert_eq!(elsewhere.sent(), 0);

    router.bind(&binding(shop())).unwrap();
    assert_eq!((router.call(read()).await.unwrap().data, elsewhere.sent()), (json!({"id": 7}), 1));
}

/// Makes a write that is approved after a second, and runs `change` meanwhile.
async fn changed_during_approval(
    change: impl AsyncFn(&Router, &Upstream),
) -> (Option<ErrorCode>, usize) {
    let slow = AsyncApprover(|_| async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(Approval::Granted)
    });
    let (router, upstream) =
        open(with_rules(json!([{"ask": "*"}])).approver(slow), json!({})).await;
    let (result, ()) = tokio::join!(biased; router.call(write()), change(&router, &upstream));
    (result.err().map(|error| error.code()), upstream.sent())
}

#[tokio::test(start_paused = true)]
async fn an_approval_does_not_outlive_what_it_was_given_for() {
    let stale = (Some(ErrorCode::StaleContract), 0);
    let replacements = [
        (reworded(), "here", json!({}), stale),
        (shop(), "elsewhere", json!({}), stale),
        (shop(), "here", json!({"pin": {"tenant": "acme"}}), stale),
        (shop(), "here", json!({"hide": ["customer"]}), stale),
        (with_sibling(), "here", json!({}), (None, 1)),
    ];
    for (contract, location, options, expected) in replacements {
        let replace = async |router: &Router, upstream: &Upstream| {
            upstream.state().contract = contract.clone();
            let mut source = upstream.source(options.clone());
            source.location = location;
            router.add(source).await.unwrap();
        };
        assert_eq!(changed_during_approval(replace).await, expected, "{location} {options}");
    }
    let denied = changed_during_approval(async |router, _| router.set_policy(Policy::default()));
    assert_eq!(denied.await, (Some(ErrorCode::PolicyDenied), 0));
    let removed = changed_during_approval(async |router, _| assert!(router.remove("shop")));
    assert_eq!(removed.await, (Some(ErrorCode::UnknownRoute), 0));
}

#[tokio::test(start_paused = true)]
async fn rules_that_change_during_a_backoff_stop_the_retry() {
    for (verdict, code) in [("deny", ErrorCode::PolicyDenied), ("ask", ErrorCode::ApprovalRequired)]
    {
        let (router, upstream) = open(allow_all(), json!({"retry": {"attempts": 2}})).await;
        upstream.fail_with(&[503]);
        let tighten = async { router.set_policy(policy(json!([{verdict: "*"}]))) };
        let (result, ()) = tokio::join!(biased; router.call(read()), tighten);
        assert_eq!((failure(result), upstream.sent()), ((code, Outcome::Unknown), 1));
    }
}
