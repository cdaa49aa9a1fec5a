//! MCP servers as SchemaRouter sources: over stdio, over Streamable HTTP, or as a saved
//! `tools/list` result.
//!
//! This crate promises that
//!
//! - every tool is unclassified, whatever its server claims;
//! - discovery and every message are bounded;
//! - a call that may have changed something is never sent again;
//! - credentials and environment values are masked in whatever a server says.
//!
//! It knows no policy and no router. Without the default feature `client` it does no I/O at all.
//!
//! ```
//! use sr_model::{Effect, Limits};
//! use sr_resolve::Document;
//!
//! let saved = br#"{"tools": [{
//!     "name": "search",
//!     "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}},
//!     "annotations": {"readOnlyHint": true}
//! }]}"#;
//! let compiled = sr_mcp::compile("notes", &Document::parse("tools.json", saved, &Limits::LARGE)?)?;
//!
//! let search = compiled.tool.endpoint("search").ok_or("no such tool")?;
//! assert_eq!((search.route(), search.effect), ("notes.search", Effect::Unclassified));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
#[cfg(feature = "client")]
mod client;
mod compile;

#[cfg(feature = "client")]
pub use client::{Client, ClientFactory, Mcp};
pub use compile::{compile, recognises};

/// An MCP server, or its saved tool list, as the router takes it.
#[cfg(feature = "client")]
pub type Source = sr_source::Source<Mcp>;

const KIND: &str = "mcp";

/// The codes of this crate's findings.
pub mod codes {
    use sr_model::FindingCode;

    /// A tool has the name of an earlier one.
    pub const DUPLICATE_TOOL: FindingCode = FindingCode::new("duplicate_tool");
    /// A tool lacks a name or an input schema.
    pub const INVALID_TOOL: FindingCode = FindingCode::new("invalid_tool");
    /// An input schema describes no object, so the input is one free-form argument.
    pub const UNTYPED_INPUT: FindingCode = FindingCode::new("untyped_input");
}
