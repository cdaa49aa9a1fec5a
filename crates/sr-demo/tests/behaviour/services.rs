use serde_json::{Value, json};
use sr_demo::Mock;

use crate::fetch;

fn get(mock: &Mock, path: &str) -> Value {
    serde_json::from_str(&fetch(mock, &format!("GET {path}"), "").1).unwrap()
}

fn rpc(mock: &Mock, path: &str, method: &str, params: Value) -> Value {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    serde_json::from_str(&fetch(mock, &format!("POST {path}"), &request.to_string()).1).unwrap()
}

#[test]
fn the_shop_reads_writes_and_deletes() {
    let shop = sr_demo::shop().unwrap();
    assert_eq!(get(&shop, "/openapi.json")["servers"][0]["url"], "/v1");
    assert_eq!(get(&shop, "/v1/orders?status=open&limit=1"), json!([get(&shop, "/v1/orders/8")]));
    assert_eq!(get(&shop, "/v1/customers/2")["city"], "Busan");

    assert_eq!(fetch(&shop, "POST /v1/orders/7/notes", "{}").0, 400);
    assert_eq!(fetch(&shop, "POST /v1/orders/7/notes", r#"{"text":"Gift"}"#).0, 201);
    assert_eq!(get(&shop, "/v1/orders/7")["notes"], json!([{"text": "Gift"}]));

    assert_eq!(fetch(&shop, "DELETE /v1/orders/7", "").0, 204);
    assert_eq!(fetch(&shop, "GET /v1/orders/7", "").0, 404);
}

#[test]
fn the_warehouse_describes_itself_and_keeps_count() {
    let warehouse = sr_demo::warehouse().unwrap();
    let call = |method, params| rpc(&warehouse, "/rpc", method, params);
    assert_eq!(call("rpc.discover", json!([]))["result"], get(&warehouse, "/openrpc.json"));
    assert_eq!(call("stock_reserve", json!(["KETTLE-1", 2]))["result"]["available"], 10);
    assert_eq!(call("stock_reserve", json!(["KETTLE-1", 11]))["error"]["code"], 2);
    assert_eq!(call("stock_get", json!({"sku": "KETTLE-1"}))["result"]["available"], 10);
    assert_eq!(call("stock_get", json!({}))["error"]["code"], -32602);
    assert_eq!(call("stock_count", json!({}))["error"]["code"], -32601);
}

#[test]
fn the_notes_server_finds_what_was_added() {
    let notes = sr_demo::notes().unwrap();
    let call = |name, arguments| {
        rpc(&notes, "/mcp", "tools/call", json!({"name": name, "arguments": arguments}))
    };
    assert_eq!(
        rpc(&notes, "/mcp", "tools/list", json!({}))["result"]["tools"][1]["name"],
        "add_note"
    );
    call("add_note", json!({"title": "Gifts", "text": "Wrapping is free."}));
    let found = call("search_notes", json!({"query": "WRAP"}));
    assert_eq!(found["result"]["structuredContent"]["notes"][0]["id"], 3);
    assert_eq!(fetch(&notes, "GET /mcp", "").0, 405);
}
