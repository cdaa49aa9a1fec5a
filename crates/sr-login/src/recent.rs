//! What is held in memory for each of the latest callers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use serde_json::Value;
use sr_model::Fingerprint;

/// Beyond this, the caller who called longest ago is forgotten.
const MAX_CALLERS: usize = 10_000;

/// The values, each with the time of its last use.
pub(crate) struct RecentCallers<T>(Mutex<HashMap<Fingerprint, (Arc<T>, Instant)>>);

impl<T> RecentCallers<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(crate) fn get(&self, caller: &Value, new: impl FnOnce() -> T) -> Arc<T> {
        let key = Fingerprint::of("principal", caller);
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() >= MAX_CALLERS && !all.contains_key(&key) {
            let oldest = all.iter().min_by_key(|(_, (_, used))| *used).map(|(key, _)| *key);
            oldest.and_then(|oldest| all.remove(&oldest));
        }
        let (value, used) = all.entry(key).or_insert_with(|| (Arc::new(new()), Instant::now()));
        *used = Instant::now();
        Arc::clone(value)
    }
}
