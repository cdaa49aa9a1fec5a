//! Parked calls. A call's JSON is never parsed on the server, which would round its numbers.
//!
//! A call that an earlier release parked has no signature and is in no ledger.

use std::sync::LazyLock;

use redis::{Cmd, Script};
use sr_model::Result;
use sr_ports::{
    BoxFuture,
    stores::{Answer, ApprovalRecord, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer},
};

use crate::{
    Redis,
    connection::{failure, milliseconds, with_ledgers},
};

const LEDGER: &str = "approvals";
const MOST_RECORDS: u32 = 10_000;

static PARK: LazyLock<Script> = LazyLock::new(|| with_ledgers(include_str!("scripts/park.lua")));
static ANSWER: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("scripts/answer.lua")));
static SPEND: LazyLock<Script> = LazyLock::new(|| with_ledgers(include_str!("scripts/spend.lua")));

impl Redis {
    fn call_key(&self, digest: &str) -> String {
        self.key("approval", digest)
    }

    /// Holds the key of the call that has this id.
    fn id_key(&self, id: &str) -> String {
        self.key("approval-id", id)
    }

    fn index_key(&self) -> String {
        self.key("index", "approvals")
    }

    fn history_key(&self) -> String {
        self.key("index", "answers")
    }

    async fn call(&self, key: &str) -> Result<Option<ParkedCall>> {
        parked(self.query(&Cmd::hmget(key, &["body", "answer", "signed"])).await?)
    }
}

impl ApprovalStore for Redis {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        Box::pin(async move {
            let body = write(&call)?;
            let keys = [self.call_key(&call.digest), self.index_key(), self.id_key(&call.id)];
            let mut script = PARK.key(keys.as_slice());
            script
                .key(self.ledgers(LEDGER, call.subject.as_deref().unwrap_or_default()).as_slice());
            script.arg((&call.id, body, milliseconds(call.time_left())));
            for limit in [ParkingLimit::TOTAL, ParkingLimit::PER_SUBJECT] {
                script.arg((limit.calls, limit.bytes));
            }
            parked(self.run(&script).await?)?.ok_or_else(|| failure("the call was not parked"))
        })
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        Box::pin(async move {
            let keys: Vec<String> = self.query(&Cmd::zrange(self.index_key(), 0, -1)).await?;
            let mut calls = Vec::new();
            for key in keys {
                calls.extend(self.call(&key).await?.filter(|call| !call.is_prompt));
            }
            calls.sort_by_key(|call| call.parked_at_ms);
            Ok(calls)
        })
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        self.sign(id, SignedAnswer::new(answer, None))
    }

    fn sign<'a>(&'a self, id: &'a str, signed: SignedAnswer) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let key: Option<String> = self.query(&Cmd::get(self.id_key(id))).await?;
            let Some(key) = key else { return Ok(false) };
            let Some(call) = self.call(&key).await? else { return Ok(false) };
            let record = ApprovalRecord::new(&call, signed.clone());
            let mut script = ANSWER.key([key, self.history_key()].as_slice());
            script.arg((
                id,
                write(&signed.answer)?,
                write(&signed)?,
                write(&record)?,
                MOST_RECORDS,
            ));
            self.run(&script).await
        })
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        Box::pin(async { Ok(self.spend_signed(digest).await?.map(|signed| signed.answer)) })
    }

    fn spend_signed<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<SignedAnswer>>> {
        Box::pin(async move {
            let [all, _] = self.ledgers(LEDGER, "");
            let mut script = SPEND.key([self.call_key(digest), self.index_key(), all].as_slice());
            script.arg(self.id_key(""));
            let spent: Option<(String, _)> = self.run(&script).await?;
            spent.map(|(answer, signature)| signed(&answer, signature)).transpose()
        })
    }

    fn history(&self, limit: u32) -> BoxFuture<'_, Result<Vec<ApprovalRecord>>> {
        Box::pin(async move {
            let last = limit.min(MOST_RECORDS) as isize;
            let records: Vec<String> =
                self.query(&Cmd::lrange(self.history_key(), 0, last)).await?;
            records.iter().take(limit as usize).map(|record| read(record)).collect()
        })
    }
}

/// From a call's body, answer and signature.
fn parked(fields: (Option<String>, Option<String>, Option<String>)) -> Result<Option<ParkedCall>> {
    let (Some(body), answer, signature) = fields else { return Ok(None) };
    let mut call: ParkedCall = read(&body)?;
    match answer {
        Some(answer) => call.sign(signed(&answer, signature)?),
        None => call.answer = None,
    }
    Ok(Some(call))
}

fn signed(answer: &str, signature: Option<String>) -> Result<SignedAnswer> {
    signature.map_or_else(|| read::<Answer>(answer).map(Into::into), |json| read(&json))
}

fn read<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(failure)
}

fn write(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(failure)
}
