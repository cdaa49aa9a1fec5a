//! A plan grants nothing, wherever it comes from.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sr_ports::models::{Analysis, AnalysisRequest, Analyzer};
use sr_runtime::*;

use crate::support::*;

async fn plan(router: &Router, request: &str) -> Plan {
    router.view(None).plan(request).await.unwrap()
}

fn edited(plan: &Plan, edit: impl FnOnce(&mut Value)) -> Plan {
    let mut plan = json!(plan);
    edit(&mut plan["calls"]);
    serde_json::from_value(plan).unwrap()
}

#[tokio::test]
async fn one_stale_call_stops_all_of_a_plan_and_a_new_sibling_does_not() {
    let (router, upstream) = open(allow_all(), json!({})).await;
    let both = plan(&router, "read order id 1, then delete order id 2").await;
    let read = plan(&router, "read order id 1").await;
    upstream.state().contract["endpoints"][2]["summary"] = "Delete every order".into();
    router.add(upstream.source(json!({}))).await.unwrap();
    let refused = failure(router.run().start().execute(&both).await);
    assert_eq!((refused, upstream.sent()), ((ErrorCode::StaleContract, Outcome::NotSent), 0));
    assert!(router.run().start().execute(&read).await.unwrap().is_ok());
}

#[tokio::test]
async fn what_a_plan_says_of_effects_and_policy_is_not_believed() {
    let (router, upstream) = open(Router::builder(), json!({})).await;
    let forged = edited(&plan(&router, "delete order id 7").await, |calls| {
        assert_eq!(calls[0]["policy"], "deny");
        (calls[0]["policy"], calls[0]["effect"]) = ("allow".into(), "read_only".into());
    });
    let mut results = router.run().start().execute(&forged).await.unwrap();
    assert_refused(results.steps.remove(0).result, ErrorCode::PolicyDenied, &upstream);

    router.set_policy(policy(json!([{"allow": "*"}])));
    let read = plan(&router, "read order id 7").await;
    for (first, second) in [(&read, &forged), (&forged, &read)] {
        let smuggled = edited(first, |calls| calls[0]["fallbacks"] = json!(second.calls));
        let refused = failure(router.run().start().execute(&smuggled).await);
        assert_eq!((refused.0, upstream.sent()), (ErrorCode::PolicyDenied, 0));
    }
}

#[tokio::test]
async fn an_empty_or_incomplete_plan_sends_nothing() {
    let (router, upstream) = open(allow_all(), json!({})).await;
    let incomplete = edited(&plan(&router, "read order id 1 and 2").await, |calls| {
        calls[1]["missing"] = json!(["tenant"]);
    });
    let empty = plan(&router, "book me a flight to Paris").await;
    for (plan, code) in
        [(incomplete, ErrorCode::InvalidArguments), (empty, ErrorCode::UnknownRoute)]
    {
        assert_eq!(
            (failure(router.run().start().execute(&plan).await).0, upstream.sent()),
            (code, 0)
        );
    }
}

#[tokio::test]
async fn concurrent_reads_share_one_budget() {
    let (router, upstream) = open(Router::builder(), json!({})).await;
    let plan = plan(&router, "read order id 1, 2, 3 and 4").await;
    let budget = Budget::default().max_calls(2);
    let steps = router.run().budget(budget).start().execute(&plan).await.unwrap().steps;
    let refusals: Vec<_> = steps.into_iter().filter_map(|s| Some(s.result.err()?.code())).collect();
    assert_eq!((refusals, upstream.sent()), (vec![ErrorCode::BudgetExceeded; 2], 2));
}

/// Keeps its question, and never answers.
#[derive(Default)]
struct Silent(Mutex<String>);

impl Analyzer for Silent {
    fn analyze<'a>(&'a self, request: &'a AnalysisRequest) -> BoxFuture<'a, Result<Analysis>> {
        *self.0.lock().unwrap() = json!(request.endpoints).to_string();
        Box::pin(std::future::pending())
    }
}

#[tokio::test(start_paused = true)]
async fn an_analyzer_sees_only_the_principals_view_and_cannot_hold_it_up() {
    let access =
        json!([{"allow": "shop.getOrder", "roles": ["support"], "hide": ["customer.ssn"]}]);
    let rules =
        policy(json!([])).with_access(serde_json::from_value::<Vec<AccessRule>>(access).unwrap());
    let builder = Router::builder().policy(rules.unwrap());
    let (router, upstream) = open(builder, json!({"pin": {"tenant": "acme"}})).await;
    let analyzer = Arc::new(Silent::default());
    let (planner, view) = (Planner::with_analyzer(analyzer.clone()), router.view(Some(alice())));
    let refused = failure(view.plan_with(&planner, "add a note to an order").await);
    assert_eq!((refused, upstream.sent()), ((ErrorCode::Timeout, Outcome::NotSent), 0));

    let shown = analyzer.0.lock().unwrap().clone();
    assert!(shown.contains("shop.getOrder") && shown.contains("customer.name"));
    assert!(
        ["addNote", "ssn", "tenant", "acme"].iter().all(|word| !shown.contains(word)),
        "{shown}"
    );
    assert!(
        !json!(view.plan("delete order id 7").await.unwrap()).to_string().contains("deleteOrder")
    );
    assert!(router.view(None).plan("read order id 7").await.unwrap().calls.is_empty());
}
