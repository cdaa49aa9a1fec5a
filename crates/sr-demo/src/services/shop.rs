use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Mock, Reply, Request};

/// The OpenAPI document of [`shop`].
pub const SHOP_OPENAPI: &str = include_str!("../../documents/shop.openapi.json");

const ORDERS: &str = include_str!("../../documents/shop.orders.json");

/// Starts a shop's order API under `/v1`, described at `/openapi.json`.
///
/// `listOrders`, `getOrder` and `getCustomer` read, `addNote` writes and `deleteOrder` deletes.
/// It starts with orders 7, 8 and 9 from customers 1 and 2.
pub fn shop() -> io::Result<Mock> {
    let mut shop = Shop { orders: serde_json::from_str(ORDERS)? };
    let mock = Mock::start()?;
    mock.on("GET /openapi.json", Reply::bytes("application/json", SHOP_OPENAPI));
    mock.on_request("/v1/*", move |request| {
        shop.answer(request).unwrap_or_else(|| problem(404, "There is no such resource."))
    });
    Ok(mock)
}

struct Shop {
    orders: Vec<Order>,
}

#[derive(Deserialize, Serialize)]
struct Order {
    id: u64,
    status: String,
    total: f64,
    customer: Customer,
    lines: Vec<Value>,
    notes: Vec<Note>,
}

#[derive(Deserialize, Serialize)]
struct Customer {
    id: u64,
    name: String,
    email: String,
    city: String,
}

#[derive(Deserialize, Serialize)]
struct Note {
    text: String,
}

impl Shop {
    fn answer(&mut self, request: &Request) -> Option<Reply> {
        let segments: Vec<&str> = request.path().split('/').skip(2).collect();
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["orders"]) => Some(self.list(request)),
            ("GET", ["orders", id]) => Some(Reply::json(json!(self.order(id)?))),
            ("POST", ["orders", id, "notes"]) => Some(add_note(self.order(id)?, request)),
            ("DELETE", ["orders", id]) => {
                let id = self.order(id)?.id;
                self.orders.retain(|order| order.id != id);
                Some(Reply::status(204))
            }
            ("GET", ["customers", id]) => {
                let id: u64 = id.parse().ok()?;
                let order = self.orders.iter().find(|order| order.customer.id == id)?;
                Some(Reply::json(json!(order.customer)))
            }
            _ => None,
        }
    }

    fn order(&mut self, id: &str) -> Option<&mut Order> {
        let id: u64 = id.parse().ok()?;
        self.orders.iter_mut().find(|order| order.id == id)
    }

    fn list(&self, request: &Request) -> Reply {
        let Ok(limit) = request.query("limit").map_or(Ok(20), |limit| limit.parse()) else {
            return problem(400, "`limit` must be a whole number.");
        };
        let status = request.query("status");
        let wanted = |order: &&Order| status.as_ref().is_none_or(|status| *status == order.status);
        let mut orders: Vec<&Order> = self.orders.iter().filter(wanted).collect();
        let total = orders.len();
        orders.truncate(limit);
        Reply::json(json!(orders)).header("x-total-count", total.to_string())
    }
}

fn add_note(order: &mut Order, request: &Request) -> Reply {
    let Ok(note) = serde_json::from_slice::<Note>(&request.body) else {
        return problem(400, "A note needs a `text`.");
    };
    let reply = Reply::json(json!(note)).with_status(201);
    order.notes.push(note);
    reply
}

fn problem(status: u16, message: &str) -> Reply {
    Reply::json(json!({"message": message})).with_status(status)
}
