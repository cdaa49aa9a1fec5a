//! The keys that a reload cannot change.

use serde_json::Value;
use sr_model::Fingerprint;

const KEYS: &[&str] = &["redis", "store", "otel", "gateway.log", "gateway.max_connections"];

/// A digest of what a configuration says under each of those keys.
#[derive(Clone, Default)]
pub(crate) struct RestartKeys(Vec<Fingerprint>);

impl RestartKeys {
    pub(crate) fn of(sections: &serde_json::Map<String, Value>) -> Self {
        let digest = |key: &&str| {
            let value = match key.split_once('.') {
                Some((section, key)) => sections.get(section).and_then(|it| it.get(key)),
                None => sections.get(*key),
            };
            Fingerprint::of("restart key", value.unwrap_or(&Value::Null))
        };
        Self(KEYS.iter().map(digest).collect())
    }

    pub(super) fn changed_in(&self, other: &Self) -> Vec<&'static str> {
        let pairs = KEYS.iter().zip(self.0.iter().zip(&other.0));
        pairs.filter(|(_, (before, now))| before != now).map(|(key, _)| *key).collect()
    }
}

/// Leaves out the digests, against which a weak password could be guessed.
impl std::fmt::Debug for RestartKeys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RestartKeys").finish_non_exhaustive()
    }
}
