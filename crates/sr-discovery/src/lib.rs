//! Google Discovery documents as SchemaRouter contracts.
//!
//! [`compile()`] rewrites a document as OpenAPI and has `sr-openapi` compile that, so calls are
//! encoded by the same code and under the same guards. It promises that a method is one route,
//! whether it is called with JSON, an upload or a download, and that no argument is a credential.
//! The default feature `client` adds a `Source` that a router can call.
//!
//! ```
//! use sr_discovery::{Document, Effect, Limits, Options};
//!
//! let text = r#"{
//!   "discoveryVersion": "v1",
//!   "rootUrl": "https://notes.example/",
//!   "resources": {"notes": {"methods": {"delete": {
//!     "httpMethod": "DELETE",
//!     "path": "v1/{+name}",
//!     "parameters": {"name": {"type": "string", "location": "path", "pattern": "^notes/[^/]+$"}}
//!   }}}}
//! }"#;
//! let document = Document::parse("keep.json", text, &Limits::STRICT)?;
//! let compiled = sr_discovery::compile("keep", &document, &Options::default())?;
//!
//! let endpoint = compiled.tool.endpoint("notes.delete").ok_or("no such endpoint")?;
//! assert_eq!(endpoint.effect, Effect::Destructive);
//! assert!(compiled.findings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod compile;
mod method;
#[cfg(feature = "client")]
mod multipart;
mod operation;
mod parameters;
#[cfg(feature = "client")]
mod protocol;
mod schema;
mod scopes;
mod template;
mod upload;

pub use api::recognises;
pub use compile::{Options, compile};
#[cfg(feature = "client")]
pub use protocol::{Discovery, Source};
pub use sr_model::{Compiled, Effect, Error, ErrorCode, Limits, Result};
pub use sr_resolve::Document;

/// The `kind` of the tools that this crate compiles.
const KIND: &str = "discovery";
/// The annotation that holds a method's `apiVersion`, which its requests repeat in a header.
const API_VERSION: &str = "api_version";
