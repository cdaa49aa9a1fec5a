//! State that outlives one call: records, parked approvals, counters and cut results.
//!
//! Each method is one atomic step, also when several processes share the store. A store that
//! cannot be reached returns an error, and its caller then refuses the call. Whatever has
//! expired behaves as if it had never been stored.

mod approvals;
mod counters;
mod health;
mod query;
mod records;
mod results;

pub use approvals::{
    Answer, ApprovalRecord, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer,
};
pub use counters::{Charge, Charged, CounterStore};
pub use health::HealthCheck;
pub use query::{Cursor, Page, RecordQuery};
pub use records::{RecordStore, RunSummary};
pub use results::{MAX_KEPT_BYTES_PER_OWNER, ResultStore};
