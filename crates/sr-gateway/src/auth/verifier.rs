//! The gateway's check of a token, for other tokens of the same kind.

use std::fmt;

use serde_json::Value;
use sr_model::{Error, ErrorCode, Result};

use super::JwtSettings;
use super::jwt::Verifier;

/// Checks JSON Web Tokens as the gateway does, such as the ID tokens of an OpenID provider.
pub struct TokenVerifier(Verifier);

impl TokenVerifier {
    /// Checks the settings. Keys are fetched when they are first needed.
    ///
    /// # Errors
    /// `invalid_config`, also in a build without the feature `jwt`.
    pub fn new(settings: &JwtSettings) -> Result<Self> {
        Verifier::new(settings).map(Self)
    }

    /// The claims of a token whose signature, issuer, audience and times are right.
    ///
    /// # Errors
    /// `login_required`, with a reason that quotes nothing of the token.
    pub async fn claims(&self, token: &str) -> Result<Value> {
        let claims = self.0.claims(token).await;
        claims.map_err(|rejection| Error::new(ErrorCode::LoginRequired, rejection.reason()))
    }
}

impl fmt::Debug for TokenVerifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TokenVerifier(..)")
    }
}
