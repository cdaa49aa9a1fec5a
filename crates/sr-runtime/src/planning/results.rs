//! What running a plan gives back.

use serde::{Serialize, Serializer, ser::SerializeStruct};
use sr_model::{Error, ErrorCode, Result};
use sr_plan::PlannedCall;

use crate::{Failure, Output};

/// What became of each call of a plan. It serialises as `{"ok", "results"}`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlanResults {
    /// In the plan's order.
    pub steps: Vec<Step>,
}

/// What became of one planned call. It serialises as a call's reply does, with its route.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The endpoint that answered or failed.
    pub route: String,
    /// The planned route, if a fallback answered. The data then has the fallback's own field ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_place_of: Option<String>,
    /// The reply. An error's outcome says whether anything was sent.
    #[serde(flatten, serialize_with = "reply")]
    pub result: Result<Output>,
}

impl PlanResults {
    /// Whether every call succeeded.
    pub fn is_ok(&self) -> bool {
        self.steps.iter().all(|step| step.result.is_ok())
    }
}

impl Step {
    pub(super) fn new(call: &PlannedCall, result: Result<Output>) -> Self {
        Self { route: call.route.clone(), in_place_of: None, result }
    }

    /// A call that was not made. It takes the code of the failure that stopped it.
    pub(super) fn skipped(call: &PlannedCall, cause: ErrorCode) -> Self {
        let message = format!("`{}` was not called, since an earlier call failed", call.route);
        Self::new(call, Err(Error::new(cause, message).with_detail("skipped", true)))
    }
}

impl Serialize for PlanResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("PlanResults", 2)?;
        object.serialize_field("ok", &self.is_ok())?;
        object.serialize_field("results", &self.steps)?;
        object.end()
    }
}

fn reply<S: Serializer>(result: &Result<Output>, serializer: S) -> Result<S::Ok, S::Error> {
    match result {
        Ok(output) => output.serialize(serializer),
        Err(error) => Failure(error).serialize(serializer),
    }
}
