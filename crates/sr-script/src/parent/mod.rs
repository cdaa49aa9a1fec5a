//! The parent's side: it starts a child, bounds it, and ends it.

mod conversation;

use std::time::Duration;

use sr_model::{Error, ErrorCode, Result};

use self::conversation::Conversation;
use crate::message::Start;
use crate::{Engine, Function, ScriptSettings};

const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(25);
/// What a child's process may take beside its values and a copy of them on its way through the pipe.
const PROCESS_BYTES: usize = 64 << 20;

/// A call that a script makes. It is as untrusted as the script.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// Counts the script's calls from 1, in the order in which it made them.
    pub number: usize,
    /// What it asks for.
    pub function: Function,
    /// JSON text.
    pub input: String,
}

/// How a script ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ended {
    /// The JSON text of what it returned, or why it failed.
    pub result: Result<String>,
    /// Its first lines of `console.log`.
    pub logs: Vec<String>,
}

impl Engine {
    /// Runs `code`, the body of an async function. `answer` gives the JSON text of each call's
    /// result, or the error that it throws, and is awaited for several calls at once.
    ///
    /// Dropping the future ends the child, and drops the answers that are under way.
    pub async fn run<F: Future<Output = Result<String>>>(
        &self,
        code: String,
        settings: &ScriptSettings,
        answer: impl Fn(Request) -> F,
    ) -> Ended {
        let mut child = match self.spawn() {
            Ok(child) => child,
            Err(cause) => {
                let error = failed(format!("the script's engine cannot be started: {cause}"));
                return Ended { result: Err(error), logs: Vec::new() };
            }
        };
        let start = Start {
            code,
            max_memory_bytes: settings.max_memory_bytes(),
            max_seconds: settings.max_seconds.get(),
            allow_unconfined: settings.allow_unconfined,
        };
        let mut conversation = Conversation::new(settings);
        let (pid, pipes) = (child.id(), child.stdin.take().zip(child.stdout.take()));
        let talk = async {
            let (input, output) = pipes.ok_or_else(|| failed("the engine has no pipe"))?;
            conversation.hold(&start, input, output, answer).await
        };
        let seconds = start.max_seconds;
        let result = tokio::select! {
            result = talk => result,
            () = outgrows_memory(pid, start.max_memory_bytes) => Err(out_of_memory(settings)),
            () = tokio::time::sleep(Duration::from_secs(seconds.into())) => {
                let message = format!(
                    "the script took more than {seconds} seconds (`gateway.scripts.max_seconds`)"
                );
                Err(Error::new(ErrorCode::Timeout, message))
            }
        };
        let _has_ended_already = child.kill().await;
        Ended { result, logs: conversation.into_logs() }
    }
}

/// The engine keeps to its own limit. This catches one that has been taken over, where the system
/// shows a process's size.
async fn outgrows_memory(pid: Option<u32>, max_bytes: usize) {
    let resident_kib = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", pid?)).ok()?;
        let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        size.split_whitespace().next()?.parse::<usize>().ok()
    };
    let max_kib = max_bytes.saturating_mul(2).saturating_add(PROCESS_BYTES) >> 10;
    loop {
        tokio::time::sleep(MEMORY_CHECK_INTERVAL).await;
        if resident_kib().is_some_and(|kib| kib > max_kib) {
            return;
        }
    }
}

fn out_of_memory(settings: &ScriptSettings) -> Error {
    let message = format!(
        "the script needs more than {} MiB (`gateway.scripts.max_memory_mb`)",
        settings.max_memory_mb
    );
    Error::new(ErrorCode::LimitExceeded, message).with_help("read less, by selecting `fields`")
}

fn failed(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::ScriptFailed, message)
}
