//! On whose behalf a request is made.

use sr_http::Context;
use sr_model::Result;
use sr_policy::Principal;
use sr_transport::Credentials;

#[derive(Clone)]
pub(super) enum Caller {
    Discovery,
    Call(Option<Principal>),
}

impl Caller {
    pub(super) fn credentials<'a>(&self, cx: &'a Context) -> Result<&'a Credentials> {
        match self {
            Self::Discovery => Ok(cx.discovery_credentials()),
            Self::Call(principal) => cx.credentials(principal.as_ref()),
        }
    }
}
