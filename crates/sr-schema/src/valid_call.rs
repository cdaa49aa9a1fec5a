//! The proof that a call fits its contract.

use std::fmt;

use serde_json::{Map, Value};
use sr_model::Endpoint;

/// A call whose arguments, pins included, satisfy its endpoint's input schema.
///
/// Only [`Validators::validate_call`](crate::Validators::validate_call) makes one, and it can be
/// neither changed nor copied:
///
/// ```compile_fail
/// fn copy(call: &sr_schema::ValidCall) -> sr_schema::ValidCall {
///     Clone::clone(call)
/// }
/// ```
#[must_use]
pub struct ValidCall {
    pub(crate) endpoint: Endpoint,
    pub(crate) arguments: Map<String, Value>,
    pub(crate) pinned: Vec<String>,
    pub(crate) fields: Vec<String>,
}

impl ValidCall {
    /// The contract that the arguments satisfy.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Everything to send, by logical name: the caller's arguments in their order, then the pins.
    pub fn arguments(&self) -> &Map<String, Value> {
        &self.arguments
    }

    /// The logical names of the arguments that pins supplied.
    pub fn pinned(&self) -> &[String] {
        &self.pinned
    }

    /// The field ids that the caller asked for; none means everything.
    ///
    /// [`Selection::new`](crate::Selection::new) checks them, once policy has allowed the call.
    pub fn fields(&self) -> &[String] {
        &self.fields
    }
}

/// Leaves out the arguments, which may be confidential.
impl fmt::Debug for ValidCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ValidCall({})", self.endpoint.route())
    }
}
