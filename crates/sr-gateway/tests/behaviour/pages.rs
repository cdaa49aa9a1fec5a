//! Results that are too large to return at once.

use fastrand::Rng;
use serde_json::{Value, json};
use sr_demo::Reply;

use crate::support::*;

const MAX_BYTES: usize = 2000;

async fn start() -> Rig {
    Rig::start(json!({"gateway": {"max_result_bytes": MAX_BYTES}})).await
}

/// Every page of one call, for which the upstream is asked once.
async fn pages(rig: &Rig, route: &str, reply: Reply) -> Vec<Value> {
    rig.upstream.on("/v1/*", reply).take_requests();
    let mut pages = vec![rig.host().call("read", json!({"route": route})).await];
    while let Some(cursor) = pages.last().unwrap().get("next_cursor") {
        pages.push(rig.host().call("read", json!({"route": route, "cursor": cursor})).await);
    }
    assert_eq!(rig.sent().len(), 1);
    pages
}

fn assert_small(pages: &[Value]) {
    pages.iter().for_each(|page| assert!(page.to_string().len() <= MAX_BYTES, "{page}"));
}

fn text_of(pages: &[Value]) -> String {
    pages.iter().map(|page| page["data"].as_str().unwrap()).collect()
}

fn orders() -> Vec<Value> {
    (0..100).map(|id| json!({"id": id, "note": "é\"".repeat(id % 30)})).collect()
}

#[tokio::test]
async fn a_list_is_cut_between_records_and_names_the_fields_to_select() {
    let pages = pages(&start().await, "shop.listOrders", Reply::json(orders())).await;
    assert_small(&pages);
    let cut = json!({"page": 1, "pages": pages.len(), "fields": ["id", "status", "note"]});
    assert_eq!(pages[0]["cut"], cut);
    assert!(pages[0]["warnings"][0].as_str().unwrap().starts_with("the result is cut"));
    let records = pages.iter().flat_map(|page| page["data"].as_array().unwrap().clone());
    assert_eq!(records.collect::<Vec<_>>(), orders());
}

#[tokio::test]
async fn a_wrapped_list_keeps_its_shape_and_its_total_comes_first() {
    let reply = Reply::json(json!({"items": orders(), "total": 100}));
    let pages = pages(&start().await, "shop.export", reply).await;
    assert_eq!(pages[0]["data"]["total"], 100);
    let records = pages.iter().flat_map(|page| page["data"]["items"].as_array().unwrap().clone());
    assert_eq!(records.collect::<Vec<_>>(), orders());
}

#[tokio::test]
async fn text_is_cut_after_a_line() {
    let text = "한 줄\twith \u{1} and \"quotes\"\n".repeat(300);
    let pages = pages(&start().await, "shop.export", Reply::text(&text)).await;
    assert_small(&pages);
    assert!(pages.iter().all(|page| page["data"].as_str().unwrap().ends_with('\n')));
    assert_eq!(text_of(&pages), text);
}

#[tokio::test]
async fn direct_mode_continues_through_the_same_tool() {
    let rig =
        Rig::start(json!({"gateway": {"mode": "direct", "max_result_bytes": MAX_BYTES}})).await;
    rig.upstream.on("/v1/orders", Reply::json(orders()));
    let first = rig.host().call("shop_listOrders", json!({})).await;
    let second = rig.host().call("shop_listOrders", json!({"_cursor": first["next_cursor"]})).await;
    assert_eq!(second["data"][0]["id"], first["data"].as_array().unwrap().len());
    assert_eq!(rig.sent().len(), 1);
}

#[tokio::test]
async fn long_keys_and_headers_do_not_multiply_a_reply() {
    let (rig, text) = (start().await, "x".repeat(20_000));
    let deep = (0..60).fold(json!(text), |inner, _| json!({"k".repeat(60): inner}));
    for data in [json!({"k".repeat(5000): text}), deep] {
        let pages = pages(&rig, "shop.export", Reply::json(data.clone())).await;
        assert_small(&pages);
        assert_eq!(text_of(&pages), data.to_string());
    }
    let link = format!("</{}>; rel=next", "p".repeat(1900));
    let pages = pages(&rig, "shop.export", Reply::text(&text).header("link", link)).await;
    assert!(pages[0]["headers"]["link"].is_string() && pages.len() < 25);
    assert_eq!(pages[0]["headers"], pages[pages.len() - 1]["headers"]);
    assert_small(&pages[1..pages.len() - 1]);
}

#[tokio::test]
async fn any_value_is_cut_into_small_pages_that_lose_nothing() {
    let (rig, mut rng) = (start().await, Rng::with_seed(5));
    for _ in 0..25 {
        let data = json!([value(&mut rng, 4)]);
        let pages = pages(&rig, "shop.export", Reply::json(data.clone())).await;
        assert_small(&pages);
        let [whole, pieces] = [vec![&data], pages.iter().map(|page| &page["data"]).collect()];
        assert_eq!(letters(pieces), letters(whole));
    }
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    let width = 0..rng.usize(..6);
    match rng.usize(..if depth == 0 { 2 } else { 8 }) {
        0 => rng.i64(..).into(),
        1 => (0..rng.usize(..50).pow(2))
            .map(|_| rng.choice(['a', 'é', '"', '\n', '\u{2}']).unwrap())
            .collect::<String>()
            .into(),
        2..5 => width.map(|_| value(rng, depth - 1)).collect(),
        _ => width.map(|n| ("k".repeat(n * 20), value(rng, depth - 1))).collect(),
    }
}

/// The characters of all scalars, sorted.
fn letters(mut pending: Vec<&Value>) -> Vec<char> {
    let mut letters = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values()),
            Value::String(text) => letters.extend(text.chars()),
            scalar => letters.extend(scalar.to_string().chars()),
        }
    }
    letters.sort_unstable();
    letters
}
