//! How a toolbox behaves.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};

use serde::{Deserialize, Serialize};
use sr_model::Result;

use crate::{Engine, LocalFiles, ParkingListener, ScriptSettings, invalid_config};

/// Leaves room for data beside the notes of a cut result.
const LEAST_RESULT_BYTES: usize = 2_000;
/// Leaves room for a few letters beside a name's hash.
const LEAST_NAME_CHARS: usize = 20;
/// MCP allows no longer names.
const MOST_NAME_CHARS: usize = 128;

/// How a toolbox behaves. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolboxSettings {
    /// Which tools a model sees.
    pub mode: Mode,
    /// Rate limits and budgets.
    pub limits: Vec<LimitSettings>,
    /// The life of a prompt or a parked call.
    pub approval_seconds: NonZeroU32,
    /// Who is told of parked calls.
    pub parking_listener: Option<ParkingListener>,
    /// The life of a cut result's pages.
    pub cursor_seconds: NonZeroU32,
    /// The life of a file handle.
    pub file_seconds: NonZeroU32,
    /// The folders of `$path` and `save_to`.
    pub local_files: LocalFiles,
    /// The life of a staged batch.
    pub batch_seconds: NonZeroU32,
    /// The calls of one batch.
    pub max_batch_calls: usize,
    /// The program that runs scripts. Without one, a model gets no `script` tool.
    pub script_engine: Option<Engine>,
    /// The bounds of a script.
    pub scripts: ScriptSettings,
    /// The size of a page or a description; at least 2,000.
    pub max_result_bytes: usize,
    /// The size of an input schema in direct mode.
    pub max_schema_bytes: usize,
    /// The length of a tool's name in direct mode, from 20 to 128.
    pub max_name_chars: usize,
    /// Calls that one source serves at once.
    pub max_calls_per_source: NonZeroU16,
    /// Calls of one principal that may wait for one source.
    pub max_queued_calls: u16,
    /// The memory that the parsed arguments of one principal's calls may take at once.
    /// All principals together may take four times as much.
    pub max_held_bytes: usize,
}

impl ToolboxSettings {
    pub(crate) fn check(&self) -> Result<()> {
        if self.max_result_bytes < LEAST_RESULT_BYTES {
            let message = format!("`gateway.max_result_bytes` is below {LEAST_RESULT_BYTES}");
            return Err(invalid_config(message));
        }
        if !(LEAST_NAME_CHARS..=MOST_NAME_CHARS).contains(&self.max_name_chars) {
            return Err(invalid_config(format!(
                "`gateway.max_name_chars` is not between {LEAST_NAME_CHARS} and {MOST_NAME_CHARS}"
            )));
        }
        Ok(())
    }
}

impl Default for ToolboxSettings {
    fn default() -> Self {
        let seconds = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Self {
            mode: Mode::Router,
            limits: Vec::new(),
            approval_seconds: seconds(900),
            parking_listener: None,
            cursor_seconds: seconds(600),
            file_seconds: seconds(3600),
            local_files: LocalFiles::default(),
            batch_seconds: seconds(3600),
            max_batch_calls: 200,
            script_engine: None,
            scripts: ScriptSettings::default(),
            max_result_bytes: 40_000,
            max_schema_bytes: 32_000,
            max_name_chars: 64,
            max_calls_per_source: NonZeroU16::new(64).unwrap_or(NonZeroU16::MIN),
            max_queued_calls: 512,
            max_held_bytes: 128 << 20,
        }
    }
}

/// Which tools a model sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// `search`, `describe`, `read`, `write` and perhaps `script`, whatever the catalogue's size.
    Router,
    /// One tool for each permitted endpoint.
    Direct,
}

/// A rate limit or a budget: they differ only in the length of the window.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LimitSettings {
    /// How much may be spent in one window.
    pub max: u64,
    /// The length of a window, which starts with its first call.
    pub window_seconds: NonZeroU32,
    /// Who shares one counter.
    #[serde(default)]
    pub per: Per,
    /// A glob; all routes when absent.
    pub routes: Option<String>,
    /// The role of the principals whom it limits; everybody when absent.
    pub role: Option<String>,
    /// The price of an attempt by route or source; 1 when absent.
    #[serde(default)]
    pub costs: BTreeMap<String, u64>,
}

impl LimitSettings {
    /// At most `max` attempts in each window, which is at least a second long.
    pub fn new(max: u64, window_seconds: u32, per: Per) -> Self {
        let window_seconds = NonZeroU32::new(window_seconds).unwrap_or(NonZeroU32::MIN);
        Self { max, window_seconds, per, routes: None, role: None, costs: BTreeMap::new() }
    }
}

/// Who shares one counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Per {
    /// Everybody.
    #[default]
    Gateway,
    /// Each principal has one.
    Principal,
    /// Each source has one.
    Source,
    /// Each principal has one for each source.
    PrincipalAndSource,
}
