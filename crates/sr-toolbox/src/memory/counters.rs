//! Counters in memory.

use std::collections::HashMap;

use futures::future::ok;
use sr_model::Result;
use sr_ports::stores::{Charge, Charged, CounterStore};
use sr_runtime::BoxFuture;

use super::{Lifetime, MemoryStore};
use crate::locked;

/// Expired counters are swept whenever their number has doubled, from this many on.
const FIRST_SWEEP: usize = 1024;

#[derive(Default)]
pub(super) struct Counters {
    by_key: HashMap<String, (u64, Lifetime)>,
    sweep_at: usize,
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
