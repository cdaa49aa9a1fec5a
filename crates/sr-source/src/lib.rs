//! What every adapter shares: a source's settings and credentials, and loading its documents.
//! It knows no one protocol: a [`Protocol`] compiles and binds.
//!
//! The `http` feature adds calls over HTTP: `Codec` and `Context::bind_http`.
//!
//! | module | promise |
//! | --- | --- |
//! | `settings` | Only local settings, or the document's own origin, approve a base URL. No identity holds a secret. |
//! | `credentials` | A caller gets only the credentials that are meant for it. No secret reaches a contract, a result or an error. |
//! | `load` | Documents are read within their limits, from one origin or folder tree, with schema headers and no other credential. |
//! | `invoke` | A call goes only below an approved base URL, and no argument sets a credential or a pin. |
//!
//! ```
//! use sr_source::{Detect, Source, SourceSettings};
//! use sr_ports::Adapter;
//!
//! let source = |url: &str, token: &str| -> Result<_, serde_json::Error> {
//!     let keys = serde_json::json!({"url": url, "auth": {"bearer": token}});
//!     let settings: SourceSettings = serde_json::from_value(keys)?;
//!     Ok(Source::new(settings, Detect::new(Vec::new())))
//! };
//!
//! // Rotating a credential leaves a source's identity alone; moving the source does not.
//! let shop = source("https://shop.example/openapi.json", "old")?.identity();
//! assert_eq!(shop, source("https://shop.example/openapi.json", "new")?.identity());
//! assert_ne!(shop, source("https://shop.example/v2.json", "old")?.identity());
//! # Ok::<(), serde_json::Error>(())
//! ```

mod context;
mod credentials;
#[cfg(feature = "http")]
mod invoke;
mod load;
mod protocol;
mod settings;
mod source;

pub use context::Context;
pub use credentials::PrincipalCredentials;
#[cfg(feature = "http")]
pub use invoke::Codec;
pub use load::progress::Progress;
pub use protocol::Protocol;
pub use protocol::detect::Detect;
pub use protocol::registry::Protocols;
pub use settings::{NestedParams, SourceSettings};
pub use source::Source;

/// The codes of this crate's findings.
pub mod codes {
    use sr_model::FindingCode;

    /// The document asks for a credential, and the source has none.
    pub const CREDENTIALS_MISSING: FindingCode = FindingCode::new("credentials_missing");
    /// An action of an overlay found nothing to act on.
    pub const OVERLAY_UNMATCHED: FindingCode = FindingCode::new("overlay_unmatched");
    /// Credentials travel unencrypted beyond this machine.
    pub const PLAIN_HTTP: FindingCode = FindingCode::new("plain_http");
    /// A parameter that only configuration may set was taken out of the contract.
    pub const RESERVED_PARAMETER: FindingCode = FindingCode::new("reserved_parameter");
    /// Calls need a `base_url`.
    pub const UNAPPROVED_SERVER: FindingCode = FindingCode::new("unapproved_server");
}
