//! GraphQL schemas as contracts, and calls whose selected fields become the query.
//!
//! This crate promises that values travel only as variables, that a hidden field is never asked
//! for, and that no field leads a caller back to a root type. A query is written from the contract
//! alone, so a contract from a lock file serves as well as a fresh one. Without the default feature
//! `client` it only compiles schemas, and does no I/O.
//!
//! ```
//! use sr_graphql::SchemaDocument;
//! use sr_model::{Effect, Limits};
//!
//! let text = b"type Query { double(number: Int!): Int! }";
//! let schema = SchemaDocument::parse("maths.graphql", text, &Limits::STRICT)?;
//! let tool = schema.compile("maths", &Limits::STRICT)?.tool;
//!
//! assert_eq!(tool.endpoint("double").map(|field| field.effect), Some(Effect::ReadOnly));
//! # Ok::<(), sr_model::Error>(())
//! ```

#[cfg(feature = "client")]
mod codec;
mod compile;
#[cfg(feature = "client")]
mod introspect;
mod keys;
#[cfg(feature = "client")]
mod protocol;
#[cfg(feature = "client")]
mod query;
mod read;
#[cfg(feature = "client")]
mod reply;

#[cfg(feature = "client")]
pub use protocol::{GraphQl, Source};
pub use read::SchemaDocument;

/// The `kind` of these sources and their tools.
pub const KIND: &str = "graphql";

/// The codes of this crate's findings.
pub mod codes {
    use sr_model::FindingCode;

    /// A saved operation does not fit the schema, or has no name.
    pub const INVALID_OPERATION: FindingCode = FindingCode::new("invalid_operation");
    /// A part of the schema breaks a rule of GraphQL, and is left out.
    pub const INVALID_SCHEMA: FindingCode = FindingCode::new("invalid_schema");
    /// A field leads back to a root type, so nothing can be selected through it.
    pub const LEADS_TO_ROOT: FindingCode = FindingCode::new("leads_to_root");
    /// Subscriptions are not run.
    pub const SUBSCRIPTION: FindingCode = FindingCode::new("subscription");
}
