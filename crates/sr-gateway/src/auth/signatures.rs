//! Signatures of tokens, checked by ring, which TLS brings along anyway.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::{ErrorKind, Result};
use jsonwebtoken::signature::{self, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use ring::signature::{self as schemes, RsaParameters, RsaPublicKeyComponents, UnparsedPublicKey};

/// It verifies with public keys, and does nothing else.
static RING: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::UnsupportedAlgorithm.into()),
    verifier_factory: verifier,
    key_utils: KeyUtils::new_unimplemented(),
};

/// jsonwebtoken has one provider for a whole process, so a program's own choice stays.
pub(super) fn install() {
    if CryptoProvider::try_get_default().is_none() {
        let _ = RING.install_default();
    }
}

struct PublicKey(Algorithm, Material);

enum Material {
    Rsa(&'static RsaParameters, RsaPublicKeyComponents<Vec<u8>>),
    Curve(UnparsedPublicKey<Vec<u8>>),
}

fn verifier(algorithm: &Algorithm, key: &DecodingKey) -> Result<Box<dyn JwtVerifier>> {
    let material = material(*algorithm, key).ok_or(ErrorKind::InvalidAlgorithm)?;
    Ok(Box::new(PublicKey(*algorithm, material)))
}

fn material(algorithm: Algorithm, key: &DecodingKey) -> Option<Material> {
    key.family().algorithms().contains(&algorithm).then_some(())?;
    let rsa = |scheme| {
        let DecodingKeyKind::RsaModulusExponent { n, e } = key.kind() else { return None };
        // Some issuers publish a leading zero, which ring refuses.
        let [n, e] = [n, e].map(|it| it.iter().copied().skip_while(|byte| *byte == 0).collect());
        Some(Material::Rsa(scheme, RsaPublicKeyComponents { n, e }))
    };
    let curve = |scheme: &'static dyn schemes::VerificationAlgorithm| {
        Some(Material::Curve(UnparsedPublicKey::new(scheme, key.try_get_as_bytes().ok()?.to_vec())))
    };
    match algorithm {
        Algorithm::RS256 => rsa(&schemes::RSA_PKCS1_2048_8192_SHA256),
        Algorithm::RS384 => rsa(&schemes::RSA_PKCS1_2048_8192_SHA384),
        Algorithm::RS512 => rsa(&schemes::RSA_PKCS1_2048_8192_SHA512),
        Algorithm::PS256 => rsa(&schemes::RSA_PSS_2048_8192_SHA256),
        Algorithm::PS384 => rsa(&schemes::RSA_PSS_2048_8192_SHA384),
        Algorithm::PS512 => rsa(&schemes::RSA_PSS_2048_8192_SHA512),
        Algorithm::ES256 => curve(&schemes::ECDSA_P256_SHA256_FIXED),
        Algorithm::ES384 => curve(&schemes::ECDSA_P384_SHA384_FIXED),
        Algorithm::EdDSA => curve(&schemes::ED25519),
        _ => None,
    }
}

impl Verifier<Vec<u8>> for PublicKey {
    fn verify(
        &self,
        message: &[u8],
        signed: &Vec<u8>,
    ) -> std::result::Result<(), signature::Error> {
        let verified = match &self.1 {
            Material::Rsa(scheme, key) => key.verify(scheme, message, signed),
            Material::Curve(key) => key.verify(message, signed),
        };
        verified.map_err(|_| signature::Error::new())
    }
}

impl JwtVerifier for PublicKey {
    fn algorithm(&self) -> Algorithm {
        self.0
    }
}
