//! The vocabulary that every other SchemaRouter crate shares.
//!
//! A source compiles to a [`ToolSpec`]: an immutable set of [`EndpointSpec`]s over one shared
//! table of [`Definitions`], identified by a [`Fingerprint`]. This crate holds those contracts,
//! the findings and errors that describe them, and the one keyword-aware schema [`walk`]er.
//! It does no I/O and never holds a credential.
//!
//! ```
//! use serde_json::json;
//! use sr_model::{Effect, EndpointSpec, Location, ParameterSpec, ToolDraft, ToolSpec};
//!
//! let mut endpoint = EndpointSpec::new("getOrder", Effect::ReadOnly);
//! endpoint.parameters.push(ParameterSpec::new("id", Location::Argument, json!({"type": "integer"})));
//! let mut draft = ToolDraft::new("shop", "custom");
//! draft.endpoints.push(endpoint);
//!
//! let tool = ToolSpec::new(draft)?;
//! assert_eq!(tool.endpoint("getOrder").map(|e| e.route().to_owned()), Some("shop.getOrder".into()));
//! # Ok::<(), sr_model::Error>(())
//! ```

mod auth;
mod call;
mod code;
mod definitions;
mod endpoint;
mod error;
mod field;
mod finding;
mod fingerprint;
mod limits;
mod merkle;
pub mod names;
mod parameter;
mod schema;
mod slip;
pub mod text;
mod tool;
mod url;
pub mod walk;
pub mod wire;

pub use auth::{AuthRequirement, AuthScheme, DeclaredLogin};
pub use call::{Call, RawOutput, RequestPreview};
pub use code::{ErrorCode, Outcome};
pub use definitions::Definitions;
pub use endpoint::{BodySpec, Effect, EndpointSpec, HttpRoute, OtherBody, OutputSpec};
pub use error::{Error, Result, Upstream};
pub use field::{FieldAmendment, FieldSpec, Normalization};
pub use finding::{Blocker, Compiled, Finding, FindingCode};
pub use fingerprint::Fingerprint;
pub use limits::{LimitSettings, Limits, Profile};
pub use parameter::{Location, ParameterSpec, Style};
pub use schema::Schema;
pub use slip::{Slip, Slips};
pub use tool::{Endpoint, ToolDraft, ToolSpec};
pub use url::{Origin, Url};
