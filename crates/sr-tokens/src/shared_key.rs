//! Encrypting logins for a store that others can read.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::digest::{SHA256, digest};
use sr_model::{Error, ErrorCode, Result};
use sr_transport::Secret;

use crate::envelope::{Cipher, random};
use crate::{Key, storage_failed};

const SHORTEST: usize = 32;

/// A key from local configuration, which every process that shares a store has.
pub struct SharedKey(Cipher);

impl SharedKey {
    /// Takes random text of at least 32 characters, in any alphabet. It is hashed, not stretched.
    pub fn new(text: &Secret) -> Result<Self> {
        let text = text.expose().trim();
        if text.len() < SHORTEST {
            let message = format!("a key needs at least {SHORTEST} random characters");
            return Err(Error::new(ErrorCode::InvalidConfig, message)
                .with_help("make one with `openssl rand -base64 32`"));
        }
        let key = digest(&SHA256, format!("schemarouter login key 1 {text}").as_bytes());
        Ok(Self(Cipher { entry: String::new(), key: BASE64_STANDARD.encode(key).into() }))
    }

    /// Text that opens only with this key, and only as the login that `key` names.
    pub fn seal(&self, key: &Key, login: &Secret) -> Result<String> {
        let sealed = self.0.encrypt(&key.id().to_string(), login, random()?);
        sealed.ok_or_else(|| storage_failed("the login cannot be encrypted"))
    }

    /// The login that was [sealed](Self::seal).
    pub fn open(&self, key: &Key, sealed: &str) -> Result<Secret> {
        self.0.decrypt(&key.id().to_string(), sealed).ok_or_else(|| {
            let source = key.source();
            storage_failed(format!("the login to `{source}` is damaged, or has another key"))
                .with_help("give every replica the same `store.token_key`, or log in again")
        })
    }
}

impl std::fmt::Debug for SharedKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("SharedKey(..)")
    }
}
