//! JSON Web Tokens.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::get_current_timestamp;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::support::*;

const ISSUER: &str = "https://login.example";
const AUDIENCE: &str = "https://gateway.example/mcp";

struct Signer {
    id: &'static str,
    key: Key,
}

enum Key {
    Pair(Box<EcdsaKeyPair>),
    Shared(Vec<u8>),
}

fn encoded(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

impl Signer {
    fn new(id: &'static str) -> Self {
        let document = EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).unwrap();
        let pair = EcdsaKeyPair::from_pkcs8(&P256, document.as_ref(), &SystemRandom::new());
        Self { id, key: Key::Pair(Box::new(pair.unwrap())) }
    }

    fn published(&self) -> Value {
        match &self.key {
            Key::Pair(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({"kid": self.id, "kty": "EC", "crv": "P-256", "x": encoded(x), "y": encoded(y)})
            }
            Key::Shared(secret) => json!({"kid": self.id, "kty": "oct", "k": encoded(secret)}),
        }
    }

    /// A valid token for `ann` with these changes; null takes a claim away.
    fn sign(&self, changes: Value) -> String {
        let expiry = get_current_timestamp() + 3600;
        let mut claims =
            with(json!({"iss": ISSUER, "aud": AUDIENCE, "sub": "ann", "exp": expiry}), &changes);
        claims.as_object_mut().unwrap().retain(|_, claim| !claim.is_null());
        let algorithm = if matches!(self.key, Key::Pair(_)) { "ES256" } else { "HS256" };
        let parts = [json!({"alg": algorithm, "kid": self.id}), claims];
        let message = parts.map(|part| encoded(part.to_string())).join(".");
        let signature = match &self.key {
            Key::Pair(pair) => {
                encoded(pair.sign(&SystemRandom::new(), message.as_bytes()).unwrap())
            }
            Key::Shared(secret) => {
                let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, secret);
                encoded(ring::hmac::sign(&key, message.as_bytes()))
            }
        };
        format!("{message}.{signature}")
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
    let shared = |id, secret: &[u8]| Signer { id, key: Key::Shared(secret.to_vec()) };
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
    let host = rig.host().bearer(&Signer::new("one").sign(json!({})));
    let refused = host.start_call("read", get_order()).await;
    assert_eq!(refused.status, 401);
    assert!(refused.header("www-authenticate").unwrap().contains("the issuer is unreachable"));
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

/// The keys and tokens in the file were made with OpenSSL.
#[tokio::test]
async fn every_public_key_algorithm_accepts_its_own_signature_and_no_other() {
    let sample: Value = serde_json::from_str(include_str!("tokens.json")).unwrap();
    let issuer = issuer(sample["keys"].clone());
    let rig = start(&issuer).await;
    let tokens = sample["tokens"].as_object().unwrap();
    let other_claims = Signer::new("one").sign(json!({"sub": "root"}));
    for (algorithm, token) in tokens {
        let mut parts: Vec<_> = token.as_str().unwrap().split('.').collect();
        assert_eq!(status(&rig, &parts.join(".")).await, 200, "{algorithm}");
        parts[1] = other_claims.split('.').nth(1).unwrap();
        assert_eq!(status(&rig, &parts.join(".")).await, 401, "{algorithm}");
    }
    assert_eq!((tokens.len(), rig.sent().len()), (9, 9));
}

#[tokio::test]
async fn a_reload_keeps_the_keys_of_an_issuer_that_is_down_but_not_for_another_url() {
    let signer = Signer::new("one");
    let issuer = issuer(json!([signer.published()]));
    let (rig, token) = (start(&issuer).await, signer.sign(json!({})));
    assert_eq!(status(&rig, &token).await, 200);
    issuer.on("/keys", Reply::status(503));
    for (path, expected) in [("/keys", 200), ("/other-keys", 401)] {
        let gateway = trusting(json!({"jwks_url": issuer.url(path)}));
        rig.reload(json!({"gateway": gateway})).await.unwrap();
        assert_eq!(status(&rig, &token).await, expected);
    }
}

#[tokio::test]
async fn a_refusal_says_what_is_wrong_with_the_token_and_which_scope_to_ask_for() {
    let signer = Signer::new("one");
    let issuer = issuer(json!([signer.published()]));
    let keys = json!({"jwks_url": issuer.url("/keys"), "scope": "api://gateway/use openid"});
    let rig = Rig::start(json!({"gateway": trusting(keys)})).await;
    let signed_with =
        |algorithm| format!("{}.e30.AAAA", encoded(json!({"alg": algorithm}).to_string()));
    for (token, reason) in [
        (signer.sign(json!({"exp": 1000})), "has expired"),
        (signer.sign(json!({"aud": "other"})), "for another audience"),
        (signer.sign(json!({"iss": "other"})), "from another issuer"),
        (Signer::new("one").sign(json!({"exp": 1000})), "signature is wrong"),
        (signed_with("ES512"), "algorithm ES512 is not accepted"),
        (signed_with("Ed25519"), "algorithm Ed25519 is not accepted"),
        (signed_with("\", scope=\"x"), "neither a known API key nor a token"),
    ] {
        let refused = rig.host().bearer(&token).start_call("read", get_order()).await;
        let challenge = refused.header("www-authenticate").unwrap();
        assert!(challenge.starts_with(r#"Bearer error="invalid_token", "#), "{challenge}");
        assert!(challenge.contains(reason), "{challenge}");
        assert!(challenge.ends_with(r#", scope="api://gateway/use openid""#), "{challenge}");
    }
    assert!(rig.sent().is_empty());
    let mut metadata = rig.host().send("GET /.well-known/oauth-protected-resource", "").await;
    assert_eq!(
        metadata.message().await["scopes_supported"],
        json!(["api://gateway/use", "openid"])
    );
}
