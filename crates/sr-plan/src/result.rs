//! A plan, as it is shown, saved and run.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sr_model::{Call, Effect, Fingerprint};
use sr_policy::Verdict;

/// The calls that serve a request. It grants nothing: each call is judged when it is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The request in plain words.
    pub query: String,
    /// In the order in which they were asked for. None means that the planner abstains.
    pub calls: Vec<PlannedCall>,
    /// The parts of the request that no call serves.
    #[serde(default)]
    pub unserved: Vec<Unserved>,
}

/// One call of a [`Plan`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedCall {
    /// `tool.endpoint`.
    pub route: String,
    /// What it does to the world, for the reader. Running goes by the contract.
    pub effect: Effect,
    /// The most that policy would have granted when the plan was made.
    pub policy: Verdict,
    /// The arguments that are known.
    pub arguments: Map<String, Value>,
    /// The required arguments that are not. The plan cannot run until they are given.
    #[serde(default)]
    pub missing: Vec<String>,
    /// The fields that answer, then their records' identifiers. None means everything.
    pub fields: Vec<String>,
    /// The contract that it was made for. Any other makes the plan stale.
    pub fingerprint: Fingerprint,
    /// Why this endpoint, these arguments and these fields, a phrase each.
    #[serde(default)]
    pub reasons: Vec<String>,
    /// Reads that supply the same fields, to be tried in order if its upstream is down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<PlannedCall>,
}

impl PlannedCall {
    /// The call, which holds only for the contract that it was planned for.
    pub fn to_call(&self) -> Call {
        let call = Call::new(&self.route).args(self.arguments.clone());
        call.fields(&self.fields).expecting(self.fingerprint)
    }
}

/// A part of a request that the planner abstains on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unserved {
    /// Its words.
    pub text: String,
    /// Why nothing is planned for it.
    pub reason: String,
}
