//! An issuer's public keys, from a file or kept fresh from a URL.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use serde_json::Value;
use sr_model::{Limits, Result, Url};
use sr_resolve::Document;
use sr_transport::{Client, Request};
use tokio::sync::Mutex;

use crate::{JwtSettings, invalid_config};

const FRESH_FOR: Duration = Duration::from_secs(300);
/// How long keys outlast an issuer that cannot be reached.
const USABLE_FOR: Duration = Duration::from_secs(3600);
/// Tokens with invented key ids must not turn into a flood of requests to the issuer.
const LEAST_PAUSE: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 1 << 20;

pub(super) struct KeySet {
    issuer: Option<(Client, Url)>,
    known: ArcSwap<Known>,
    last_attempt: Mutex<Option<Instant>>,
    is_unreachable: AtomicBool,
}

#[derive(Default)]
struct Known {
    keys: Vec<(Option<String>, DecodingKey)>,
    fetched: Option<Instant>,
}

impl KeySet {
    pub(super) fn new(settings: &JwtSettings) -> Result<Self> {
        let (issuer, known) = match (&settings.jwks_url, &settings.jwks_file) {
            (Some(url), None) if url.origin().is_secure() || url.origin().is_loopback() => {
                let client = Client::builder().tls(settings.tls.clone()).build()?;
                (Some((client, url.clone())), Known::default())
            }
            (Some(_), None) => return Err(invalid_config("`jwks_url` must be HTTPS")),
            (None, Some(path)) => {
                let unread =
                    |cause| invalid_config(format!("cannot read {}: {cause}", path.display()));
                (None, Known::parse(&std::fs::read(path).map_err(unread)?, None)?)
            }
            _ => {
                return Err(invalid_config(
                    "`jwt` needs exactly one of `jwks_url` and `jwks_file`",
                ));
            }
        };
        let (last_attempt, is_unreachable) = Default::default();
        Ok(Self { issuer, known: ArcSwap::from_pointee(known), last_attempt, is_unreachable })
    }

    /// They keep their age, so a reload prolongs no key's life.
    pub(super) fn keep_keys_of(&self, earlier: &Self) {
        if let (Some((_, url)), Some((_, earlier_url))) = (&self.issuer, &earlier.issuer)
            && url == earlier_url
        {
            self.known.store(earlier.known.load_full());
        }
    }

    /// The keys with this id, or all of them for a token that names none.
    pub(super) async fn matching(&self, id: Option<&str>) -> Vec<DecodingKey> {
        // While one request waits for a slow issuer, the others go on with the keys at hand.
        let is_refreshing = self.last_attempt.try_lock().is_err();
        let at_hand =
            self.known.load().matching(id, if is_refreshing { USABLE_FOR } else { FRESH_FOR });
        if !at_hand.is_empty() {
            return at_hand;
        }
        self.refresh().await;
        self.known.load().matching(id, USABLE_FOR)
    }

    pub(super) fn is_fetched(&self) -> bool {
        self.issuer.is_some()
    }

    pub(super) fn is_usable(&self) -> bool {
        !self.known.load().matching(None, USABLE_FOR).is_empty()
    }

    pub(super) async fn refresh_if_due(&self) {
        if self.is_unreachable() || self.known.load().matching(None, FRESH_FOR).is_empty() {
            self.refresh().await;
        }
    }

    /// Whether the last attempt to read the issuer's keys failed.
    pub(super) fn is_unreachable(&self) -> bool {
        self.is_unreachable.load(Ordering::Relaxed)
    }

    async fn refresh(&self) {
        let Some((client, url)) = &self.issuer else { return };
        let mut last_attempt = self.last_attempt.lock().await;
        if last_attempt.is_some_and(|at| at.elapsed() < LEAST_PAUSE) {
            return;
        }
        *last_attempt = Some(Instant::now());
        let reply = client.send(Request::get(url).timeout(TIMEOUT).max_bytes(MAX_BYTES)).await;
        *last_attempt = Some(Instant::now());
        let known = reply.and_then(|reply| Known::parse(reply.success()?.body(), *last_attempt));
        self.is_unreachable.store(known.is_err(), Ordering::Relaxed);
        match known {
            Ok(known) => self.known.store(Arc::new(known)),
            Err(cause) => tracing::warn!(%cause, "the issuer's keys were not read"),
        }
    }
}

impl Known {
    /// A key of an unknown kind costs only itself.
    fn parse(bytes: &[u8], fetched: Option<Instant>) -> Result<Self> {
        let document = Document::parse("the key set", bytes, &Limits::STRICT)
            .map_err(|error| invalid_config(error.message()))?;
        let listed = document.root().get("keys").and_then(Value::as_array).into_iter().flatten();
        let keys: Vec<_> = listed
            .filter_map(|key| serde_json::from_value::<Jwk>(key.clone()).ok())
            .filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption))
            .filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)))
            .collect();
        match keys.is_empty() {
            true => Err(invalid_config("the key set holds no usable signing key")),
            false => Ok(Self { keys, fetched }),
        }
    }

    fn matching(&self, id: Option<&str>, max_age: Duration) -> Vec<DecodingKey> {
        let is_young = self.fetched.is_none_or(|at| at.elapsed() < max_age);
        let keys =
            self.keys.iter().filter(|(own, _)| is_young && (id.is_none() || own.as_deref() == id));
        keys.map(|(_, key)| key.clone()).collect()
    }
}
