//! JSON Web Tokens of one issuer, for one audience.

use jsonwebtoken::{AlgorithmFamily, Validation};
use serde_json::Value;
use sr_model::Result;
use sr_runtime::Principal;

use super::jwks::KeySet;
use crate::JwtSettings;

const CLOCK_SKEW_SECONDS: u64 = 30;

pub(super) struct Verifier {
    settings: JwtSettings,
    keys: KeySet,
}

impl Verifier {
    pub(super) fn new(settings: &JwtSettings) -> Result<Self> {
        super::signatures::install();
        Ok(Self { keys: KeySet::new(settings)?, settings: settings.clone() })
    }

    pub(super) fn keep_keys_of(&self, earlier: &Self) {
        self.keys.keep_keys_of(&earlier.keys);
    }

    pub(super) async fn principal(&self, token: &str) -> Option<Principal> {
        let header = jsonwebtoken::decode_header(token).ok()?;
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.settings.issuer]);
        rules.set_audience(&[&self.settings.audience]);
        rules.set_required_spec_claims(&["aud", "exp", "iss", "sub"]);
        (rules.validate_nbf, rules.leeway) = (true, CLOCK_SKEW_SECONDS);

        let keys = self.keys.matching(header.kid.as_deref()).await;
        // A key set is public, so a shared secret in it would let anybody sign.
        let mut keys = keys.iter().filter(|key| key.family() != AlgorithmFamily::Hmac);
        let verified =
            keys.find_map(|key| jsonwebtoken::decode::<Value>(token, key, &rules).ok())?;
        self.of_claims(&verified.claims)
    }

    fn of_claims(&self, claims: &Value) -> Option<Principal> {
        let subject = claims.get("sub")?.as_str().filter(|subject| !subject.is_empty())?;
        let roles = match claim(claims, self.settings.roles_claim.as_deref().unwrap_or("roles")) {
            Some(Value::Array(roles)) => roles.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(scopes)) => scopes.split_whitespace().collect(),
            _ => Vec::new(),
        };
        let principal = roles.into_iter().fold(Principal::new(subject), Principal::with_role);
        let named = self.settings.attribute_claims.iter();
        let attributes =
            named.filter_map(|(attribute, name)| Some((attribute, claim(claims, name)?)));
        Some(
            attributes.fold(principal, |so_far, (name, value)| {
                so_far.with_attribute(name, value.clone())
            }),
        )
    }
}

/// A claim by its name, or by a JSON Pointer if it is nested.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    if name.starts_with('/') { claims.pointer(name) } else { claims.get(name) }
}
