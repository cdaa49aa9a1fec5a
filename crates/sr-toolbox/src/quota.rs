//! Memory that requests wait for, so that neither one principal nor all of them can exhaust it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use sr_model::{Error, ErrorCode, Result};
use sr_runtime::Principal;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::locked;

/// How long a call waits for memory, or for a place at its source.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Requests up to this size are not counted, so that large ones never hold them up.
const UNCOUNTED_BYTES: usize = 64 << 10;
/// How many principals can use their whole share at once.
const SHARES: usize = 4;

/// Its semaphores count KiB.
pub(crate) struct Quota {
    share_kib: u32,
    total: Arc<Semaphore>,
    shares: ByPrincipal<Semaphore>,
}

/// Room in memory, which is given back when this is dropped.
#[derive(Debug, Default)]
#[must_use]
pub struct Reservation {
    _permits: Option<[OwnedSemaphorePermit; 2]>,
}

impl Quota {
    pub(crate) fn new(share_bytes: usize) -> Self {
        let share_kib = (share_bytes >> 10).clamp(1, 1 << 26);
        let total = Arc::new(Semaphore::new(share_kib * SHARES));
        Self { share_kib: share_kib as u32, total, shares: ByPrincipal::default() }
    }

    /// A request that is larger than a share takes all of it.
    pub(crate) async fn reserve(
        &self,
        principal: Option<&Principal>,
        bytes: usize,
    ) -> Result<Reservation> {
        if bytes <= UNCOUNTED_BYTES {
            return Ok(Reservation::default());
        }
        let kib = u32::try_from(bytes >> 10).unwrap_or(u32::MAX).min(self.share_kib);
        let share = self.shares.get(principal, || Semaphore::new(self.share_kib as usize));
        let both = async {
            let own = share.acquire_many_owned(kib).await.ok()?;
            Some([own, Arc::clone(&self.total).acquire_many_owned(kib).await.ok()?])
        };
        let Ok(Some(permits)) = Box::pin(tokio::time::timeout(LONGEST_WAIT, both)).await else {
            let message = "too many large requests are under way (`gateway.max_held_bytes`)";
            return Err(Error::new(ErrorCode::BudgetExceeded, message).with_help("try again later"));
        };
        Ok(Reservation { _permits: Some(permits) })
    }
}

/// One value for each principal, for as long as somebody holds it.
pub(crate) struct ByPrincipal<T>(Mutex<HashMap<Option<String>, Weak<T>>>);

impl<T> ByPrincipal<T> {
    pub(crate) fn get(&self, principal: Option<&Principal>, new: impl FnOnce() -> T) -> Arc<T> {
        let subject = principal.map(|principal| principal.subject().to_owned());
        let mut values = locked(&self.0);
        values.get(&subject).and_then(Weak::upgrade).unwrap_or_else(|| {
            values.retain(|_, value| value.strong_count() > 0);
            let value = Arc::new(new());
            values.insert(subject, Arc::downgrade(&value));
            value
        })
    }
}

impl<T> Default for ByPrincipal<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
