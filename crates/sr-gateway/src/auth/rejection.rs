//! Why a request's credential was not accepted.

use std::borrow::Cow;

/// The reason goes to the log and to the caller, so it never quotes a credential or a claim.
#[derive(Debug)]
pub(crate) enum Rejection {
    /// The request has no credential.
    Missing,
    /// It has one that is not valid, or several.
    Invalid(Cow<'static, str>),
}

impl Rejection {
    pub(super) const fn invalid(reason: &'static str) -> Self {
        Self::Invalid(Cow::Borrowed(reason))
    }

    pub(crate) fn reason(&self) -> &str {
        match self {
            Self::Missing => "one valid API key or token is needed",
            Self::Invalid(reason) => reason,
        }
    }
}
