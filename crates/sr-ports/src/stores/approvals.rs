//! Calls that wait for a person's answer.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures::future::{self, BoxFuture};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_model::{RequestPreview, Result};

/// Keeps calls that wait for a person's answer.
pub trait ApprovalStore: Send + Sync {
    /// Stores `call` and returns it. When a live call has the same digest, whatever its state,
    /// that one is returned and nothing changes. A store refuses what would pass [`ParkingLimit`]s.
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>>;

    /// Every live call, oldest first.
    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>>;

    /// Answers the call with this id. `false` means that no such call is waiting: it is unknown,
    /// expired or already answered.
    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>>;

    /// Removes the answered call with this digest and returns its answer, to exactly one of any
    /// number of concurrent callers. A call that still waits stays, and gives `None`.
    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>>;

    /// Like [`answer`](Self::answer), and records who answered and when.
    /// By default only the answer is kept.
    fn sign<'a>(&'a self, id: &'a str, signed: SignedAnswer) -> BoxFuture<'a, Result<bool>> {
        self.answer(id, signed.answer)
    }

    /// Like [`spend`](Self::spend), with who answered and when, as far as that was recorded.
    fn spend_signed<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<SignedAnswer>>> {
        Box::pin(async { Ok(self.spend(digest).await?.map(SignedAnswer::from)) })
    }

    /// How many of the [listed](Self::list) calls have no answer yet.
    fn count_waiting(&self) -> BoxFuture<'_, Result<u64>> {
        let waiting =
            |calls: Vec<ParkedCall>| calls.iter().filter(|it| it.answer.is_none()).count();
        Box::pin(async move { Ok(waiting(self.list().await?) as u64) })
    }

    /// The latest answers, newest first, also to calls that are spent or have expired.
    fn history(&self, _limit: u32) -> BoxFuture<'_, Result<Vec<ApprovalRecord>>> {
        Box::pin(future::ok(Vec::new()))
    }
}

/// How much may be parked. Callers can park calls faster than anybody answers them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ParkingLimit {
    /// The most calls.
    pub calls: u32,
    /// The most bytes of their JSON.
    pub bytes: u32,
}

impl ParkingLimit {
    /// For a whole store.
    pub const TOTAL: Self = Self { calls: 10_000, bytes: 256 << 20 };
    /// For one subject, whose first call may be larger. Calls without one count together.
    pub const PER_SUBJECT: Self = Self { calls: 500, bytes: 16 << 20 };

    /// Why a call of `size` bytes cannot be parked, given the calls and bytes that the store
    /// holds in `total` and for the call's `own` subject.
    pub fn refusal(size: u64, total: (u64, u64), own: (u64, u64)) -> Option<&'static str> {
        let is_passed = |limit: Self, (calls, bytes): (u64, u64)| {
            calls >= limit.calls.into() || bytes.saturating_add(size) > limit.bytes.into()
        };
        if own.0 > 0 && is_passed(Self::PER_SUBJECT, own) {
            return Some("too many of this caller's calls await approval");
        }
        is_passed(Self::TOTAL, total).then_some("too many calls await approval")
    }
}

/// A call that a rule wants approved. Its arguments are stored unredacted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParkedCall {
    /// The name under which a person answers it.
    pub id: String,
    /// Identifies the exact call: route, arguments, principal, fingerprint and binding.
    pub digest: String,
    /// The route that would be called.
    pub route: String,
    /// The subject of the principal who asked.
    pub subject: Option<String>,
    /// The caller's arguments.
    pub arguments: Value,
    /// When it was parked, in milliseconds since the Unix epoch.
    pub parked_at_ms: u64,
    /// When it lapses, answered or not, in milliseconds since the Unix epoch.
    pub expires_at_ms: u64,
    /// `None` while it waits.
    pub answer: Option<Answer>,
    /// Who answered, if that is known.
    #[serde(default)]
    pub answered_by: Option<String>,
    /// When it was answered, in milliseconds since the Unix epoch.
    #[serde(default)]
    pub answered_at_ms: Option<u64>,
    /// What whoever answered wrote about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The request that would be sent. Pinned values are in it, and credentials are masked.
    #[serde(default)]
    pub request: Option<RequestPreview>,
    /// Why it needs approval.
    #[serde(default)]
    pub reason: Option<String>,
    /// Whether it stands for a prompt that the caller's host has open. Such a call is its user's
    /// to answer, so [`ApprovalStore::list`] leaves it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_prompt: bool,
}

