//! What passes through the pipe, one line at a time.
//!
//! The parent writes a [`Start`], and the child then writes [`Message`]s. Both sides count calls
//! from 1. For each [`Message::Wait`] the parent writes one answer, `[number, error, result]`, so
//! the two never write at once and cannot block each other.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The last argument of a child. Its number is the version of these messages.
pub(crate) const CHILD_ARGUMENT: &str = "--script-engine-1";

#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) code: String,
    pub(crate) max_memory_bytes: usize,
    pub(crate) max_seconds: u32,
    pub(crate) allow_unconfined: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Message {
    Call {
        function: Function,
        input: Box<RawValue>,
    },
    Log(String),
    /// The script can do nothing until a call is answered.
    Wait,
    Returned(Box<RawValue>),
    Threw {
        message: String,
        line: Option<u32>,
        /// The call whose failure was not caught, if that is what was thrown.
        call: Option<usize>,
    },
    OutOfMemory,
    /// The child could not be confined, for this reason, and ran nothing.
    Unconfined(String),
}

/// What a script can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    /// `read`, with `{route, arguments}` and its options.
    Read,
    /// `stage`, with `{route, arguments}` and its options.
    Stage,
    /// `search`, with `{query}` and its options.
    Search,
    /// `describe`, with `{route}` and its options.
    Describe,
    /// `files.text` or `files.bytes`, with `{file}`. The answer is the content in base64.
    GetFile,
    /// `files.put`, with `{file}`, a file value that holds `$text` or `$base64`.
    PutFile,
}
