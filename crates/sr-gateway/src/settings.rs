//! The `gateway` section of a configuration.

use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::Path;

use serde::Deserialize;
use sr_model::Url;
use sr_runtime::Principal;
use sr_toolbox::{Engine, LimitSettings, Mode, ParkingListener, ScriptSettings, ToolboxSettings};

use crate::{AuthSettings, Mount, scripts};

/// How a gateway behaves. Each setting is named as its key under `gateway`.
///
/// ```
/// use sr_gateway::{ApiKey, GatewaySettings, LimitSettings, Per};
///
/// let mut settings = GatewaySettings::default();
/// settings.auth.api_keys.push(ApiKey::new("a-long-random-key", "build-bot"));
/// settings.limits.push(LimitSettings::new(60, 60, Per::Principal));
/// settings.elicitation = false;
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GatewaySettings {
    /// Which tools a host sees.
    pub mode: Mode,
    /// Who calls are made for where nobody authenticates.
    pub principal: Option<Principal>,
    /// The least important events that the program around the gateway should log.
    pub log: LogLevel,
    /// How callers prove who they are.
    pub auth: AuthSettings,
    /// Rate limits and budgets.
    pub limits: Vec<LimitSettings>,
    /// The URL by which hosts know `/mcp`.
    pub public_url: Option<Url>,
    /// Further values of `Host` that are accepted.
    pub allowed_hosts: Vec<String>,
    /// The origins of web pages that may call.
    pub allowed_origins: Vec<String>,
    /// Web pages that are served beside `/mcp`. No key sets them.
    #[serde(skip)]
    pub mounts: Vec<Mount>,
    /// Whether a host's user may approve a call.
    pub elicitation: bool,
    /// The life of a prompt or a parked call.
    pub approval_seconds: NonZeroU32,
    /// Who is told of parked calls. No key sets it.
    #[serde(skip)]
    pub parking_listener: Option<ParkingListener>,
    /// The life of a cut result's pages.
    pub cursor_seconds: NonZeroU32,
    /// The life of a file handle.
    pub file_seconds: NonZeroU32,
    /// The folders of `$path` and `save_to`. A configuration has them in a section of their own.
    #[serde(skip)]
    pub local_files: crate::LocalFiles,
    /// The life of a staged batch.
    pub batch_seconds: NonZeroU32,
    /// The calls of one batch.
    pub max_batch_calls: usize,
    /// Whether scripts run, and their bounds. Unset, they are off; `schemarouter serve` turns
    /// them on for stdio.
    #[serde(deserialize_with = "scripts::read")]
    pub scripts: Option<ScriptSettings>,
    /// The program that runs scripts, without which they are off. No key sets it.
    #[serde(skip)]
    pub script_engine: Option<Engine>,
    /// How long shutdown goes on serving after `/readyz` has begun to fail. Unset, it is 5 where
    /// a load balancer may be in front, and else 0.
    pub drain_delay_seconds: Option<u32>,
    /// How long shutdown then waits for calls.
    pub drain_seconds: NonZeroU32,
    /// The size of a page or a description; at least 2,000.
    pub max_result_bytes: usize,
    /// The size of an input schema in direct mode.
    pub max_schema_bytes: usize,
    /// The length of a tool's name in direct mode, from 20 to 128.
    pub max_name_chars: usize,
    /// The size of a request.
    pub max_request_bytes: NonZeroUsize,
    /// The memory that one principal's large calls may take, and also all unread replies.
    pub max_held_bytes: usize,
    /// Calls that one source serves at once.
    pub max_calls_per_source: NonZeroU16,
    /// Calls of one principal that may wait for one source.
    pub max_queued_calls: u16,
    /// HTTP connections.
    pub max_connections: NonZeroU16,
    /// Sessions of the protocol's earlier revisions.
    pub max_sessions: usize,
}

impl GatewaySettings {
    /// Reads relative paths from `folder`, as a configuration file means them.
    #[must_use]
    pub fn relative_to(mut self, folder: &Path) -> Self {
        if let Some(jwt) = &mut self.auth.jwt {
            jwt.jwks_file = jwt.jwks_file.take().map(|path| folder.join(path));
            jwt.tls = std::mem::take(&mut jwt.tls).relative_to(folder);
        }
        self
    }

    /// Whether hosts know the gateway by a name that is not its address.
    pub(crate) fn is_proxied(&self) -> bool {
        self.public_url.is_some() || !self.allowed_hosts.is_empty()
    }

    pub(crate) fn toolbox(&self) -> ToolboxSettings {
        let mut tools = ToolboxSettings::default();
        tools.mode = self.mode;
        tools.limits = self.limits.clone();
        tools.approval_seconds = self.approval_seconds;
        tools.parking_listener = self.parking_listener.clone();
        tools.cursor_seconds = self.cursor_seconds;
        tools.file_seconds = self.file_seconds;
        tools.local_files = self.local_files.clone();
        tools.batch_seconds = self.batch_seconds;
        tools.max_batch_calls = self.max_batch_calls;
        tools.scripts = self.scripts.clone().unwrap_or_else(|| scripts::switched(false));
        tools.script_engine = self.script_engine.clone();
        tools.max_result_bytes = self.max_result_bytes;
        tools.max_schema_bytes = self.max_schema_bytes;
        tools.max_name_chars = self.max_name_chars;
        tools.max_held_bytes = self.max_held_bytes;
        tools.max_calls_per_source = self.max_calls_per_source;
        tools.max_queued_calls = self.max_queued_calls;
        tools
    }
}

impl Default for GatewaySettings {
    fn default() -> Self {
        let tools = ToolboxSettings::default();
        Self {
            mode: tools.mode,
            limits: tools.limits,
            approval_seconds: tools.approval_seconds,
            parking_listener: tools.parking_listener,
            cursor_seconds: tools.cursor_seconds,
            file_seconds: tools.file_seconds,
            local_files: tools.local_files,
            batch_seconds: tools.batch_seconds,
            max_batch_calls: tools.max_batch_calls,
            scripts: None,
            script_engine: None,
            max_result_bytes: tools.max_result_bytes,
            max_schema_bytes: tools.max_schema_bytes,
            max_name_chars: tools.max_name_chars,
            max_held_bytes: tools.max_held_bytes,
            max_calls_per_source: tools.max_calls_per_source,
            max_queued_calls: tools.max_queued_calls,
            principal: None,
            log: LogLevel::Info,
            auth: AuthSettings::default(),
            public_url: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            mounts: Vec::new(),
            elicitation: true,
            drain_delay_seconds: None,
            drain_seconds: NonZeroU32::new(30).unwrap_or(NonZeroU32::MIN),
            max_request_bytes: NonZeroUsize::new(4 << 20).unwrap_or(NonZeroUsize::MIN),
            max_connections: NonZeroU16::new(4096).unwrap_or(NonZeroU16::MIN),
            max_sessions: 1000,
        }
    }
}

/// How much is logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    /// Nothing.
    Off,
    /// What an operator must attend to.
    Warn,
    /// Also starts, reloads, refused requests and failed calls.
    Info,
    /// Also every successful call.
    Debug,
}
