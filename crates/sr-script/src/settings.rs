//! The bounds of a script.

use std::num::{NonZeroU16, NonZeroU32};

use serde::Deserialize;

/// Whether scripts run, and within which bounds. Each is named as its key under `gateway.scripts`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ScriptSettings {
    /// Whether scripts run at all.
    pub enabled: bool,
    /// How long one may take, its calls included.
    pub max_seconds: NonZeroU32,
    /// The memory of its values, in MiB.
    pub max_memory_mb: NonZeroU16,
    /// How many reads it may make. Each page is one.
    pub max_calls: u32,
    /// How many scripts of one principal run at once. All together may run four times as many.
    pub max_running: NonZeroU16,
    /// Whether scripts run where the system cannot confine their process.
    pub allow_unconfined: bool,
}

impl ScriptSettings {
    /// Whether scripts are enabled, and can run on this kind of system.
    pub fn are_usable(&self) -> bool {
        let is_known = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        self.enabled && (self.allow_unconfined || (cfg!(target_os = "linux") && is_known))
    }

    pub(crate) fn max_memory_bytes(&self) -> usize {
        usize::from(self.max_memory_mb.get()).saturating_mul(1 << 20)
    }
}

impl Default for ScriptSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            max_seconds: NonZeroU32::new(30).unwrap_or(NonZeroU32::MIN),
            max_memory_mb: NonZeroU16::new(128).unwrap_or(NonZeroU16::MIN),
            max_calls: 200,
            max_running: NonZeroU16::new(4).unwrap_or(NonZeroU16::MIN),
            allow_unconfined: false,
        }
    }
}
