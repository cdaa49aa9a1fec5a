//! The links that lead a person to connect their account.

use std::fmt;

use serde_json::json;
use sr_gateway::GatewaySettings;
use sr_model::Result;
use sr_runtime::Principal;

use super::is_same_secret;
use crate::{ConsoleSettings, ROOT, invalid_config, require_private};

const LEAST_SECRET_CHARS: usize = 32;

/// Makes the links that [`Login::attach_personal`](sr_login::Login::attach_personal) gives to callers.
///
/// A link is no credential. It works only in a session of the person that it was made for.
#[derive(Clone)]
pub struct ConnectLinks {
    origin: String,
    key: [u8; blake3::KEY_LEN],
}

impl ConnectLinks {
    /// The links of the console with these settings.
    ///
    /// # Errors
    /// `invalid_config` without a fit `gateway.public_url` and `secret`.
    pub fn new(settings: &ConsoleSettings, gateway: &GatewaySettings) -> Result<Self> {
        let url = gateway.public_url.as_ref().ok_or_else(|| {
            invalid_config("the console needs `gateway.public_url`, to know where browsers find it")
                .with_help("set it to the URL by which hosts know /mcp")
        })?;
        require_private("gateway.public_url", url)?;
        if settings.secret.expose().trim().chars().count() < LEAST_SECRET_CHARS {
            let message =
                format!("`console.secret` has fewer than {LEAST_SECRET_CHARS} characters");
            return Err(invalid_config(message).with_help("`openssl rand -hex 32` makes one"));
        }
        Ok(Self::with_secret(url.origin().to_string(), settings.secret.expose()))
    }

    pub(crate) fn with_secret(origin: String, secret: &str) -> Self {
        Self { origin, key: blake3::derive_key("SchemaRouter console links 1", secret.as_bytes()) }
    }

    /// Where `principal` connects their account for `source`.
    pub fn url(&self, source: &str, principal: &Principal) -> String {
        format!("{}{ROOT}/connect/{source}?for={}", self.origin, self.mark(source, principal))
    }

    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    /// Nobody else can make it, so guessing at links reveals no source.
    pub(crate) fn mark(&self, source: &str, principal: &Principal) -> String {
        let bound = json!([source, principal.subject()]).to_string();
        format!("{:.24}", blake3::keyed_hash(&self.key, bound.as_bytes()).to_hex().as_str())
    }

    pub(crate) fn is_for(&self, mark: &str, source: &str, principal: &Principal) -> bool {
        is_same_secret(mark, &self.mark(source, principal))
    }
}

impl fmt::Debug for ConnectLinks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectLinks").field("origin", &self.origin).finish_non_exhaustive()
    }
}
