//! Parked calls. A call's JSON is never parsed on the server, which would round its numbers.

use std::sync::LazyLock;

use redis::{Cmd, Script};
use sr_model::Result;
use sr_ports::{
    BoxFuture,
    stores::{Answer, ApprovalStore, ParkedCall},
};

use crate::{
    Redis,
    connection::{failure, milliseconds},
};

/// Callers can park calls faster than anybody answers them.
const MAX_PARKED_CALLS: usize = 10_000;

static PARK: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("scripts/park.lua")));
static ANSWER: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("scripts/answer.lua")));
static SPEND: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("scripts/spend.lua")));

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
}

impl ApprovalStore for Redis {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        Box::pin(async move {
            let body = serde_json::to_string(&call).map_err(failure)?;
            let keys = [self.call_key(&call.digest), self.index_key(), self.id_key(&call.id)];
            let mut script = PARK.key(keys.as_slice());
            script.arg((&call.id, body, milliseconds(call.time_left()), MAX_PARKED_CALLS));
            let kept: Option<(String, _)> = self.run(&script).await?;
            let (body, answer) = kept.ok_or_else(|| failure("too many calls await approval"))?;
            parked(&body, answer)
        })
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        Box::pin(async move {
            let keys: Vec<String> = self.query(&Cmd::zrange(self.index_key(), 0, -1)).await?;
            let mut calls = Vec::new();
            for key in keys {
                let (body, answer): (Option<String>, _) =
                    self.query(&Cmd::hmget(key, &["body", "answer"])).await?;
                calls.extend(body.map(|body| parked(&body, answer)).transpose()?);
            }
            calls.sort_by_key(|call| call.parked_at_ms);
            Ok(calls)
        })
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let key: Option<String> = self.query(&Cmd::get(self.id_key(id))).await?;
            let Some(key) = key else { return Ok(false) };
            let mut script = ANSWER.key(key);
            script.arg((id, serde_json::to_string(&answer).map_err(failure)?));
            self.run(&script).await
        })
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        Box::pin(async move {
            let script = SPEND.key([self.call_key(digest), self.index_key()].as_slice());
            parse_answer(self.run(&script).await?)
        })
    }
}

fn parked(body: &str, answer: Option<String>) -> Result<ParkedCall> {
    let mut call: ParkedCall = serde_json::from_str(body).map_err(failure)?;
    call.answer = parse_answer(answer)?;
    Ok(call)
}

fn parse_answer(json: Option<String>) -> Result<Option<Answer>> {
    json.map(|json| serde_json::from_str(&json)).transpose().map_err(failure)
}
