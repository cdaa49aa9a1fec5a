//! OpenRPC documents as contracts, and JSON-RPC 2.0 calls over HTTP.
//!
//! Every method is [`Unclassified`](sr_model::Effect::Unclassified), whatever its document says,
//! and a reply counts only if its envelope answers the very request that was sent. This crate never
//! knows the router, policy or any other protocol. Without the default feature `client` it only
//! compiles documents, and does no I/O.
//!
//! ```
//! use sr_model::{Effect, Limits};
//! use sr_resolve::{Bundle, Document};
//!
//! let text = "
//! openrpc: 1.3.2
//! methods:
//!   - name: double
//!     params: [{name: number, required: true, schema: {type: integer}}]
//!     result: {name: doubled, schema: {type: integer}}
//! ";
//! let bundle = Bundle::local(Document::parse("maths.yaml", text.as_bytes(), &Limits::STRICT)?);
//! let tool = sr_openrpc::compile("maths", &bundle, &Limits::STRICT)?.tool;
//!
//! assert_eq!(tool.endpoint("double").map(|method| method.effect), Some(Effect::Unclassified));
//! # Ok::<(), sr_model::Error>(())
//! ```

#[cfg(feature = "client")]
mod codec;
mod document;
#[cfg(feature = "client")]
mod envelope;
mod method;
#[cfg(feature = "client")]
mod protocol;

pub use document::compile;
#[cfg(feature = "client")]
pub use protocol::{OpenRpc, Source};

/// The `kind` of these sources and their tools.
pub const KIND: &str = "openrpc";

/// The codes of this crate's findings, beyond those of [`sr_model::FindingCode`].
pub mod codes {
    use sr_model::FindingCode;

    /// A method has no result. It is a notification, and is never sent.
    pub const NOTIFICATION: FindingCode = FindingCode::new("notification");
    /// A method is malformed or declared twice.
    pub const INVALID_METHOD: FindingCode = FindingCode::new("invalid_method");
}
