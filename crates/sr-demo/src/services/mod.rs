//! The built-in services. Each is a [`Mock`](crate::Mock) with a ready-made script.

mod json_rpc;
mod notes;
mod shop;
mod warehouse;

pub use notes::notes;
pub use shop::{SHOP_OPENAPI, shop};
pub use warehouse::{WAREHOUSE_OPENRPC, warehouse};
