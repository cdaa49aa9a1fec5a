//! The stores of a single process.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures::future::ok;
use indexmap::IndexMap;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::stores::{
    Answer, ApprovalStore, Charge, Charged, CounterStore, ParkedCall, ResultStore,
};
use sr_runtime::BoxFuture;

use crate::locked;
use crate::reply::to_json;

const MAX_PARKED_CALLS: usize = 10_000;
const MAX_PARKED_BYTES: usize = 64 << 20;
const MAX_RESULT_BYTES: usize = 64 << 20;
/// Expired counters are swept whenever their number has doubled, from this many on.
const FIRST_SWEEP: usize = 1024;

/// Parked calls, counters and cut results in memory.
///
/// It refuses to park more than 10,000 calls or 64 MiB, and forgets the oldest results beyond 64 MiB.
#[derive(Default)]
pub struct MemoryStore {
    /// By digest, with their sizes.
    parked: Mutex<IndexMap<String, (ParkedCall, usize)>>,
    counters: Mutex<Counters>,
    results: Mutex<Results>,
}

#[derive(Default)]
struct Counters {
    by_key: HashMap<String, (u64, Lifetime)>,
    sweep_at: usize,
}

#[derive(Default)]
struct Results {
    by_key: HashMap<String, (Vec<u8>, Lifetime)>,
    oldest_first: VecDeque<String>,
    bytes: usize,
}

#[derive(Clone, Copy)]
struct Lifetime(Instant, Duration);

impl Lifetime {
    fn starting_now(length: Duration) -> Self {
        Self(Instant::now(), length)
    }

    fn left(self) -> Duration {
        self.1.saturating_sub(self.0.elapsed())
    }

    fn is_over(self) -> bool {
        self.left().is_zero()
    }
}

impl MemoryStore {
    fn live_calls(&self) -> MutexGuard<'_, IndexMap<String, (ParkedCall, usize)>> {
        let mut parked = locked(&self.parked);
        parked.retain(|_, (call, _)| !call.time_left().is_zero());
        parked
    }
}

impl ApprovalStore for MemoryStore {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        Box::pin(async move {
            let size = to_json(&call).len();
            let mut parked = self.live_calls();
            let is_full = parked.len() >= MAX_PARKED_CALLS
                || parked.values().map(|(_, size)| size).sum::<usize>() + size > MAX_PARKED_BYTES;
            if is_full && !parked.contains_key(&call.digest) {
                return Err(Error::new(ErrorCode::StorageFailed, "too many calls await approval"));
            }
            Ok(parked.entry(call.digest.clone()).or_insert((call, size)).0.clone())
        })
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        Box::pin(ok(self.live_calls().values().map(|(call, _)| call.clone()).collect()))
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        let mut parked = self.live_calls();
        let waiting = parked.values_mut().find(|(call, _)| call.id == id && call.answer.is_none());
        Box::pin(ok(waiting.map(|(call, _)| call.answer = Some(answer)).is_some()))
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        let mut parked = self.live_calls();
        let answer = parked.get(digest).and_then(|(call, _)| call.answer);
        if answer.is_some() {
            parked.shift_remove(digest);
        }
        Box::pin(ok(answer))
    }
}

impl CounterStore for MemoryStore {
    fn charge<'a>(&'a self, charges: &'a [Charge]) -> BoxFuture<'a, Result<Charged>> {
        Box::pin(ok(locked(&self.counters).charge(charges)))
    }
}

impl Counters {
    fn charge(&mut self, charges: &[Charge]) -> Charged {
        if self.by_key.len() >= self.sweep_at {
            self.by_key.retain(|_, (_, window)| !window.is_over());
            self.sweep_at = FIRST_SWEEP.max(self.by_key.len() * 2);
        }
        let mut counted = Vec::with_capacity(charges.len());
        for (index, charge) in charges.iter().enumerate() {
            let running = self.by_key.get(&charge.key).filter(|(_, window)| !window.is_over());
            let (used, window) =
                running.copied().unwrap_or((0, Lifetime::starting_now(charge.window)));
            match used.checked_add(charge.amount).filter(|total| *total <= charge.limit) {
                Some(total) => counted.push((charge.key.clone(), (total, window))),
                None => return Charged::Refused { index, retry_after: window.left() },
            }
        }
        self.by_key.extend(counted);
        Charged::Accepted
    }
}

impl ResultStore for MemoryStore {
    fn put<'a>(
        &'a self,
        key: &'a str,
        value: Vec<u8>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>> {
        locked(&self.results).put(key, value, lifetime);
        Box::pin(ok(()))
    }

    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        let results = locked(&self.results);
        let live = results.by_key.get(key).filter(|(_, lifetime)| !lifetime.is_over());
        Box::pin(ok(live.map(|(value, _)| value.clone())))
    }
}

impl Results {
    fn put(&mut self, key: &str, mut value: Vec<u8>, lifetime: Duration) {
        value.shrink_to_fit();
        self.bytes += value.len();
        match self.by_key.insert(key.to_owned(), (value, Lifetime::starting_now(lifetime))) {
            Some((replaced, _)) => self.bytes -= replaced.len(),
            None => self.oldest_first.push_back(key.to_owned()),
        }
        while let Some(oldest) = self.oldest_first.pop_front_if(|key| {
            self.bytes > MAX_RESULT_BYTES || self.by_key.get(key).is_none_or(|(_, l)| l.is_over())
        }) {
            self.bytes -= self.by_key.remove(&oldest).map_or(0, |(value, _)| value.len());
        }
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}
