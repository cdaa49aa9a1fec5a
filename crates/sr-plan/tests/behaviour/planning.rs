//! Plans that go by words alone.

use sr_model::ErrorCode;
use sr_plan::{Evidence, Plan, PlanRequest, Planner};

use crate::store::{Store, outline};

fn plan(request: impl Into<PlanRequest>) -> Plan {
    Store::new().plan(&Planner::default(), request).unwrap()
}

#[track_caller]
fn assert_plans(cases: &[(&str, &str)]) {
    let store = Store::new();
    let planned = |query: &str| outline(&store.plan(&Planner::default(), query).unwrap());
    let wrong = cases.iter().map(|(query, expected)| (query, planned(query), expected));
    let wrong: Vec<_> = wrong.filter(|(_, planned, expected)| planned != *expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_fewest_fields_that_answer_come_with_their_identifiers() {
    assert_plans(&[
        ("status of order 7", "getOrder(id=7) status id"),
        ("What is the total of order #7?", "getOrder(id=7) total id"),
        ("when was order 7 created", "getOrder(id=7) created_at id"),
        ("email of the customer of order 7", "getOrder(id=7) customer.email id customer.id"),
        ("the sku and price in order 7", "getOrder(id=7) lines[].sku lines[].price id"),
        ("email of customer 3", "getCustomer(id=3) email id"),
        ("email of user ada", "getUser(username='ada') email"),
        ("show order 7", "getOrder(id=7)"),
        // Selecting only the status could drop what the other word asks for.
        ("status and carrier of order 7", "getOrder(id=7)"),
    ]);
}

#[test]
fn arguments_are_taken_where_there_is_one_way_to_read_them() {
    assert_plans(&[
        ("list open orders", "listOrders(status='open')"),
        ("first 5 orders on hold", "listOrders(status='on_hold' limit=5)"),
        ("list orders with limit=3", "listOrders(limit=3)"),
        ("total of the shipped orders", "listOrders(status='shipped') total id"),
        ("search papers about tool routing", "searchPapers(q='tool routing')"),
        ("papers on 'tool routing'", "searchPapers(q='tool routing')"),
        ("get the order with id 7", "getOrder(id=7)"),
        ("title of ticket 5 in ada/notes", "getTicket(owner='ada' repo='notes' index=5) title id"),
        ("look up user ada", "getUser(username='ada')"),
        ("weather in New York", "getWeather(city='New York')"),
        ("route from Oslo to Bergen", "getRoute(from='Oslo' to='Bergen')"),
        (
            "add a note to order 7: 'Ring twice, then wait'",
            "addNote(id=7 text='Ring twice, then wait')",
        ),
        (
            "send an invitation for ada@example.org, team Red",
            "sendInvitation(to='ada@example.org' team='Red')",
        ),
    ]);
}

#[test]
fn what_is_ambiguous_or_invalid_is_missing() {
    assert_plans(&[
        ("route between Oslo and Bergen", "getRoute() ?from ?to"),
        ("add a note to order 7", "addNote(id=7) ?text"),
        ("delete orders 7 and 8", "deleteOrder() ?id"),
        ("delete order 0", "deleteOrder() ?id"),
        ("list orders that are not shipped", "listOrders()"),
    ]);
}

#[test]
fn a_request_may_need_several_calls() {
    assert_plans(&[
        ("status of orders 7 and 8", "getOrder(id=7) status id; getOrder(id=8) status id"),
        (
            "total of order 7 and name of customer 3",
            "getOrder(id=7) total id; getCustomer(id=3) name id",
        ),
        ("show order 7, then refund the order 8", "getOrder(id=7); refundOrder(id=8)"),
        (
            "get the status of order 7 and show the total of order 7",
            "getOrder(id=7) status id total",
        ),
    ]);
    let partial = plan("list orders and book me a flight to Paris");
    assert_eq!(
        (outline(&partial).as_str(), &*partial.unserved[0].text),
        ("listOrders()", "book me a flight to Paris")
    );
    let over = plan(PlanRequest::new("status of orders 7, 8 and 9").max_calls(2));
    assert!(over.calls.is_empty() && over.unserved[0].reason.contains("at most 2"));
}

#[test]
fn a_write_takes_a_plain_command() {
    assert_plans(&[
        ("please remove order 7", "deleteOrder(id=7)"),
        ("refund order 7", "refundOrder(id=7)"),
        ("can you delete order 7?", "deleteOrder(id=7)"),
        ("I would like to delete the order 7", "deleteOrder(id=7)"),
        ("delete all notes of order 7", "clearNotes(id=7)"),
        ("close order 7", ""),
        ("open orders", "listOrders(status='open')"),
    ]);
    let doubtful = [
        "who deleted order 7",
        "how do I delete order 7",
        "deleted order 7",
        "do not delete order 7",
        "don't refund the order 7",
        "if it is late, delete order 7",
        "delete the note on order 7",
        "delete the orders of customer 3",
        "add a discount to order 7",
        "was order 7 refunded",
        "should I delete order 7",
        "can we delete order 7",
        "I might delete order 7",
        "delete order 7?",
        "tell me how to refund and delete order 7",
        "show me what happens when I go and delete order 7",
        "remove me from order 7",
        "delete from order 7",
        "remove the note from order 7",
        "cancel order 7",
        "refund the order 7 next week",
        "refund half of order 7",
        "refund order 7 in dollars",
    ];
    for query in doubtful {
        let plan = plan(query);
        assert!(
            plan.calls
                .iter()
                .all(|call| call.route.contains(".get") || call.route.contains(".list")),
            "{query}: {}",
            outline(&plan)
        );
    }
}

#[test]
fn it_abstains_with_a_reason() {
    for query in ["book me a flight to Paris", "tell me a joke", "", "?!"] {
        let plan = plan(query);
        assert_eq!(
            (plan.calls.len(), &*plan.unserved[0].reason),
            (0, "no endpoint seems to serve it")
        );
    }
    let long = Store::new().plan(&Planner::default(), "order ".repeat(400)).unwrap_err();
    assert_eq!(long.code(), ErrorCode::LimitExceeded);
}

#[test]
fn the_callers_arguments_win_and_none_is_dropped() {
    let request = PlanRequest::new("add a note to order 7").arg_text("id", "8").arg("text", "Hi");
    assert_eq!(outline(&plan(request)), "addNote(id=8 text='Hi')");
    for (name, value) in [("colour", "red"), ("tenant", "other"), ("id", "seven")] {
        let request = PlanRequest::new("status of order 7").arg_text(name, value);
        let error = Store::new().plan(&Planner::default(), request).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidArguments, "{name}");
    }
}

#[test]
fn evidence_decides_among_endpoints_or_leaves_nothing() {
    let demanding = |evidence| plan(PlanRequest::new("temperature in Oslo").evidence(evidence));
    let unit = |unit: &str| Evidence::default().unit(unit.to_owned());
    assert_eq!(outline(&demanding(unit(Evidence::ANY))), "getWeather(city='Oslo') temperature");
    assert_eq!(outline(&demanding(unit("K"))), "readProbe(city='Oslo') kelvins");
    let measured = demanding(unit("C").source_type("measured".to_owned()));
    assert_eq!(outline(&measured), "readStation(city='Oslo') t_air");
    assert!(measured.calls[0].fallbacks.is_empty(), "the calculated value may not stand in");
    let licensed = demanding(Evidence::default().license("CC0".to_owned()));
    assert!(licensed.calls.is_empty() && licensed.unserved[0].reason.contains("no licence"));
}

#[test]
fn a_fallback_is_a_read_with_the_same_meaning_and_unit() {
    let fallbacks = |query| {
        let mut plan = plan(query);
        plan.calls = plan.calls.remove(0).fallbacks;
        outline(&plan)
    };
    assert_eq!(fallbacks("temperature in Oslo"), "readStation(city='Oslo') t_air");
    assert_eq!(fallbacks("temperature and sky in Oslo"), "");
}

#[test]
fn a_plan_survives_being_saved() {
    let plan = plan("temperature in Oslo");
    assert_eq!(serde_json::from_str::<Plan>(&serde_json::to_string(&plan).unwrap()).unwrap(), plan);
}
