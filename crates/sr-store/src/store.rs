//! The handle, and the thread that does its work.

use std::{
    fmt::Display,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use futures::channel::oneshot;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::events::{Event, EventSink};

use crate::{
    StoreSettings,
    database::{Database, Fallible},
    traces,
};

/// Past this many unwritten events, further ones are dropped, so that a slow disk costs no memory.
const MOST_QUEUED_EVENTS: usize = 50_000;
/// Past this many, further operations fail. Their callers may have given up, and leave them queued.
const MOST_QUEUED_OPERATIONS: usize = 20_000;
const MOST_JOBS_AT_ONCE: usize = 1_000;
/// How often the log is told of lost events, and deleted rows are erased.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);

/// A store that is cheap to clone. Its work is done in order, on a thread of its own.
#[derive(Clone, Debug)]
pub struct Store {
    path: PathBuf,
    jobs: Sender<Job>,
    counts: Arc<Counts>,
}

#[derive(Debug, Default)]
struct Counts {
    queued: AtomicUsize,
    operations: AtomicUsize,
    lost: AtomicUsize,
    /// `lost` at the last flush.
    flushed: AtomicUsize,
}

enum Job {
    Event(Box<Event>),
    Work(Box<dyn FnOnce(&mut Database) + Send>),
}

impl Store {
    /// A handle to the file, which is opened when it is first used.
    pub fn new(settings: &StoreSettings) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let store = Self { path: settings.path.clone(), jobs, counts: Arc::default() };
        let (database, counts) = (Database::new(settings.clone()), Arc::clone(&store.counts));
        let (events, last_failure, logged, last_upkeep) = Default::default();
        let worker = Worker { database, counts, events, last_failure, logged, last_upkeep };
        let thread = thread::Builder::new().name("sr-store".to_owned());
        thread.spawn(move || worker.serve(&queue)).map_err(|e| store.failure(e))?;
        Ok(store)
    }

    /// Returns once every event so far is kept, or fails if any was lost since the last flush.
    pub async fn flush(&self) -> Result<()> {
        let counts = Arc::clone(&self.counts);
        self.run(move |database| {
            let lost = counts.lost.load(Relaxed);
            match lost - counts.flushed.swap(lost, Relaxed) {
                0 => Ok(()),
                lost => database.write(|_| Err(format!("{lost} events were lost").into())),
            }
        })
        .await
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Database) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
        if self.counts.operations.fetch_add(1, Relaxed) >= MOST_QUEUED_OPERATIONS {
            self.counts.operations.fetch_sub(1, Relaxed);
            return Err(self.failure("too many operations wait for it"));
        }
        let (reply, answer) = oneshot::channel();
        let job = Job::Work(Box::new(move |database| _ = reply.send(work(database))));
        self.jobs.send(job).map_err(|error| self.failure(error))?;
        answer.await.map_err(|error| self.failure(error))?.map_err(|error| self.failure(error))
    }

    fn failure(&self, cause: impl Display) -> Error {
        Error::new(ErrorCode::StorageFailed, format!("the store {}: {cause}", self.path.display()))
    }
}

impl EventSink for Store {
    fn emit(&self, event: &Event) {
        let has_room = self.counts.queued.fetch_add(1, Relaxed) < MOST_QUEUED_EVENTS;
        if !has_room || self.jobs.send(Job::Event(Box::new(event.clone()))).is_err() {
            self.counts.queued.fetch_sub(1, Relaxed);
            self.counts.lost.fetch_add(1, Relaxed);
        }
    }

    fn lost(&self) -> u64 {
        self.counts.lost.load(Relaxed) as u64
    }
}

/// The thread that owns the file.
struct Worker {
    database: Database,
    counts: Arc<Counts>,
    events: Vec<Event>,
    last_failure: Option<String>,
    /// How many lost events the log knows of.
    logged: usize,
    last_upkeep: Option<Instant>,
}

impl Worker {
    /// Events that wait together are written in one transaction, before the work that follows them.
    fn serve(mut self, queue: &Receiver<Job>) {
        loop {
            let first = match self.needs_upkeep() {
                true => queue.recv_timeout(UPKEEP_INTERVAL),
                false => queue.recv().map_err(RecvTimeoutError::from),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return self.upkeep();
            }
            for job in first.into_iter().chain(queue.try_iter().take(MOST_JOBS_AT_ONCE)) {
                match job {
                    Job::Event(event) => self.events.push(*event),
                    Job::Work(work) => {
                        self.keep_events();
                        work(&mut self.database);
                        self.counts.operations.fetch_sub(1, Relaxed);
                    }
                }
            }
            self.keep_events();
            if self.needs_upkeep()
                && self.last_upkeep.is_none_or(|at| at.elapsed() >= UPKEEP_INTERVAL)
            {
                self.upkeep();
            }
        }
    }

    fn keep_events(&mut self) {
        let events = std::mem::take(&mut self.events);
        if !events.is_empty()
            && let Err(cause) = self.database.write(|tables| traces::insert(tables, &events))
        {
            self.counts.lost.fetch_add(events.len(), Relaxed);
            self.last_failure = Some(cause.to_string());
        }
        self.counts.queued.fetch_sub(events.len(), Relaxed);
    }

    fn needs_upkeep(&self) -> bool {
        self.database.has_remains || self.counts.lost.load(Relaxed) > self.logged
    }

    fn upkeep(&mut self) {
        self.last_upkeep = Some(Instant::now());
        if self.database.has_remains {
            self.database.erase_deleted();
        }
        let lost = self.counts.lost.load(Relaxed);
        let events = lost - std::mem::replace(&mut self.logged, lost);
        if events > 0 {
            let cause = self.last_failure.take().unwrap_or_else(|| "it is too slow".to_owned());
            tracing::warn!(events, cause, "the store lost events");
        }
    }
}
