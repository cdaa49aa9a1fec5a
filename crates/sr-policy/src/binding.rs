//! What an approval knows of the way that its call would take.

use sr_model::Fingerprint;

/// The digests of a binding that an approval covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingDigests {
    /// The identity of the destination and credentials.
    pub identity: Fingerprint,
    /// The digest of the values that steer calls and that the identity leaves out.
    pub settings: Option<Fingerprint>,
    /// The identity under which version 0.1 stored approvals, if that is another.
    pub earlier_identity: Option<Fingerprint>,
}

impl BindingDigests {
    /// Those of a binding that has only an identity.
    pub fn new(identity: Fingerprint) -> Self {
        Self { identity, settings: None, earlier_identity: None }
    }
}
