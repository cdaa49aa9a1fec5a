//! The ways in which a contract changes: by trusted amendment, and by its source drifting.
//!
//! An [`Amendment`] adds what the source left out and can only make an effect stricter; [`filter`]
//! and [`classify_read_only`] pick endpoints by name. Each returns a new contract or lists all that
//! is wrong. A [`Diff`] grades every difference between two contracts, and calls `breaking` what it
//! does not understand. This crate does no I/O and never decides whether a change is applied.
//!
//! ```
//! use sr_change::{Amendment, Diff, Severity};
//! use sr_model::{Effect, EndpointSpec, ToolDraft, ToolSpec};
//!
//! let mut draft = ToolDraft::new("chain", "openrpc");
//! draft.endpoints.push(EndpointSpec::new("eth_getBalance", Effect::Unclassified));
//! let imported = ToolSpec::new(draft)?;
//!
//! let amended = Amendment::new().effect("eth_get*", Effect::ReadOnly).apply(&imported)?;
//! assert_eq!(Diff::between(&imported, &amended).severity(), Some(Severity::Security));
//! # Ok::<(), sr_model::Error>(())
//! ```

mod amendment;
mod diff;
mod names;
mod scope;

pub use amendment::Amendment;
pub use diff::{Change, Diff, Severity};
pub use scope::{classify_read_only, filter};
