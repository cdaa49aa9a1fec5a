//! Telling somebody that a call waits for approval.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use sr_ports::stores::ParkedCall;

type Listen = Box<dyn Fn(&ParkedCall) + Send + Sync>;

/// Is told once of each call that is parked, however often its caller repeats it.
#[derive(Clone)]
pub struct ParkingListener(Arc<AssertUnwindSafe<Listen>>);

impl ParkingListener {
    /// `listen` runs on the call's own task, so it must not block.
    pub fn new(listen: impl Fn(&ParkedCall) + Send + Sync + 'static) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(listen))))
    }

    /// Tells it of `call`.
    pub fn tell(&self, call: &ParkedCall) {
        (self.0.0)(call);
    }
}

impl fmt::Debug for ParkingListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ParkingListener(..)")
    }
}
