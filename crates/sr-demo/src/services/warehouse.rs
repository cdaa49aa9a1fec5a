use std::io;

use serde::Serialize;
use serde_json::{Value, json};

use super::json_rpc::{self, Fault, INVALID_PARAMS, UNKNOWN_METHOD};
use crate::{Mock, Reply};

/// The OpenRPC document of [`warehouse`].
pub const WAREHOUSE_OPENRPC: &str = include_str!("../../documents/warehouse.openrpc.json");

/// Starts a JSON-RPC service at `/rpc`, described at `/openrpc.json` and by `rpc.discover`.
///
/// Its methods are `stock_list`, `stock_get(sku)` and `stock_reserve(sku, quantity)`.
pub fn warehouse() -> io::Result<Mock> {
    let document: Value = serde_json::from_str(WAREHOUSE_OPENRPC)?;
    let mut stock = [
        Stock { sku: "KETTLE-1", available: 12, shelf: "A3" },
        Stock { sku: "MUG-4", available: 140, shelf: "B1" },
        Stock { sku: "TEA-9", available: 0, shelf: "C7" },
    ];
    let mock = Mock::start()?;
    mock.on("GET /openrpc.json", Reply::bytes("application/json", WAREHOUSE_OPENRPC));
    mock.on_request("POST /rpc", move |request| {
        json_rpc::answer(request, |method, params| match method {
            "rpc.discover" => Ok(document.clone()),
            "stock_list" => Ok(json!(stock)),
            "stock_get" => Ok(json!(find(&mut stock, params)?)),
            "stock_reserve" => reserve(find(&mut stock, params)?, params),
            _ => Err(UNKNOWN_METHOD),
        })
    });
    Ok(mock)
}

#[derive(Serialize)]
struct Stock {
    sku: &'static str,
    available: u64,
    shelf: &'static str,
}

fn find<'a>(stock: &'a mut [Stock], params: &Value) -> Result<&'a mut Stock, Fault> {
    let sku = param(params, 0, "sku")?;
    stock.iter_mut().find(|item| sku == item.sku).ok_or(Fault(1, "No such product"))
}

fn reserve(item: &mut Stock, params: &Value) -> Result<Value, Fault> {
    let quantity = param(params, 1, "quantity")?.as_u64().ok_or(INVALID_PARAMS)?;
    item.available = item.available.checked_sub(quantity).ok_or(Fault(2, "Not enough in stock"))?;
    Ok(json!(item))
}

fn param<'a>(params: &'a Value, position: usize, name: &str) -> Result<&'a Value, Fault> {
    params.get(name).or_else(|| params.get(position)).ok_or(INVALID_PARAMS)
}
