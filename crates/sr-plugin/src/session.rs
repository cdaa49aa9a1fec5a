//! One process that is kept, and started again when it has ended.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_transport::Masker;
use tokio::time::timeout;

use crate::launch::Launch;
use crate::link::{Link, Turn};
use crate::message::Answer;

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) launch: Launch,
    pub(crate) masker: Masker,
    current: Mutex<Option<Arc<Link>>>,
    /// Held while a process starts, so that callers who arrive meanwhile share it.
    starting: tokio::sync::Mutex<()>,
}

impl Session {
    pub(crate) fn new(launch: Launch) -> Arc<Self> {
        let (current, starting) = Default::default();
        Arc::new(Self { masker: launch.masker(), launch, current, starting })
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
            loop {
                let link = self.link().await?;
                let Some(Turn { slot: _slot, writer }) = link.turn().await else { continue };
                outcome = Outcome::Unknown;
                let mut unanswered = Unanswered { session: self, link: Some(&link) };
                let answer = link.ask(writer, method, params).await?;
                unanswered.link = None;
                return Ok(answer);
            }
        };
        let answer = timeout(self.launch.timeout, exchange).await.unwrap_or_else(|_| self.late());
        let answer = answer.unwrap_or_else(|error| Err(error.with_outcome(outcome)));
        answer.map_err(|error| self.blame(error))
    }

    pub(crate) async fn stop(&self) {
        let link = {
            let _started = self.starting.lock().await;
            self.current().take()
        };
        if let Some(link) = link {
            link.stop().await;
        }
    }

    /// Names the plugin in an error, and masks it.
    pub(crate) fn blame(&self, error: Error) -> Error {
        self.masker.error(error).context(format_args!("plugin `{}`", self.launch.manifest.name))
    }

    async fn link(&self) -> Result<Arc<Link>> {
        let _starting = self.starting.lock().await;
        self.current().take_if(|link| !link.is_usable());
        if let Some(link) = self.current().clone() {
            return Ok(link);
        }
        let link = Arc::new(Link::start(&self.launch, &self.masker).await?);
        Ok(Arc::clone(self.current().insert(link)))
    }

    fn current(&self) -> MutexGuard<'_, Option<Arc<Link>>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn late(&self) -> Result<Answer> {
        let message = format!("it did not answer within {:?}", self.launch.timeout);
        Err(Error::new(ErrorCode::Timeout, message)
            .with_help("if it is only slow, raise `timeout_seconds`; a plugin flushes each reply")
            .transient(None))
    }
}

/// Retires the link of a request that fails, is late or is cancelled. The process may be stuck or
/// out of step, so it ends as soon as no other request waits for it.
struct Unanswered<'a> {
    session: &'a Session,
    link: Option<&'a Arc<Link>>,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some(link) = self.link {
            link.retire();
            self.session.current().take_if(|current| Arc::ptr_eq(current, link));
        }
    }
}
