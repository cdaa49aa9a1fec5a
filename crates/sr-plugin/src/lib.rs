//! Executables with a manifest, as adapters and as decision backends.
//!
//! This crate promises that
//!
//! - a [`Catalog`] reads manifests and runs nothing;
//! - an adapter is loaded only from an allowlist and a backend only by its exact name, and neither
//!   while two plugins share a name;
//! - a plugin gets only the environment that it is given, and every message has a size bound and a
//!   deadline;
//! - a plugin's endpoints are unclassified, whatever it claims.
//!
//! It knows no policy and no router. It is no sandbox: a plugin runs with the user's rights.
//!
//! ```
//! use sr_plugin::Catalog;
//!
//! let catalog = Catalog::read([concat!(env!("CARGO_MANIFEST_DIR"), "/examples")])?;
//! let adapters = catalog.adapters(["csv-table"])?;
//!
//! // Ready for `Router::add`, which starts the program.
//! let cities = adapters.source("cities", "csv-table")?.setting("file", "cities.csv");
//! assert!(adapters.source("other", "word-overlap").is_err());
//! # Ok::<(), sr_model::Error>(())
//! ```

mod backend;
mod catalog;
mod contract;
mod launch;
mod link;
mod manifest;
mod message;
mod session;
mod source;

pub use backend::{Backend, BackendDescription};
pub use catalog::{Adapters, Catalog};
pub use manifest::{Manifest, Role};
pub use source::PluginSource;

/// The kind of the contracts that plugins describe.
const KIND: &str = "plugin";

/// The codes of this crate's findings.
pub mod codes {
    use sr_model::FindingCode;

    /// An endpoint is malformed, or has the name of another one.
    pub const INVALID_ENDPOINT: FindingCode = FindingCode::new("invalid_endpoint");
    /// A parameter that only configuration may set was taken out of the contract.
    pub const RESERVED_PARAMETER: FindingCode = FindingCode::new("reserved_parameter");
}

fn invalid_config(message: impl Into<String>) -> sr_model::Error {
    sr_model::Error::new(sr_model::ErrorCode::InvalidConfig, message)
}
