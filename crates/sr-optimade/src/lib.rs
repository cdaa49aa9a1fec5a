//! OPTIMADE materials databases as read-only contracts.
//!
//! Each entry type gives `search_TYPE` and `get_TYPE`. Entries come back flat, so that a field has
//! the same name in a filter, a selection and a result, and only selected fields are asked for.
//! This crate never follows a link that a database gives, and never knows the router or policy.
//!
//! ```
//! use sr_optimade::Source;
//! use sr_runtime::{Call, Router};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let database = sr_demo::Mock::serving(|request| sr_demo::Reply::json(match request.path() {
//! #     "/v1/info" => serde_json::json!({"data": {"attributes":
//! #         {"api_version": "1.1.0", "entry_types_by_format": {"json": ["structures"]}}}}),
//! #     "/v1/info/structures" => serde_json::json!({"data": {"properties": {"nsites": {"type": "integer"}}}}),
//! #     _ => serde_json::json!({"data": [{"id": "salt", "attributes": {"nsites": 8}}]}),
//! # }))?;
//! let router = Router::builder().build()?;
//! router.add(Source::url("crystals", database.url("/"))).await?;
//!
//! let search = Call::new("crystals.search_structures").arg("filter", "nsites>4").fields(["nsites"]);
//! assert_eq!(router.call(search).await?.data, serde_json::json!([{"nsites": 8}]));
//! # Ok(())
//! # }
//! ```

mod codec;
mod contract;
mod info;
mod property;
mod protocol;

pub use protocol::{Optimade, Source};

/// The `kind` of these sources and their tools.
pub const KIND: &str = "optimade";

/// The codes of this crate's findings.
pub mod codes {
    use sr_model::FindingCode;

    /// A database lists an entry type that it does not describe, or whose name is not an identifier.
    pub const ENTRY_TYPE_SKIPPED: FindingCode = FindingCode::new("entry_type_skipped");
}
