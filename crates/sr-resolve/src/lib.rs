//! Bounded parsing of JSON and YAML, bundling of references, and one schema dialect for all.
//!
//! This crate promises that no document can make it panic, overflow the stack or expand beyond its
//! [`Limits`](sr_model::Limits), and that it never names a document outside the first one's origin.
//! It does no I/O: a [`Bundler`] names the next document and is handed its bytes. It never judges
//! a value against a schema, and knows of OpenAPI and OpenRPC only where they keep references.
//!
//! ```
//! use serde_json::json;
//! use sr_model::Limits;
//! use sr_resolve::{Bundle, Dialect, Document, SchemaCompiler};
//!
//! let text = "
//! openapi: 3.0.3
//! components:
//!   schemas:
//!     Names: {type: array, items: {$ref: '#/components/schemas/Name'}}
//!     Name: {type: string, nullable: true}
//! ";
//! let bundle = Bundle::local(Document::parse("api.yaml", text.as_bytes(), &Limits::STRICT)?);
//! let names = bundle.root().get("components").and_then(|all| all.get("schemas")?.get("Names"));
//!
//! let mut compiler = SchemaCompiler::new(&bundle, Dialect::OpenApi30);
//! let compiled = compiler.compile(&names.ok_or("no such schema")?);
//! let (definitions, _findings) = compiler.finish();
//!
//! assert_eq!(compiled.schema["items"], json!({"$ref": "#/$defs/Name"}));
//! assert_eq!(definitions.get("Name").map(|name| &name["type"]), Some(&json!(["string", "null"])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bundle;
mod compile;
mod dialect;
mod keywords;
mod meter;
mod parse;
mod pointer;

pub use bundle::{Bundle, Bundler, Location, Node};
pub use compile::{CompiledSchema, RootCompiler, SchemaCompiler};
pub use dialect::Dialect;
pub use meter::Meter;
pub use parse::{Document, ParsedJson, parse_json, parse_json_file};

/// The codes of this crate's findings, beyond those of [`sr_model::FindingCode`].
pub mod codes {
    use sr_model::FindingCode;

    /// A schema has a slip with only one reading, and was read that way.
    pub const SCHEMA_REPAIRED: FindingCode = FindingCode::new("schema_repaired");
    /// Something was read as its publisher meant it, because the source is lenient.
    pub const LENIENT_READING: FindingCode = FindingCode::new("lenient_reading");
    /// A schema would cost far more to compile than its document is large.
    pub const SCHEMA_TOO_LARGE: FindingCode = FindingCode::new("schema_too_large");
    /// A constraint stands beside a `$ref` in a dialect that ignores it there.
    pub const REF_SIBLING_IGNORED: FindingCode = FindingCode::new("ref_sibling_ignored");
    /// A schema has a dynamic reference, or an `$id` or anchor that cannot be bundled.
    pub const REFERENCE_REFUSED: FindingCode = FindingCode::new("reference_refused");
}
