//! Small HTTP services on loopback, for `schemarouter demo`, examples and tests.
//!
//! [`Mock`] answers from a script, can misbehave on purpose and records what it was sent.
//! [`shop`] (OpenAPI), [`warehouse`] (OpenRPC) and [`notes`] (MCP) are mocks with a ready-made
//! script. This crate never knows the router, so it is an independent witness of what is sent.
//!
//! ```
//! use std::io::{Read, Write};
//!
//! use sr_demo::{Mock, Reply};
//!
//! let mock = Mock::start()?;
//! mock.on("GET /greeting", Reply::text("hello"));
//!
//! let mut client = std::net::TcpStream::connect(mock.address())?;
//! client.write_all(b"GET /greeting?to=a%20b HTTP/1.0\r\n\r\n")?;
//! let mut answer = String::new();
//! client.read_to_string(&mut answer)?;
//!
//! assert!(answer.ends_with("hello"));
//! assert_eq!(mock.requests()[0].target, "/greeting?to=a%20b");
//! # Ok::<(), std::io::Error>(())
//! ```

mod mock;
mod reply;
mod request;
mod server;
mod services;

pub use mock::Mock;
pub use reply::Reply;
pub use request::Request;
pub use services::{SHOP_OPENAPI, WAREHOUSE_OPENRPC, notes, shop, warehouse};
