//! An OpenID provider whose authorization code is the list of claims that it is to sign.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use super::{field, with};

pub(crate) struct Provider {
    pub(crate) mock: Mock,
    key: Arc<Ed25519KeyPair>,
}

impl Provider {
    pub(super) fn start() -> Self {
        let mock = Mock::start().unwrap();
        let key = Arc::new(Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap());
        let metadata = json!({
            "issuer": mock.url(""), "authorization_endpoint": mock.url("/authorize"),
            "token_endpoint": mock.url("/token"), "jwks_uri": mock.url("/keys"),
            "userinfo_endpoint": mock.url("/me"), "revocation_endpoint": mock.url("/revoke"),
        });
        mock.on("/.well-known/openid-configuration", Reply::json(metadata));
        let public = json!({"kty": "OKP", "crv": "Ed25519", "x": BASE64.encode(key.public_key())});
        mock.on("/keys", Reply::json(json!({"keys": [public]})));
        mock.on("/revoke", Reply::json(json!({})));
        let own = Arc::clone(&key);
        mock.on_request("/token", move |request| {
            let form = format!("?{}", request.text());
            let claims: Value = field(&form, "code").parse().unwrap();
            let proof = ring::digest::digest(
                &ring::digest::SHA256,
                field(&form, "code_verifier").as_bytes(),
            );
            if claims["challenge"] != BASE64.encode(proof) {
                return Reply::json(json!({"error": "invalid_grant"})).with_status(400);
            }
            let other = Ed25519KeyPair::from_seed_unchecked(&[8; 32]).unwrap();
            let id_token = sign(if claims["forged"] == true { &other } else { &own }, &claims);
            let access = format!("token-of-{}", claims["sub"].as_str().unwrap());
            Reply::json(json!({"access_token": access, "id_token": id_token}))
        });
        Self { mock, key }
    }

    pub(crate) fn url(&self, path: &str) -> String {
        self.mock.url(path)
    }

    /// The path to which a browser that was sent to `url` comes back.
    pub(crate) fn consent(&self, url: &str, claims: &Value) -> String {
        assert!(url.starts_with(&self.url("/authorize?")), "{url}");
        let asked = json!({
            "aud": field(url, "client_id"), "nonce": field(url, "nonce"), "challenge": field(url, "code_challenge"),
        });
        let answer = [
            ("state", field(url, "state")),
            ("code", self.claims(&with(asked, claims)).to_string()),
        ];
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(answer).finish();
        let redirect: sr_model::Url = field(url, "redirect_uri").parse().unwrap();
        format!("{}?{query}", redirect.path())
    }

    pub(crate) fn token(&self, claims: &Value) -> String {
        sign(&self.key, &self.claims(claims))
    }

    fn claims(&self, claims: &Value) -> Value {
        with(json!({"iss": self.url(""), "exp": 1_u64 << 33}), claims)
    }
}

fn sign(key: &Ed25519KeyPair, claims: &Value) -> String {
    let text =
        format!("{}.{}", BASE64.encode(r#"{"alg":"EdDSA"}"#), BASE64.encode(claims.to_string()));
    format!("{text}.{}", BASE64.encode(key.sign(text.as_bytes())))
}
