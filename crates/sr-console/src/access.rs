//! Who is at the console, and what they may do.

pub(crate) mod cookies;
pub(crate) mod links;
pub(crate) mod one_time;
pub(crate) mod rights;
pub(crate) mod session;
pub(crate) mod sign_in;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::rand::{SecureRandom, SystemRandom};
use sr_model::{Error, ErrorCode, Result};

/// The one way in which a session begins.
pub(crate) enum Door {
    SignIn(Box<sign_in::SignIn>),
    OneTimeLink(one_time::OneTimeLink),
}

/// 192 random bits, fit for a URL.
pub(crate) fn random_token() -> Result<String> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<24>()?))
}

fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let failed = |_| Error::new(ErrorCode::StorageFailed, "the system gave no random bytes");
    SystemRandom::new().fill(&mut bytes).map(|()| bytes).map_err(failed)
}

/// Compares hashes, so that the time taken says nothing about the secret.
pub(crate) fn is_same_secret(given: &str, secret: &str) -> bool {
    blake3::hash(given.as_bytes()) == blake3::hash(secret.as_bytes())
}
