//! What happens in a run, step by step.
//!
//! An event keeps its structure apart from its data. `metadata` and `payload` are the only
//! members that can hold values or messages, so a sink that skips those two exports none.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_model::{ErrorCode, Outcome};
use sr_policy::Decision;

use crate::TraceParent;

/// Receives events on the calling task. It must not block: queue anything slow.
///
/// A closure `Fn(&Event)` is one.
pub trait EventSink: Send + Sync {
    /// Takes one event. A sink cannot fail a call.
    fn emit(&self, event: &Event);

    /// How many of the events so far it could not keep or pass on.
    fn lost(&self) -> u64 {
        0
    }

    /// For a sink that exports spans: whether it exports those of this run, whose caller's span is
    /// `parent`. Sources are told so in the `traceparent` that they get.
    fn samples(&self, _run: u128, _parent: Option<TraceParent>) -> Option<bool> {
        None
    }
}

impl<F: Fn(&Event) + Send + Sync> EventSink for F {
    fn emit(&self, event: &Event) {
        self(event);
    }
}

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The run's id: 32 hexadecimal digits.
    pub run: String,
    /// Its place in the run, counted from one without gaps.
    pub number: u64,
    /// When it happened, in milliseconds since the Unix epoch.
    pub at_ms: u64,
    /// The caller's span, if the run joined a trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_parent: Option<TraceParent>,
    /// The call that it belongs to, counted from one in the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<u64>,
    /// That call's route, when it is a registered one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
    /// The host's labels for the run, on its first event.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metadata: BTreeMap<String, String>,
    /// Only with `include_payloads`: a plan, a decision's arguments (never pinned ones), a
    /// result's data or a whole error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payload: Option<Value>,
}

impl Event {
    /// An event that happens now and belongs to no call.
    pub fn new(run: impl Into<String>, number: u64, kind: EventKind) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            run: run.into(),
            number,
            at_ms: u64::try_from(now.as_millis()).unwrap_or(u64::MAX),
            trace_parent: None,
            call: None,
            route: None,
            kind,
            metadata: BTreeMap::new(),
            payload: None,
        }
    }
}

/// What happened. Each call ends with exactly one `result` or `error`, unless it is cancelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The run began.
    RunStarted {
        /// The principal's pseudonym.
        principal: Option<String>,
    },
    /// A plan is about to be executed.
    Plan {
        /// The routes that it calls.
        routes: Vec<String>,
    },
    /// Policy judged a call.
    Decision {
        /// The verdict and its grounds.
        #[serde(flatten)]
        decision: Decision,
        /// Whether the audit sink failed to take the record.
        audit_failed: bool,
    },
    /// A call needed approval.
    Approval {
        /// `approval_required` or `approval_denied`; absent when it was granted.
        refusal: Option<ErrorCode>,
    },
    /// One attempt ended.
    Attempt {
        /// Which one, counted from one.
        attempt: u32,
        /// The HTTP status, where there was one.
        status: Option<u16>,
        /// Why it failed.
        error: Option<ErrorCode>,
        /// How long it took.
        duration_ms: f64,
    },
    /// A call succeeded.
    Result {
        /// How long the whole call took.
        duration_ms: f64,
    },
    /// A call failed.
    Error {
        /// Why.
        code: ErrorCode,
        /// What became of it.
        outcome: Outcome,
        /// How long the whole call took.
        duration_ms: f64,
    },
    /// The run ended.
    RunFinished {
        /// How long it took.
        duration_ms: f64,
    },
}

impl EventKind {
    /// The value of `kind` in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::RunStarted { .. } => "run_started",
            Self::Plan { .. } => "plan",
            Self::Decision { .. } => "decision",
            Self::Approval { .. } => "approval",
            Self::Attempt { .. } => "attempt",
            Self::Result { .. } => "result",
            Self::Error { .. } => "error",
            Self::RunFinished { .. } => "run_finished",
        }
    }
}
