//! JSON Web Tokens.

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::support::*;

const ISSUER: &str = "https://login.example";
const AUDIENCE: &str = "https://gateway.example/mcp";

struct Signer {
    id: &'static str,
    algorithm: Algorithm,
    key: EncodingKey,
}

impl Signer {
    fn new(id: &'static str) -> Self {
        let pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let key = EncodingKey::from_ec_der(pair.serialized_der());
        Self { id, algorithm: Algorithm::ES256, key }
    }

    fn published(&self) -> Value {
        let key = Jwk::from_encoding_key(&self.key, self.algorithm).unwrap();
        with(json!(key), &json!({"kid": self.id}))
    }

    /// A valid token for `ann` with these changes; null takes a claim away.
    fn sign(&self, changes: Value) -> String {
        let expiry = get_current_timestamp() + 3600;
        let mut claims =
            with(json!({"iss": ISSUER, "aud": AUDIENCE, "sub": "ann", "exp": expiry}), &changes);
        claims.as_object_mut().unwrap().retain(|_, claim| !claim.is_null());
        let mut header = Header::new(self.algorithm);
        header.kid = Some(self.id.to_owned());
        jsonwebtoken::encode(&header, &claims, &self.key).unwrap()
    }
}

fn issuer(keys: Value) -> Mock {
    let issuer = Mock::start().unwrap();
    issuer.on("/keys", Reply::json(json!({"keys": keys})));
    issuer
}

fn trusting(keys: Value) -> Value {
    json!({"auth": {"jwt": with(json!({"issuer": ISSUER, "audience": AUDIENCE}), &keys)}})
}

async fn start(issuer: &Mock) -> Rig {
    Rig::start(json!({"gateway": trusting(json!({"jwks_url": issuer.url("/keys")}))})).await
}

async fn status(rig: &Rig, token: &str) -> u16 {
    rig.host().bearer(token).start_call("read", get_order()).await.status
}

#[tokio::test]
async fn a_token_must_be_current_complete_and_from_the_issuer_for_this_audience() {
    let (signer, now) = (Signer::new("one"), get_current_timestamp());
    let issuer = issuer(json!([{"kty": "unheard-of"}, signer.published()]));
    let rig = start(&issuer).await;
    for changes in [
        json!({"iss": "https://other.example"}),
        json!({"aud": "https://other.example/mcp"}),
        json!({"aud": []}),
        json!({"exp": now - 120}),
        json!({"nbf": now + 600}),
        json!({"sub": ""}),
        json!({"iss": null}),
        json!({"aud": null}),
        json!({"exp": null}),
        json!({"sub": null}),
    ] {
        assert_eq!(status(&rig, &signer.sign(changes.clone())).await, 401, "{changes}");
    }
    assert!(rig.sent().is_empty());
    assert_eq!(status(&rig, &signer.sign(json!({"aud": ["other", AUDIENCE]}))).await, 200);
    assert_eq!(rig.sent()[0].header("authorization"), None);
}

#[tokio::test]
async fn a_forged_token_is_refused() {
    let signer = Signer::new("one");
    let shared = |id, secret: &[u8]| Signer {
        id,
        algorithm: Algorithm::HS256,
        key: EncodingKey::from_secret(secret).unwrap(),
    };
    let published_secret = shared("shared", &[7; 32]);
    let issuer = issuer(json!([signer.published(), published_secret.published()]));
    let rig = start(&issuer).await;

    let (genuine, other) = (signer.sign(json!({})), signer.sign(json!({"sub": "root"})));
    let [genuine, other] = [&genuine, &other].map(|token| token.split('.').collect::<Vec<_>>());
    let algorithm_none = "eyJhbGciOiJub25lIn0";
    for forged in [
        Signer::new("one").sign(json!({})),
        shared("one", signer.published().to_string().as_bytes()).sign(json!({})),
        published_secret.sign(json!({})),
        [genuine[0], other[1], genuine[2]].join("."),
        [genuine[0], genuine[1], ""].join("."),
        [algorithm_none, genuine[1], ""].join("."),
    ] {
        assert_eq!(status(&rig, &forged).await, 401, "{forged}");
    }
    assert!(rig.sent().is_empty());
    assert_eq!(status(&rig, &genuine.join(".")).await, 200);
}

#[tokio::test]
async fn invented_key_ids_do_not_flood_the_issuer_and_a_rotated_key_is_picked_up() {
    let (old, new) = (Signer::new("old"), Signer::new("new"));
    let issuer = issuer(json!([old.published()]));
    let (rig, token) = (start(&issuer).await, new.sign(json!({})));
    for _ in 0..20 {
        assert_eq!(status(&rig, &token).await, 401);
    }
    assert!(issuer.requests().len() < 5);
    issuer.on("/keys", Reply::json(json!({"keys": [new.published()]})));
    until(async || status(&rig, &token).await == 200).await;
    assert_eq!(status(&rig, &old.sign(json!({}))).await, 401);
}

#[tokio::test]
async fn an_issuer_that_fails_lets_nobody_in() {
    let issuer = Mock::serving(|_| Reply::status(500)).unwrap();
    let rig = start(&issuer).await;
    assert_eq!(status(&rig, &Signer::new("one").sign(json!({}))).await, 401);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn only_the_configured_claims_become_roles_and_attributes() {
    let (signer, file) = (Signer::new("one"), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, json!({"keys": [signer.published()]}).to_string()).unwrap();
    let claims = json!({"jwks_file": file.path(), "roles_claim": "scope", "attribute_claims": {"order": "/shop/order"}});
    let rig = Rig::start(json!({
        "gateway": trusting(claims),
        "access": [{"allow": "*", "roles": ["orders"]}],
        "options": {"pin": {"id": {"principal": "order"}}},
    }))
    .await;
    let read = async |claims| {
        rig.host()
            .bearer(&signer.sign(claims))
            .call("read", json!({"route": "shop.getOrder"}))
            .await
    };
    rig.assert_refused(
        &read(json!({"roles": ["orders"], "shop": {"order": 4}})).await,
        "unknown_route",
    );
    rig.assert_refused(&read(json!({"scope": "orders", "order": 4})).await, "policy_denied");
    read(json!({"scope": "openid orders", "shop": {"order": 4}})).await;
    assert_eq!(rig.sent()[0].target, "/v1/orders/4");
}

#[tokio::test]
async fn a_refusal_leads_to_the_issuer() {
    let issuer = issuer(json!([]));
    let gateway = trusting(json!({"jwks_url": issuer.url("/keys")}));
    let rig = Rig::start(json!({"gateway": with(gateway, &json!({"public_url": AUDIENCE}))})).await;
    let path = "/.well-known/oauth-protected-resource/mcp";
    let refused = rig.host().start_call("read", get_order()).await;
    let challenge = format!(r#"Bearer resource_metadata="https://gateway.example{path}""#);
    assert_eq!(refused.header("www-authenticate"), Some(&*challenge));

    let metadata = rig.host().send(&format!("GET {path}"), "").await.message().await;
    assert_eq!(
        (&metadata["resource"], &metadata["authorization_servers"]),
        (&json!(AUDIENCE), &json!([ISSUER]))
    );
}
