//! Bearer tokens that differ from caller to caller.

use std::borrow::Cow;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use sr_model::{Error, ErrorCode, Origin, Result};
use sr_policy::Principal;
use sr_transport::{
    Credentials, HeaderMap, Masker, Obtaining, StatusCode, Token, TokenRequest, TokenSource,
};

use crate::Context;

type TokensOf = dyn Fn(Option<&Principal>) -> Result<Arc<dyn TokenSource>> + Send + Sync;

impl Context {
    /// As [`Self::credentials`], with the caller's own tokens if the source has
    /// [personal](crate::PrincipalCredentials::personal) ones. A request without them fails.
    ///
    /// # Errors
    /// `policy_denied` or `login_required` if the source has no credentials for this caller.
    pub fn caller_credentials(
        &self,
        principal: Option<&Principal>,
    ) -> Result<Cow<'_, Credentials>> {
        self.keyring().for_caller(principal)
    }

    /// For [`Invoker::check_credentials`](sr_ports::Invoker::check_credentials), where calls go to `origin`.
    ///
    /// # Errors
    /// `login_required` if the caller's login is missing or has ended, or why it cannot be read.
    pub async fn check_credentials(
        &self,
        principal: Option<&Principal>,
        origin: &Origin,
    ) -> Result<()> {
        let credentials = self.caller_credentials(principal)?;
        let checked = self.client().check_token(&credentials, origin, self.timeout()).await;
        checked.map_err(|error| credentials.masker().error(error))
    }
}

/// Keeps the settings that hold it unwind-safe, which a bare closure would not.
pub(crate) struct Personal(AssertUnwindSafe<Arc<TokensOf>>);

impl Personal {
    pub(crate) fn new(tokens_of: Arc<TokensOf>) -> Self {
        Self(AssertUnwindSafe(tokens_of))
    }

    pub(crate) fn credentials(
        &self,
        shared: &Credentials,
        principal: Option<&Principal>,
    ) -> Result<Credentials> {
        Ok(shared.clone().with_tokens((self.0.0)(principal)?))
    }
}

impl Clone for Personal {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.0))
    }
}

impl fmt::Debug for Personal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Personal(..)")
    }
}

/// Holds the place of a caller's tokens, so that a request which lacks them is not sent.
pub(crate) struct NoCaller;

impl TokenSource for NoCaller {
    fn token<'a>(&'a self, _: TokenRequest<'a>) -> Obtaining<'a, Token> {
        let message = "this adapter cannot use a token that differs by caller";
        Box::pin(std::future::ready(Err(Error::new(ErrorCode::Unsupported, message))))
    }

    fn refused<'a>(
        &'a self,
        _: TokenRequest<'a>,
        _: &'a Token,
        _: StatusCode,
        _: &'a HeaderMap,
    ) -> Obtaining<'a, bool> {
        Box::pin(async { Ok(false) })
    }

    fn masker(&self) -> Masker {
        Masker::default()
    }
}
