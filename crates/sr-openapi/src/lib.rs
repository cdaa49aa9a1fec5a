//! OpenAPI 3.0, 3.1 and 3.2, and Swagger 2.0, as SchemaRouter contracts.
//!
//! [`compile()`], [`encode()`] and [`decode()`] are pure functions. They promise that a request holds
//! exactly the bytes that the specification defines, that what it does not define is reported and
//! refused, and that no argument leaves its place or poses as another. They never know an origin,
//! a credential or a policy. The default feature `client` adds a `Source` that a router can call.
//!
//! ```
//! use sr_openapi::{Bundle, Document, Effect, Limits, Options};
//!
//! let text = "
//! openapi: 3.1.0
//! paths:
//!   /orders/{id}:
//!     delete:
//!       operationId: cancelOrder
//!       parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
//! ";
//! let bundle = Bundle::local(Document::parse("shop.yaml", text.as_bytes(), &Limits::STRICT)?);
//! let compiled = sr_openapi::compile("shop", &bundle, &Options::default())?;
//!
//! let endpoint = compiled.tool.endpoint("cancelOrder").ok_or("no such endpoint")?;
//! assert_eq!(endpoint.effect, Effect::Destructive);
//! assert!(compiled.findings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod codes;
mod compile;
mod decode;
mod encode;
mod layout;
mod media;
mod options;
#[cfg(feature = "client")]
mod protocol;
mod template;

pub use compile::{compile, recognises};
pub use decode::decode;
pub use encode::encode;
pub use options::Options;
#[cfg(feature = "client")]
pub use protocol::{OpenApi, Source};
pub use sr_model::{
    Compiled, Effect, Endpoint, Error, ErrorCode, Finding, FindingCode, Limits, Result, ToolSpec,
    Url,
};
pub use sr_resolve::{Bundle, Bundler, Document, Location};

/// The `kind` of the tools that this crate compiles.
const KIND: &str = "openapi";

/// The effect of an HTTP method, given in upper case.
fn effect_of(method: &str) -> Effect {
    match method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => Effect::ReadOnly,
        "DELETE" => Effect::Destructive,
        _ => Effect::Mutating,
    }
}
