//! One process that is kept, asked one thing at a time, and started again when it has ended.

use std::sync::Arc;

use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_transport::Masker;
use sr_transport::process::{LineReader, LineWriter, Process};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::launch::Launch;
use crate::message::{self, Answer, PROTOCOL};

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) launch: Launch,
    pub(crate) masker: Masker,
    /// A link is here only while it is in step. A request takes it out, so one that fails, is late
    /// or is cancelled drops it, which ends the process: no reply can reach the wrong caller.
    idle: Mutex<Option<Link>>,
}

impl Session {
    pub(crate) fn new(launch: Launch) -> Arc<Self> {
        Arc::new(Self { masker: launch.masker(), launch, idle: Mutex::default() })
    }

    /// A session of its own for a changed launch.
    pub(crate) fn with(&self, change: impl FnOnce(&mut Launch)) -> Arc<Self> {
        let mut launch = self.launch.clone();
        change(&mut launch);
        Self::new(launch)
    }

    /// Asks once. The deadline covers waiting for earlier requests and starting the program.
    pub(crate) async fn request(&self, method: &str, params: &Value) -> Result<RawOutput> {
        let mut outcome = Outcome::NotSent;
        let exchange = async {
            let mut idle = self.idle.lock().await;
            let running = idle.take().and_then(Link::if_running);
            let mut link = match running {
                Some(link) => link,
                None => self.start().await?,
            };
            outcome = Outcome::Unknown;
            let answer = link.ask(method, params, &self.masker).await?;
            *idle = Some(link);
            Ok(answer)
        };
        let answer = timeout(self.launch.timeout, exchange).await.unwrap_or_else(|_| self.late());
        let answer = answer.unwrap_or_else(|error| Err(error.with_outcome(outcome)));
        answer.map_err(|error| self.blame(error))
    }

    pub(crate) async fn stop(&self) {
        let link = self.idle.lock().await.take();
        if let Some(Link { mut process, writer, .. }) = link {
            drop(writer);
            process.stop().await;
        }
    }

    /// Names the plugin in an error, and masks it.
    pub(crate) fn blame(&self, error: Error) -> Error {
        self.masker.error(error).context(format_args!("plugin `{}`", self.launch.manifest.name))
    }

    async fn start(&self) -> Result<Link> {
        let (process, writer, reader) = self.launch.program().spawn()?;
        let mut link = Link { process, writer, reader, last_id: 0 };
        let answer = link.ask("initialize", &self.launch.greeting(), &self.masker).await??;
        if answer.data.get("protocol").is_none_or(|version| *version != PROTOCOL) {
            let message = format!("it does not speak version {PROTOCOL} of the plugin protocol");
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
        Ok(link)
    }

    fn late(&self) -> Result<Answer> {
        let message = format!("it did not answer within {:?}", self.launch.timeout);
        Err(Error::new(ErrorCode::Timeout, message)
            .with_help("if it is only slow, raise `timeout_seconds`; a plugin flushes each reply")
            .transient(None))
    }
}

#[derive(Debug)]
struct Link {
    process: Process,
    writer: LineWriter,
    reader: LineReader,
    last_id: u64,
}

impl Link {
    fn if_running(mut self) -> Option<Self> {
        self.process.is_running().then_some(self)
    }

    async fn ask(&mut self, method: &str, params: &Value, masker: &Masker) -> Result<Answer> {
        self.last_id += 1;
        if self.writer.write_line(message::request(self.last_id, method, params)).await.is_ok()
            && let Some(line) = self.reader.next_line().await?
        {
            return message::reply(self.last_id, &line, masker);
        }
        let status = self.process.stop().await.map(|status| format!(" ({status})"));
        let message = format!("its process ended{}", status.unwrap_or_default());
        let error = Error::new(ErrorCode::UpstreamUnreachable, message).transient(None);
        Err(match masker.text(&self.process.stderr_tail()) {
            said if said.is_empty() => error,
            said => error.with_upstream(None, said.into()),
        })
    }
}
