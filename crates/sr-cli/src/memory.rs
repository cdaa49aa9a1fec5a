//! The allocator, and when it hands freed memory back to the system.

use std::{ffi::c_long, sync::LazyLock};

use mimalloc::{MiMalloc, sys::mi_option_arena_purge_immediate_size as RETURNED_FROM_KIB};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

const EAGER_KIB: c_long = 100;
static USUAL_KIB: LazyLock<c_long> = LazyLock::new(|| mimalloc::option_get(RETURNED_FROM_KIB));

/// Hands large blocks back as soon as they are freed, until it is dropped.
///
/// That lowers the peak of an import, which never needs its buffers again. Calls do need theirs.
pub(crate) struct EagerRelease {
    usual_kib: c_long,
}

impl EagerRelease {
    pub(crate) fn begin() -> Self {
        let usual_kib = *USUAL_KIB;
        mimalloc::option_set(RETURNED_FROM_KIB, EAGER_KIB);
        Self { usual_kib }
    }
}

impl Drop for EagerRelease {
    fn drop(&mut self) {
        mimalloc::option_set(RETURNED_FROM_KIB, self.usual_kib);
    }
}
