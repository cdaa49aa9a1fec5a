//! One running process of a plugin, and the requests that wait for its replies.

use std::collections::HashMap;
use std::sync::{Mutex as SyncMutex, MutexGuard as SyncGuard, PoisonError};

use serde_json::Value;
use sr_model::{Error, ErrorCode, Result};
use sr_transport::Masker;
use sr_transport::process::{LineReader, LineWriter, Process};
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit, oneshot};

use crate::launch::Launch;
use crate::message::{self, Answer, CONCURRENCY, MAX_CONCURRENCY, PROTOCOL};

/// Dropping it ends the process.
#[derive(Debug)]
pub(crate) struct Link {
    name: String,
    masker: Masker,
    process: Mutex<Process>,
    /// Empty once a write was cut short, since half a line cannot be taken back.
    writer: Mutex<Option<LineWriter>>,
    /// Whichever request holds this reads for all of them.
    reader: Mutex<LineReader>,
    /// One for each request that the plugin takes at a time. Closed once the link is retired.
    slots: Semaphore,
    capacity: u32,
    requests: SyncMutex<Requests>,
}

#[derive(Debug, Default)]
struct Requests {
    last_id: u64,
    /// Calls and decisions, which are made for somebody, unlike `initialize` and `describe`.
    calls_sent: usize,
    waiting: HashMap<u64, oneshot::Sender<Result<Answer>>>,
    last_call: Option<u64>,
}

/// The right to send one request.
pub(crate) struct Turn<'a> {
    pub(crate) slot: SemaphorePermit<'a>,
    pub(crate) writer: MutexGuard<'a, Option<LineWriter>>,
}

impl Link {
    pub(crate) async fn start(launch: &Launch, masker: &Masker) -> Result<Self> {
        let (process, writer, reader) = launch.program().spawn()?;
        let link = Self {
            name: launch.manifest.name.clone(),
            masker: masker.clone(),
            process: Mutex::new(process),
            writer: Mutex::new(Some(writer)),
            reader: Mutex::new(reader),
            slots: Semaphore::new(0),
            capacity: 0,
            requests: SyncMutex::default(),
        };
        let answer = link.ask(link.writer.lock().await, "initialize", &launch.greeting()).await??;
        if answer.data.get("protocol").is_none_or(|version| *version != PROTOCOL) {
            let message = format!("it does not speak version {PROTOCOL} of the plugin protocol");
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
        let offered = answer.data.get(CONCURRENCY).and_then(Value::as_u64).unwrap_or(1);
        let capacity = offered.clamp(1, MAX_CONCURRENCY.into()) as u32;
        link.slots.add_permits(capacity as usize);
        Ok(Self { capacity, ..link })
    }

    /// Whether it takes new requests. A process that has ended unnoticed is logged.
    pub(crate) fn is_usable(&self) -> bool {
        if let (false, Ok(mut process)) = (self.slots.is_closed(), self.process.try_lock())
            && !process.is_running()
        {
            process.log_exit(&self.name, &self.masker);
            self.retire();
        }
        !self.slots.is_closed()
    }

    /// Takes no more requests. Those that were sent still get their replies.
    pub(crate) fn retire(&self) {
        self.slots.close();
    }

    /// `None` if the link was retired in the meantime.
    pub(crate) async fn turn(&self) -> Option<Turn<'_>> {
        let (slot, writer) = (self.slots.acquire().await.ok()?, self.writer.lock().await);
        if writer.is_none() {
            self.retire();
        }
        (!self.slots.is_closed()).then_some(Turn { slot, writer })
    }

    /// Sends a request and waits for its reply. An error means that the link is of no more use.
    pub(crate) async fn ask(
        &self,
        mut writer: MutexGuard<'_, Option<LineWriter>>,
        method: &str,
        params: &Value,
    ) -> Result<Answer> {
        let (id, mut reply) = self.requests().open(matches!(method, "call" | "decide"));
        let write = async move {
            let Some(mut taken) = writer.take() else { return };
            if taken.write_line(message::request(id, method, params)).await.is_ok() {
                *writer = Some(taken);
            }
        };
        let read = async {
            let mut reader = tokio::select! {
                biased;
                reply = &mut reply => return reply.unwrap_or_else(|_| Err(ended())),
                reader = self.reader.lock() => reader,
            };
            loop {
                if let Ok(reply) = reply.try_recv() {
                    return reply;
                }
                if let Err(fault) = self.deliver_one(&mut reader).await {
                    self.fail_all(&fault);
                }
            }
        };
        // A plugin may not read on until its earlier replies have been read.
        let write = async {
            write.await;
            std::future::pending().await
        };
        tokio::select! { biased; never = write => never, reply = read => reply }
    }

    /// Waits for the requests that were sent, and then lets the process leave.
    pub(crate) async fn stop(&self) {
        let _all = self.slots.acquire_many(self.capacity).await;
        self.retire();
        self.writer.lock().await.take();
        self.process.lock().await.stop().await;
    }

    async fn deliver_one(&self, reader: &mut LineReader) -> Result<()> {
        let Some(line) = reader.next_line().await? else {
            self.retire();
            let (mut process, may_quote) = (self.process.lock().await, self.has_one_caller());
            return Err(process.report_exit(&self.name, &self.masker, may_quote).await);
        };
        let delivered = message::reply(&line, &self.masker).and_then(|(id, answer)| {
            let waiting = id.and_then(|id| self.requests().waiting.remove(&id));
            // Its caller may have gone.
            let _ = waiting.ok_or("does not carry the request's id")?.send(Ok(answer));
            Ok(())
        });
        let quoted = || self.has_one_caller().then_some(line.as_slice());
        delivered.map_err(|fault| message::malformed(&fault, quoted(), &self.masker))
    }

    /// Whether all that the process writes can only be about the one request that waits.
    fn has_one_caller(&self) -> bool {
        let Requests { calls_sent, waiting, last_call, .. } = &*self.requests();
        let is_own = waiting.len() == 1 && last_call.is_some_and(|id| waiting.contains_key(&id));
        *calls_sent == 0 || (*calls_sent == 1 && is_own)
    }

    fn fail_all(&self, fault: &Error) {
        self.retire();
        for (_, waiting) in self.requests().waiting.drain() {
            let _ = waiting.send(Err(fault.clone()));
        }
    }

    fn requests(&self) -> SyncGuard<'_, Requests> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Requests {
    fn open(&mut self, is_call: bool) -> (u64, oneshot::Receiver<Result<Answer>>) {
        let (sender, receiver) = oneshot::channel();
        self.last_id += 1;
        self.waiting.insert(self.last_id, sender);
        if is_call {
            (self.calls_sent, self.last_call) = (self.calls_sent + 1, Some(self.last_id));
        }
        (self.last_id, receiver)
    }
}

fn ended() -> Error {
    Error::new(ErrorCode::UpstreamUnreachable, "its process ended").transient(None)
}
