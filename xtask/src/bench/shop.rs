//! The generated inputs: a shop's document, its replies and its policy, each at any size.

use serde_json::{Map, Value, json};

/// How many orders make a kilobyte.
pub(super) const ORDERS_PER_KB: usize = 2;
/// How many copies of the shop's operation and schemas make a megabyte of document.
pub(super) const COPIES_PER_MB: usize = 400;

/// A document whose first operation is `listOrders0`. Each copy has schemas of its own.
pub(super) fn document(copies: usize) -> Value {
    let paths: Map<_, _> = (0..copies).map(path).collect();
    let schemas: Map<_, _> = (0..copies).flat_map(schemas).collect();
    json!({
        "openapi": "3.0.3",
        "info": {"title": "Shop", "version": "1"},
        "paths": paths,
        "components": {"schemas": schemas},
    })
}

/// The path and query that `listOrders0` makes of [`arguments`].
pub(super) fn target(count: usize) -> String {
    format!("/orders0/{count}?status=paid")
}

pub(super) fn arguments(count: usize) -> Value {
    json!({"count": count, "status": "paid"})
}

pub(super) fn orders(count: usize) -> Value {
    (0..count).map(order).collect()
}

/// Rules of each kind, none of which stops a call of `listOrders0` with [`arguments`].
pub(super) fn policy(rules: usize) -> Value {
    let rule = |n| match n % 4 {
        0 => {
            json!({"allow": format!("shop.listOrders{n}"), "arguments": {"count": {"range": {"min": 1}}}})
        }
        1 => json!({"deny": format!("shop.*Admin{n}*")}),
        2 => json!({"ask": format!("shop.refund{n}*"), "effects": ["mutating"]}),
        _ => json!({"allow": "shop.*", "subjects": [format!("clerk{n}")]}),
    };
    (0..rules).map(rule).collect()
}

fn path(copy: usize) -> (String, Value) {
    let orders = json!({"type": "array", "items": reference("Order", copy)});
    let operation = json!({
        "operationId": format!("listOrders{copy}"),
        "summary": format!("List the orders of branch {copy}"),
        "description": "Returns the newest orders first, each with its customer and its lines.",
        "parameters": [
            {"name": "count", "in": "path", "required": true, "schema": {"type": "integer", "minimum": 1}},
            {"name": "status", "in": "query", "schema": status()},
        ],
        "responses": {"200": {"description": "The orders", "content": {"application/json": {"schema": orders}}}},
    });
    (format!("/orders{copy}/{{count}}"), json!({"get": operation}))
}

fn schemas(copy: usize) -> [(String, Value); 3] {
    let typed = |name, about| json!({"type": name, "description": about});
    let order = json!({
        "id": typed("integer", "Identifies the order among those of all branches"),
        "status": status(),
        "created_at": {"type": "string", "format": "date-time"},
        "currency": {"type": "string", "pattern": "^[A-Z]{3}$"},
        "total": {"type": "number", "minimum": 0, "description": "The sum of the lines, with tax"},
        "gift": typed("boolean", "Whether the parcel leaves without an invoice in it"),
        "coupon": {"type": "string", "nullable": true},
        "note": {"type": "string", "maxLength": 500, "description": "What the customer wrote"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "customer": reference("Customer", copy),
        "lines": {"type": "array", "items": reference("Line", copy)},
    });
    let customer = json!({
        "id": typed("integer", "Identifies the customer, and stays the same when the name changes"),
        "name": typed("string", "The name as it is printed on the parcel and on the invoice"),
        "email": typed("string", "Where the confirmation and the tracking link are sent"),
        "url": typed("string", "The customer's own record, with addresses and earlier orders"),
    });
    let line = json!({
        "sku": typed("string", "The stock keeping unit, as the warehouse knows the product"),
        "title": typed("string", "The product's name at the time of the order"),
        "quantity": {"type": "integer", "minimum": 1, "description": "How many were ordered"},
        "price": typed("number", "The price of one, with tax, in the currency of the order"),
    });
    [("Order", order), ("Customer", customer), ("Line", line)].map(|(name, properties)| {
        let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
        let schema = json!({"type": "object", "required": required, "properties": properties});
        (format!("{name}{copy}"), schema)
    })
}

fn status() -> Value {
    json!({"type": "string", "enum": ["open", "paid", "shipped", "cancelled"]})
}

fn reference(name: &str, copy: usize) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}{copy}")})
}

fn order(n: usize) -> Value {
    let (id, customer) = (100_000 + n, 5000 + n % 977);
    let line = |k| json!({"sku": format!("SKU-{id}-{k}"), "title": "Enamel mug, blue", "quantity": k, "price": 12.5});
    json!({
        "id": id,
        "status": "paid",
        "created_at": "2024-05-17T09:30:00Z",
        "currency": "EUR",
        "total": 37.5,
        "gift": n.is_multiple_of(7),
        "coupon": null,
        "note": "Please leave the parcel with a neighbour.",
        "tags": ["web", "priority"],
        "customer": {
            "id": customer,
            "name": format!("Customer {customer}"),
            "email": format!("c{customer}@shop.example"),
            "url": format!("https://shop.example/customers/{customer}"),
        },
        "lines": [line(1), line(2)],
    })
}
