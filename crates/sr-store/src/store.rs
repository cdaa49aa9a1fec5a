//! The handle, and the thread that does its work.

use std::{
    fmt::Display,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, Sender},
    },
    thread,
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
const MOST_JOBS_AT_ONCE: usize = 1_000;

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
    lost: AtomicUsize,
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
        let worker = thread::Builder::new().name("sr-store".to_owned());
        worker.spawn(move || serve(database, &queue, &counts)).map_err(|e| store.failure(e))?;
        Ok(store)
    }

    /// Returns once every event so far is kept, or fails if any was lost since the last flush.
    pub async fn flush(&self) -> Result<()> {
        let counts = Arc::clone(&self.counts);
        self.run(move |database| match counts.lost.swap(0, Relaxed) {
            0 => Ok(()),
            lost => database.write(|_| Err(format!("{lost} events were lost").into())),
        })
        .await
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Database) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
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
}

/// Events that wait together are written in one transaction, before the work that follows them.
fn serve(mut database: Database, queue: &Receiver<Job>, counts: &Counts) {
    let mut events = Vec::new();
    while let Ok(first) = queue.recv() {
        for job in [first].into_iter().chain(queue.try_iter().take(MOST_JOBS_AT_ONCE)) {
            match job {
                Job::Event(event) => events.push(*event),
                Job::Work(work) => {
                    keep(&mut database, &mut events, counts);
                    work(&mut database);
                }
            }
        }
        keep(&mut database, &mut events, counts);
    }
}

fn keep(database: &mut Database, events: &mut Vec<Event>, counts: &Counts) {
    if !events.is_empty() && database.write(|tables| traces::insert(tables, events)).is_err() {
        counts.lost.fetch_add(events.len(), Relaxed);
    }
    counts.queued.fetch_sub(events.len(), Relaxed);
    events.clear();
}
