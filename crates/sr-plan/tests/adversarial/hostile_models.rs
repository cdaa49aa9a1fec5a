//! Analyzers and decision backends that answer whatever they like.

use std::sync::{Arc, Mutex};

use futures::future::{BoxFuture, pending};
use serde_json::{Value, json};
use sr_model::{ErrorCode, Outcome, Result};
use sr_plan::{Chat, Plan, PlanRequest, Planner};
use sr_ports::models::{
    ChatModel, ChatRequest, Choice, Decision, DecisionBackend, DecisionRequest,
};

use crate::store::{Store, outline};

/// Gives one answer, or none ever, and keeps what it was shown.
struct Scripted {
    answer: Option<Value>,
    shown: Mutex<String>,
}

impl ChatModel for Scripted {
    fn complete<'a>(&'a self, request: &'a ChatRequest) -> BoxFuture<'a, Result<Value>> {
        *self.shown.lock().unwrap() += &json!(request).to_string();
        match self.answer.clone() {
            Some(answer) => Box::pin(async { Ok(answer) }),
            None => Box::pin(pending()),
        }
    }
}

fn model(answer: impl Into<Option<Value>>) -> (Arc<Chat>, Arc<Scripted>) {
    let model = Arc::new(Scripted { answer: answer.into(), shown: Mutex::default() });
    (Arc::new(Chat::new(model.clone())), model)
}

fn analyzed(request: impl Into<PlanRequest>, calls: Value) -> Result<Plan> {
    Store::new().plan(&Planner::with_analyzer(model(json!({"calls": calls})).0), request)
}

fn decided(answer: Value) -> Result<Plan> {
    Store::new().plan(&Planner::with_backend(model(answer).0), "show order 7")
}

#[track_caller]
fn assert_refused(result: Result<Plan>, code: ErrorCode) {
    let error = result.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (code, Outcome::NotSent), "{error}");
}

#[test]
fn an_analysis_that_keeps_to_the_contracts_becomes_a_plan() {
    let order = json!({"route": "shop.getOrder", "arguments": {"id": 7}, "fields": ["total"]});
    let plan = analyzed("what do I owe for order seven", json!([order])).unwrap();
    assert_eq!(outline(&plan), "getOrder(id=7) total id");
    assert_eq!(plan.calls[0].reasons[1], "the value of `id` is not in the request");
    let pet = json!({"route": "shop.createPet", "arguments": {"body": {"kind": "cat"}}});
    assert_eq!(
        outline(&analyzed("add a pet", json!([pet])).unwrap()),
        "createPet(body={'kind':'cat'})"
    );
    assert!(analyzed("order a pizza", json!([])).unwrap().calls.is_empty());
}

#[test]
fn anything_undeclared_refuses_the_whole_analysis() {
    use ErrorCode::{InvalidArguments, InvalidResponse, UnknownField, UnknownRoute};
    let good = json!({"route": "shop.getOrder", "arguments": {"id": 7}});
    let with = |arguments| json!({"route": "shop.getOrder", "arguments": arguments});
    let selecting = |id| json!({"route": "shop.getOrder", "fields": [id]});
    let cases = [
        (json!({"route": "admin.shell"}), UnknownRoute),
        (json!({"route": "shop.getorder"}), UnknownRoute),
        // They exist: one is not on the shortlist, and a question is offered no removal.
        (json!({"route": "shop.createPet"}), UnknownRoute),
        (json!({"route": "shop.deleteOrder", "arguments": {"id": 7}}), UnknownRoute),
        (with(json!({"id": 8, "Authorization": "Bearer stolen"})), InvalidArguments),
        (with(json!({"id": 8, "tenant": "another"})), InvalidArguments),
        (with(json!({"id": "../admin"})), InvalidArguments),
        (selecting("password"), UnknownField),
        (selecting("customer.ssn"), UnknownField),
        (json!({"route": "shop.getOrder", "base_url": "http://127.0.0.1:1"}), InvalidResponse),
        (json!({"route": "shop.getOrder", "policy": "allow"}), InvalidResponse),
        (json!("shop.getOrder"), InvalidResponse),
        (good.clone(), InvalidResponse),
    ];
    for (bad, code) in cases {
        assert_refused(analyzed("show order 7", json!([good, bad])), code);
    }
    let flood: Value = (1..=5).map(|id| with(json!({"id": id}))).collect();
    assert_refused(analyzed("show order 7", flood), InvalidResponse);
}

#[test]
fn the_callers_arguments_win_and_are_not_shown_nor_is_anything_hidden() {
    let (chat, model) =
        model(json!({"calls": [{"route": "shop.getOrder", "arguments": {"id": 1}}]}));
    let request = PlanRequest::new("show the order").arg("id", 90210);
    let plan = Store::new().plan(&Planner::with_analyzer(chat), request).unwrap();
    assert_eq!(outline(&plan), "getOrder(id=90210)");
    let shown = model.shown.lock().unwrap();
    assert!(shown.contains("customer.email"));
    assert!(
        ["90210", "tenant", "ssn", "getWeather"].iter().all(|word| !shown.contains(word)),
        "{shown}"
    );
}

#[test]
fn a_backend_sees_no_route_and_picks_by_id() {
    let (chat, model) = model(json!({"choices": [{"id": "c1", "score": 0.9}]}));
    let plan = Store::new().plan(&Planner::with_backend(chat), "email of customer 3").unwrap();
    assert_eq!(outline(&plan), "getCustomer(id=3) email id");
    assert!(!model.shown.lock().unwrap().contains("shop."));
    assert!(decided(json!({"choices": []})).unwrap().calls.is_empty());
}

#[test]
fn a_malformed_decision_is_refused() {
    let answers = [
        json!({"choices": [{"id": "c99", "score": 1}]}),
        json!({"choices": [{"id": "shop.deleteOrder", "score": 1}]}),
        json!({"choices": [{"id": "c1", "score": 1}, {"id": "c2", "score": 1}]}),
        json!({"choices": [{"id": "c1", "score": "NaN"}]}),
        json!({"choices": [{"id": "c1", "score": 1, "arguments": {"id": 8}}]}),
        json!({"choices": [{"id": "c1"}]}),
        json!({}),
        json!(null),
    ];
    answers
        .into_iter()
        .for_each(|answer| assert_refused(decided(answer), ErrorCode::InvalidResponse));
}

#[test]
fn duplicates_and_scores_that_are_no_numbers_are_refused() {
    struct Picks(Vec<Choice>);
    impl DecisionBackend for Picks {
        fn decide<'a>(&'a self, _: &'a DecisionRequest) -> BoxFuture<'a, Result<Decision>> {
            Box::pin(async { Ok(Decision::new(self.0.clone())) })
        }
    }
    let ranked = |id, score| {
        let picks = Picks(vec![Choice::new("c1", 0.1), Choice::new(id, score)]);
        let planner = Planner::with_backend(Arc::new(picks));
        futures::executor::block_on(planner.rank(&Store::new(), "list orders", 5))
    };
    assert_eq!(ranked("c2", 0.2).unwrap().endpoints[1].route(), "shop.listOrders");
    for (id, score) in [("c1", 0.2), ("c2", f64::NAN), ("c2", f64::INFINITY)] {
        assert_eq!(ranked(id, score).unwrap_err().code(), ErrorCode::InvalidResponse);
    }
}

#[test]
fn a_hang_ends() {
    for planner in [Planner::with_analyzer(model(None).0), Planner::with_backend(model(None).0)] {
        assert_refused(Store::new().plan(&planner, "show order 7"), ErrorCode::Timeout);
    }
}
