//! Cookies that a browser can neither read nor change. They hold all of a session and of a flow
//! that is under way, so the next request may go to any replica.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::header::COOKIE;
use http::{HeaderMap, HeaderValue};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use sr_model::{Error, ErrorCode, Result};

use super::random_bytes;
use crate::{ROOT, invalid_config, now_seconds};

/// Browsers silently drop a longer one.
const MAX_COOKIE_BYTES: usize = 4096;

/// What a cookie holds. A value that was sealed as one kind does not open as another.
pub(crate) trait Cookie: Serialize + DeserializeOwned {
    const KIND: &str;
}

pub(crate) struct Cookies {
    key: LessSafeKey,
    prefix: String,
    attributes: String,
}

impl Cookies {
    /// The key is derived from all of `secrets`.
    pub(crate) fn new(secrets: &[&str], name: &str, is_secure: bool) -> Result<Self> {
        let material = json!(secrets).to_string();
        let key = blake3::derive_key("SchemaRouter console cookies 1", material.as_bytes());
        let key = UnboundKey::new(&CHACHA20_POLY1305, &key);
        let key = LessSafeKey::new(key.map_err(|_| invalid_config("the secret gives no key"))?);
        // No other host can set a `__Host-` cookie, which must have the path `/`.
        let (prefix, scope) = match is_secure {
            true => (format!("__Host-{name}"), "/; Secure"),
            false => (name.to_owned(), ROOT),
        };
        // `Strict` would keep them from the request that comes back from a provider.
        Ok(Self { key, prefix, attributes: format!("Path={scope}; HttpOnly; SameSite=Lax") })
    }

    /// A `Set-Cookie` value. It opens for `seconds`, and the browser forgets it when it closes.
    pub(crate) fn set<T: Cookie>(&self, value: &T, seconds: u32) -> Result<HeaderValue> {
        let too_large = || Error::new(ErrorCode::LimitExceeded, "it does not fit in a cookie");
        let mut sealed =
            json!([now_seconds() + u64::from(seconds), value]).to_string().into_bytes();
        let nonce = random_bytes::<NONCE_LEN>()?;
        let (unique, kind) = (Nonce::assume_unique_for_key(nonce), Aad::from(T::KIND));
        self.key.seal_in_place_append_tag(unique, kind, &mut sealed).map_err(|_| too_large())?;
        let text = BASE64_URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat());
        let cookie = format!("{}={text}; {}", self.name::<T>(), self.attributes);
        cookie.parse().ok().filter(|_| cookie.len() <= MAX_COOKIE_BYTES).ok_or_else(too_large)
    }

    pub(crate) fn clear<T: Cookie>(&self) -> HeaderValue {
        let cookie = format!("{}=; Max-Age=0; {}", self.name::<T>(), self.attributes);
        cookie.parse().unwrap_or(HeaderValue::from_static(""))
    }

    /// The request's cookie of this kind, if it is ours and has not expired.
    pub(crate) fn get<T: Cookie>(&self, headers: &HeaderMap) -> Option<T> {
        let start = format!("{}=", self.name::<T>());
        // Other programs' cookies share the header, and need not be ASCII.
        let headers = headers.get_all(COOKIE).iter();
        let mut pairs = headers.flat_map(|header| header.as_bytes().split(|byte| *byte == b';'));
        pairs.find_map(|pair| self.open(pair.trim_ascii().strip_prefix(start.as_bytes())?))
    }

    fn open<T: Cookie>(&self, text: &[u8]) -> Option<T> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let json = self.key.open_in_place(nonce, Aad::from(T::KIND), sealed).ok()?;
        let (expires_at, value): (u64, T) = serde_json::from_slice(json).ok()?;
        (now_seconds() < expires_at).then_some(value)
    }

    fn name<T: Cookie>(&self) -> String {
        format!("{}_{}", self.prefix, T::KIND)
    }
}
