//! JSON Web Tokens of one issuer, for one audience.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Validation};
use serde_json::Value;
use sr_model::Result;
use sr_runtime::Principal;

use super::Rejection;
use super::jwks::KeySet;
use crate::{JwtSettings, invalid_config};

const CLOCK_SKEW_SECONDS: u64 = 30;
const ACCEPTED: &str = "RS256 to RS512, PS256 to PS512, ES256, ES384 and EdDSA";

pub(super) struct Verifier {
    settings: JwtSettings,
    keys: KeySet,
}

impl Verifier {
    pub(super) fn new(settings: &JwtSettings) -> Result<Self> {
        let is_fit = |c: char| c == ' ' || (c.is_ascii_graphic() && !"\"\\".contains(c));
        if settings.scope.as_ref().is_some_and(|scope| !scope.chars().all(is_fit)) {
            return Err(invalid_config("`scope` holds a character that no scope has"));
        }
        super::signatures::install();
        Ok(Self { keys: KeySet::new(settings)?, settings: settings.clone() })
    }

    pub(super) fn keep_keys_of(&self, earlier: &Self) {
        self.keys.keep_keys_of(&earlier.keys);
    }

    pub(super) fn reaches_issuer(&self) -> Option<bool> {
        self.keys.is_fetched().then(|| !self.keys.is_unreachable())
    }

    pub(super) async fn refresh_keys(&self) {
        self.keys.refresh_if_due().await;
    }

    pub(super) fn has_keys(&self) -> bool {
        self.keys.is_usable()
    }

    pub(super) async fn principal(&self, token: &str) -> Result<Principal, Rejection> {
        let principal = self.settings.principal(&self.claims(token).await?);
        Ok(principal.ok_or(Rejection::invalid("the token has no subject"))?.with_token(token))
    }

    pub(super) async fn claims(&self, token: &str) -> Result<Value, Rejection> {
        let header = jsonwebtoken::decode_header(token).ok();
        // A key set is public, so a shared secret in it would let anybody sign.
        let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac);
        let header = header.ok_or_else(|| unsupported(token))?;
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.settings.issuer]);
        rules.set_audience(&[&self.settings.audience]);
        rules.set_required_spec_claims(&["aud", "exp", "iss", "sub"]);
        (rules.validate_nbf, rules.leeway) = (true, CLOCK_SKEW_SECONDS);

        let keys = self.keys.matching(header.kid.as_deref()).await;
        let mut rejection = Rejection::invalid(match keys.is_empty() {
            true if self.keys.is_unreachable() => {
                "the issuer is unreachable, so its keys are unknown"
            }
            true => "the token's key is not one of the issuer's",
            false => "the token's signature is wrong",
        });
        for key in keys.iter().filter(|key| key.family() != AlgorithmFamily::Hmac) {
            match jsonwebtoken::decode::<Value>(token, key, &rules) {
                Ok(verified) => return Ok(verified.claims),
                Err(error) => rejection = of_claim(error.kind()).unwrap_or(rejection),
            }
        }
        Err(rejection)
    }
}

/// What is wrong with the claims of a token whose signature is right.
fn of_claim(error: &ErrorKind) -> Option<Rejection> {
    Some(match error {
        ErrorKind::ExpiredSignature => Rejection::invalid("the token has expired"),
        ErrorKind::ImmatureSignature => Rejection::invalid("the token is not valid yet"),
        ErrorKind::InvalidAudience => Rejection::invalid("the token is for another audience"),
        ErrorKind::InvalidIssuer => Rejection::invalid("the token is from another issuer"),
        ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name) => {
            Rejection::Invalid(format!("the token has no valid `{name}`").into())
        }
        _ => return None,
    })
}

/// Names the algorithm of a token that cannot be checked, so that its issuer can be set to another.
fn unsupported(token: &str) -> Rejection {
    let named = || {
        let header = BASE64_URL_SAFE_NO_PAD.decode(token.split_once('.')?.0).ok()?;
        let header: Value = serde_json::from_slice(&header).ok()?;
        let is_name = |it: &&str| it.len() <= 16 && it.bytes().all(|it| it.is_ascii_alphanumeric());
        let name = header.get("alg")?.as_str().filter(is_name)?;
        Some(format!("the token's algorithm {name} is not accepted; {ACCEPTED} are"))
    };
    let other = Rejection::invalid("the credential is neither a known API key nor a token");
    named().map_or(other, |reason| Rejection::Invalid(reason.into()))
}