impl ParkedCall {
    /// A call that waits from now on, for `lifetime` at most.
    pub fn new(
        id: impl Into<String>,
        digest: impl Into<String>,
        route: impl Into<String>,
        arguments: Value,
        lifetime: Duration,
    ) -> Self {
        let parked_at_ms = now_ms();
        Self {
            id: id.into(),
            digest: digest.into(),
            route: route.into(),
            subject: None,
            arguments,
            parked_at_ms,
            expires_at_ms: parked_at_ms.saturating_add(milliseconds(lifetime)),
            answer: None,
            answered_by: None,
            answered_at_ms: None,
            comment: None,
            request: None,
            reason: None,
            is_prompt: false,
        }
    }

    /// Records who asked.
    #[must_use]
    pub fn with_subject(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    /// The time until it lapses, which is zero once it has.
    pub fn time_left(&self) -> Duration {
        Duration::from_millis(self.expires_at_ms.saturating_sub(now_ms()))
    }

    /// Takes an answer.
    pub fn sign(&mut self, signed: SignedAnswer) {
        self.answer = Some(signed.answer);
        (self.answered_by, self.answered_at_ms) = (signed.answered_by, signed.answered_at_ms);
        self.comment = signed.comment;
    }

    /// Its answer, with who gave it and when.
    pub fn signed(&self) -> Option<SignedAnswer> {
        let (answered_by, answered_at_ms) = (self.answered_by.clone(), self.answered_at_ms);
        let comment = self.comment.clone();
        Some(SignedAnswer { answer: self.answer?, answered_by, answered_at_ms, comment })
    }
}

/// An answer, with who gave it and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SignedAnswer {
    /// What was answered.
    pub answer: Answer,
    /// The name of who answered, if it is known.
    pub answered_by: Option<String>,
    /// Milliseconds since the Unix epoch, if the time is known.
    pub answered_at_ms: Option<u64>,
    /// What they wrote about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl SignedAnswer {
    /// The most characters of a comment.
    pub const LONGEST_COMMENT: usize = 1000;

    /// An answer that is given now.
    pub fn new(answer: Answer, answered_by: Option<String>) -> Self {
        Self { answer, answered_by, answered_at_ms: Some(now_ms()), comment: None }
    }

    /// Adds the first [`LONGEST_COMMENT`](Self::LONGEST_COMMENT) characters of a comment,
    /// unless it is blank.
    #[must_use]
    pub fn with_comment(mut self, comment: impl AsRef<str>) -> Self {
        let kept: String = comment.as_ref().trim().chars().take(Self::LONGEST_COMMENT).collect();
        self.comment = Some(kept).filter(|kept| !kept.is_empty());
        self
    }
}

impl From<Answer> for SignedAnswer {
    fn from(answer: Answer) -> Self {
        Self { answer, answered_by: None, answered_at_ms: None, comment: None }
    }
}

/// What stays of a parked call once it is answered. It holds no arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ApprovalRecord {
    /// The id of the call.
    pub id: String,
    /// Its route.
    pub route: String,
    /// The subject of the principal who asked.
    pub subject: Option<String>,
    /// The answer.
    #[serde(flatten)]
    pub signed: SignedAnswer,
}

impl ApprovalRecord {
    /// The record of an answer to `call`.
    pub fn new(call: &ParkedCall, signed: SignedAnswer) -> Self {
        let ParkedCall { id, route, subject, .. } = call;
        Self { id: id.clone(), route: route.clone(), subject: subject.clone(), signed }
    }
}

/// A person's answer to a parked call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// The call may run, once.
    Granted,
    /// The call may not run.
    Refused,
}

fn now_ms() -> u64 {
    milliseconds(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn milliseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}
