//! What a list of runs shows of each.

use serde::{Deserialize, Serialize};
use sr_model::ErrorCode;

/// One run in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunSummary {
    /// The run's id.
    pub id: String,
    /// When it began, in milliseconds since the Unix epoch.
    pub started_at_ms: u64,
    /// The routes that it called or tried to.
    pub routes: Vec<String>,
    /// Why calls of it failed.
    pub errors: Vec<ErrorCode>,
}
