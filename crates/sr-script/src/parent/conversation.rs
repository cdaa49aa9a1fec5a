//! Reads a child's messages and answers its calls. The child may be hostile.

use std::collections::{HashMap, VecDeque};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::json;
use sr_model::{Error, ErrorCode, Result, text};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

use super::{Request, failed, out_of_memory};
use crate::ScriptSettings;
use crate::message::{Message, Start};

/// All that a child may write.
const MAX_SENT_BYTES: u64 = 32 << 20;
/// Calls of any function, refused ones included.
const MAX_REQUESTS: usize = 10_000;
/// Calls that are under way, or whose answer the child has not taken.
const MAX_OPEN_CALLS: usize = 8;
const MAX_LOG_BYTES: usize = 8_000;
const MAX_MESSAGE_CHARS: usize = 1_000;

pub(super) struct Conversation<'a> {
    settings: &'a ScriptSettings,
    requests: usize,
    queued: VecDeque<Request>,
    is_waiting: bool,
    /// By call. A child can point at one of these, and cannot make up a code or an outcome.
    failures: HashMap<usize, Error>,
    logs: Vec<String>,
    log_bytes: usize,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(settings: &'a ScriptSettings) -> Self {
        Self {
            settings,
            requests: 0,
            queued: VecDeque::new(),
            is_waiting: false,
            failures: HashMap::new(),
            logs: Vec::new(),
            log_bytes: 0,
        }
    }

    /// Goes on until the script ends, and gives what it returned.
    pub(super) async fn hold<F: Future<Output = Result<String>>>(
        &mut self,
        start: &Start,
        mut input: ChildStdin,
        output: ChildStdout,
        answer: impl Fn(Request) -> F,
    ) -> Result<String> {
        let mut output = BufReader::new(output).take(MAX_SENT_BYTES);
        let (mut running, mut answers) = (FuturesUnordered::new(), VecDeque::new());
        let mut line = Vec::new();
        write(&mut input, json!(start).to_string()).await;
        loop {
            if self.is_waiting
                && let Some(answer) = answers.pop_front()
            {
                self.is_waiting = false;
                write(&mut input, answer).await;
            }
            while running.len() + answers.len() < MAX_OPEN_CALLS
                && let Some(request) = self.queued.pop_front()
            {
                let (number, answering) = (request.number, answer(request));
                running.push(async move { (number, answering.await) });
            }
            tokio::select! {
                Some((number, result)) = running.next() => {
                    answers.push_back(self.answer_line(number, result));
                }
                // What was read before the other branch won stays in `line`.
                _ = output.read_until(b'\n', &mut line) => {
                    if !line.ends_with(b"\n") {
                        return Err(cut_off(output.limit() == 0));
                    }
                    if let Some(returned) = self.receive(&std::mem::take(&mut line))? {
                        return Ok(returned);
                    }
                }
            }
        }
    }

    pub(super) fn into_logs(self) -> Vec<String> {
        self.logs
    }

    /// Gives the script's return value, once it has one.
    fn receive(&mut self, line: &[u8]) -> Result<Option<String>> {
        let message = serde_json::from_slice(line)
            .map_err(|_| failed("the script's engine sent something that is no message"))?;
        match message {
            Message::Call { .. } if self.requests == MAX_REQUESTS => {
                let message = format!("the script called more than {MAX_REQUESTS} functions");
                return Err(Error::new(ErrorCode::LimitExceeded, message));
            }
            Message::Call { function, input } => {
                self.requests += 1;
                let input = input.get().to_owned();
                self.queued.push_back(Request { number: self.requests, function, input });
            }
            Message::Log(text) => self.log(&text),
            Message::Wait => self.is_waiting = true,
            Message::Returned(value) => return Ok(Some(value.get().to_owned())),
            Message::Threw { message, line, call } => {
                let own = || failed(text::shorten(&message, MAX_MESSAGE_CHARS));
                let error = call.and_then(|call| self.failures.remove(&call)).unwrap_or_else(own);
                return Err(match line {
                    Some(line) => error.context(format!("line {line}")).with_detail("line", line),
                    None => error,
                });
            }
            Message::OutOfMemory => return Err(out_of_memory(self.settings)),
            Message::Unconfined(reason) => return Err(unconfined(&reason)),
        }
        Ok(None)
    }

    fn answer_line(&mut self, number: usize, result: Result<String>) -> String {
        match result {
            // In JSON a line break is only ever white space.
            Ok(json) => format!("[{number},null,{}]", json.replace('\n', " ")),
            Err(error) => {
                let line = json!([number, error]).to_string();
                self.failures.insert(number, error);
                line
            }
        }
    }

    fn log(&mut self, line: &str) {
        let Some(room) = MAX_LOG_BYTES.checked_sub(self.log_bytes) else { return };
        self.logs.push(text::shorten(line, room).into_owned());
        // Its quotes and comma count, so that empty lines are bounded too.
        self.log_bytes += line.len() + 3;
        if self.log_bytes > MAX_LOG_BYTES {
            self.logs.push(format!("(the log ends here, at its limit of {MAX_LOG_BYTES} bytes)"));
        }
    }
}

async fn write(input: &mut ChildStdin, mut line: String) {
    line.push('\n');
    // A child that no longer reads has ended, and its last words or its silence say why.
    let _ = input.write_all(line.as_bytes()).await;
    let _ = input.flush().await;
}

fn cut_off(is_at_limit: bool) -> Error {
    if !is_at_limit {
        return failed("the script's engine stopped without a result");
    }
    let limit = MAX_SENT_BYTES >> 20;
    let message = format!("the script's calls, logs and result are more than {limit} MiB");
    Error::new(ErrorCode::LimitExceeded, message)
}

fn unconfined(reason: &str) -> Error {
    let reason = text::shorten(reason, MAX_MESSAGE_CHARS);
    let message = format!("scripts are off, since their process cannot be confined: {reason}");
    Error::new(ErrorCode::Unsupported, message)
        .with_help("to run them all the same, set `gateway.scripts.allow_unconfined`")
}
