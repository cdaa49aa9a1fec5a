//! The format of one login's file.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};
use sr_model::Result;
use sr_transport::Secret;

use crate::{Key, storage_failed};

pub(crate) const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
pub(crate) struct Envelope {
    version: u64,
    id: String,
    /// The keyring's entry that holds the key. Without one, `login` is plain text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) keyring_entry: Option<String>,
    /// Encrypted, it is the base64 of a nonce and the ChaCha20-Poly1305 of the text.
    login: String,
}

/// A random key, and the keyring's entry for it. Each login has its own, so that no key is ever
/// overwritten.
#[derive(Clone)]
pub(crate) struct Cipher {
    pub(crate) entry: String,
    pub(crate) key: Secret,
}

impl Envelope {
    pub(crate) fn seal(key: &Key, login: &Secret, cipher: Option<&Cipher>) -> Result<Self> {
        let id = key.id().to_string();
        let login = match cipher {
            Some(cipher) => cipher.encrypt(&id, login, random()?),
            None => Some(login.expose().to_owned()),
        };
        let login = login.ok_or_else(|| storage_failed("the login cannot be encrypted"))?;
        Ok(Self { version: VERSION, id, keyring_entry: cipher.map(|it| it.entry.clone()), login })
    }

    /// `None` unless it was sealed for this key, and with this cipher.
    pub(crate) fn open(self, key: &Key, cipher: Option<&Cipher>) -> Option<Secret> {
        match cipher {
            _ if self.version != VERSION || self.id != key.id().to_string() => None,
            Some(cipher) => cipher.decrypt(&self.id, &self.login),
            None => Some(self.login.into()),
        }
    }
}

impl Cipher {
    pub(crate) fn generate(source: &str) -> Result<Self> {
        let entry = format!("{source}/{}", BASE64_URL_SAFE_NO_PAD.encode(random::<12>()?));
        Ok(Self { entry, key: BASE64_STANDARD.encode(random::<32>()?).into() })
    }

    pub(crate) fn encrypt(
        &self,
        id: &str,
        text: &Secret,
        nonce: [u8; NONCE_LEN],
    ) -> Option<String> {
        let (mut bytes, once) = (Vec::from(text.expose()), Nonce::assume_unique_for_key(nonce));
        self.aead()?.seal_in_place_append_tag(once, Aad::from(id), &mut bytes).ok()?;
        Some(BASE64_STANDARD.encode([&nonce[..], &bytes].concat()))
    }

    pub(crate) fn decrypt(&self, id: &str, sealed: &str) -> Option<Secret> {
        let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let text = self.aead()?.open_in_place(nonce, Aad::from(id), rest).ok()?;
        Some(str::from_utf8(text).ok()?.into())
    }

    fn aead(&self) -> Option<LessSafeKey> {
        let key = BASE64_STANDARD.decode(self.key.expose()).ok()?;
        UnboundKey::new(&CHACHA20_POLY1305, &key).ok().map(LessSafeKey::new)
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let filled = SystemRandom::new().fill(&mut bytes);
    filled.map(|()| bytes).map_err(|_| storage_failed("the system gives no random numbers"))
}
