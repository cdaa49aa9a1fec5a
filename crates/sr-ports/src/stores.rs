//! State that outlives one call: parked approvals, counters and cut results.
//!
//! Each method is one atomic step, also when several processes share the store. A store that
//! cannot be reached returns an error, and its caller then refuses the call. Whatever has
//! expired behaves as if it had never been stored.

mod approvals;
mod counters;
mod results;

pub use approvals::{
    Answer, ApprovalRecord, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer,
};
pub use counters::{Charge, Charged, CounterStore};
pub use results::{MAX_KEPT_BYTES_PER_OWNER, ResultStore};
