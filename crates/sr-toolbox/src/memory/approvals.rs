//! Parked calls in memory.

use std::collections::VecDeque;
use std::sync::MutexGuard;

use futures::future::ok;
use indexmap::IndexMap;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::stores::{
    Answer, ApprovalRecord, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer,
};
use sr_runtime::BoxFuture;

use super::MemoryStore;
use crate::{locked, to_json};

const MOST_RECORDS: usize = 10_000;

#[derive(Default)]
pub(super) struct Approvals {
    /// By digest, with their sizes.
    parked: IndexMap<String, (ParkedCall, u64)>,
    newest_first: VecDeque<ApprovalRecord>,
}

impl MemoryStore {
    fn live(&self) -> MutexGuard<'_, Approvals> {
        let mut approvals = locked(&self.approvals);
        approvals.parked.retain(|_, (call, _)| !call.time_left().is_zero());
        approvals
    }
}

impl Approvals {
    /// The number and the bytes of some of the calls.
    fn usage(&self, counts: impl Fn(&ParkedCall) -> bool) -> (u64, u64) {
        let counted = self.parked.values().filter(|(call, _)| counts(call));
        counted.fold((0, 0), |(calls, bytes), (_, size)| (calls + 1, bytes + size))
    }
}

impl ApprovalStore for MemoryStore {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        Box::pin(async move {
            let size = to_json(&call).len() as u64;
            let mut live = self.live();
            let own = live.usage(|other| other.subject == call.subject);
            match ParkingLimit::refusal(size, live.usage(|_| true), own) {
                Some(reason) if !live.parked.contains_key(&call.digest) => {
                    Err(Error::new(ErrorCode::StorageFailed, reason))
                }
                _ => Ok(live.parked.entry(call.digest.clone()).or_insert((call, size)).0.clone()),
            }
        })
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        let live = self.live();
        let calls = live.parked.values().map(|(call, _)| call).filter(|call| !call.is_prompt);
        Box::pin(ok(calls.cloned().collect()))
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        self.sign(id, SignedAnswer::new(answer, None))
    }

    fn sign<'a>(&'a self, id: &'a str, signed: SignedAnswer) -> BoxFuture<'a, Result<bool>> {
        let Approvals { parked, newest_first } = &mut *self.live();
        let waiting = parked.values_mut().find(|(call, _)| call.id == id && call.answer.is_none());
        let Some((call, _)) = waiting else { return Box::pin(ok(false)) };
        newest_first.push_front(ApprovalRecord::new(call, signed.clone()));
        newest_first.truncate(MOST_RECORDS);
        call.sign(signed);
        Box::pin(ok(true))
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        Box::pin(async { Ok(self.spend_signed(digest).await?.map(|signed| signed.answer)) })
    }

    fn spend_signed<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<SignedAnswer>>> {
        let mut live = self.live();
        let signed = live.parked.get(digest).and_then(|(call, _)| call.signed());
        if signed.is_some() {
            live.parked.shift_remove(digest);
        }
        Box::pin(ok(signed))
    }

    fn history(&self, limit: u32) -> BoxFuture<'_, Result<Vec<ApprovalRecord>>> {
        Box::pin(ok(self.live().newest_first.iter().take(limit as usize).cloned().collect()))
    }
}
