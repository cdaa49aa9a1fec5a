//! Events, which are written in the background so that a slow database holds up no call.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sr_model::Result;
use sr_ports::events::{Event, EventSink};
use tokio::runtime::Handle;

use crate::Postgres;
use crate::columns::{integer, key};
use crate::failure::failure;
use crate::pool::Pool;
use crate::retention::Retention;

/// Past either bound, further events are dropped.
const MOST_WAITING: usize = 50_000;
const MOST_WAITING_BYTES: usize = 64 << 20;
/// A statement takes events until it has this much.
const BATCH_BYTES: usize = 1 << 20;
/// How long an event waits for others to share its statement.
const GATHERING: Duration = Duration::from_millis(50);
const LOG_INTERVAL: Duration = Duration::from_secs(1);

impl EventSink for Postgres {
    fn emit(&self, event: &Event) {
        self.events.push(event);
    }

    fn lost(&self) -> u64 {
        self.events.state().lost
    }
}

pub(crate) struct EventQueue {
    pool: Arc<Pool>,
    state: Mutex<State>,
    /// Held by whoever writes, so that events arrive in order.
    writer: tokio::sync::Mutex<Retention>,
}

#[derive(Default)]
struct State {
    waiting: Vec<Batch>,
    count: usize,
    bytes: usize,
    is_write_planned: bool,
    lost: u64,
    /// What `lost` was at the last flush, and at the last line of the log.
    flushed: u64,
    logged: u64,
    logged_at: Option<Instant>,
    last_failure: Option<String>,
}

/// The columns of one statement.
#[derive(Default)]
struct Batch {
    runs: Vec<String>,
    numbers: Vec<i64>,
    times: Vec<i64>,
    bodies: Vec<String>,
    bytes: usize,
}

impl EventQueue {
    pub(crate) fn new(pool: Arc<Pool>, retention: Retention) -> Self {
        Self { pool, state: Mutex::default(), writer: retention.into() }
    }

    fn push(self: &Arc<Self>, event: &Event) {
        let (run, body) = (key(&event.run), serde_json::to_string(event));
        let mut state = self.state();
        match body {
            Ok(body) if state.count < MOST_WAITING && state.bytes < MOST_WAITING_BYTES => {
                (state.count, state.bytes) = (state.count + 1, state.bytes + body.len());
                let open = state.waiting.pop_if(|batch| batch.bytes < BATCH_BYTES);
                state.waiting.push(open.unwrap_or_default().with(run, event, body));
            }
            _ => state.lost += 1,
        }
        // Outside a runtime, the event waits for a later one or for a flush.
        if !state.is_write_planned
            && let Ok(runtime) = Handle::try_current()
        {
            state.is_write_planned = true;
            let queue = Arc::clone(self);
            runtime.spawn(async move {
                tokio::time::sleep(GATHERING).await;
                queue.write().await;
            });
        }
    }

    /// Writes what waits, on a task of its own: a caller who gives up must not lose the events.
    pub(crate) async fn write_now(self: &Arc<Self>) {
        let _ends_only_with_the_runtime = tokio::spawn(Arc::clone(self).write()).await;
    }

    pub(crate) async fn flush(self: &Arc<Self>) -> Result<()> {
        self.write_now().await;
        let state = &mut *self.state();
        match state.lost - mem::replace(&mut state.flushed, state.lost) {
            0 => Ok(()),
            lost => Err(failure(format!("{lost} events were lost"))),
        }
    }

    /// A failure costs all that was taken, so that a database that hangs is waited for once.
    async fn write(self: Arc<Self>) {
        let mut retention = self.writer.lock().await;
        let (batches, mut unwritten) = {
            let state = &mut *self.state();
            (state.bytes, state.is_write_planned) = (0, false);
            (mem::take(&mut state.waiting), mem::take(&mut state.count))
        };
        for batch in &batches {
            if let Err(error) = batch.insert(&self.pool).await {
                self.state().last_failure = Some(error.to_string());
                break;
            }
            unwritten -= batch.runs.len();
        }
        self.count_lost(unwritten as u64);
        if unwritten == 0 && !batches.is_empty() {
            retention.prune(&self.pool).await;
        }
    }

    /// While writes keep failing, the log gets one line a second.
    fn count_lost(&self, more: u64) {
        let state = &mut *self.state();
        state.lost += more;
        let is_due = more == 0 || state.logged_at.is_none_or(|at| at.elapsed() >= LOG_INTERVAL);
        if state.lost > state.logged && is_due {
            let events = state.lost - mem::replace(&mut state.logged, state.lost);
            let cause = state.last_failure.take().unwrap_or_else(|| "it is too slow".to_owned());
            state.logged_at = Some(Instant::now());
            tracing::warn!(events, cause, "the store lost events");
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Batch {
    fn with(mut self, run: String, event: &Event, body: String) -> Self {
        self.bytes += body.len();
        self.runs.push(run);
        self.numbers.push(integer(event.number));
        self.times.push(integer(event.at_ms));
        self.bodies.push(body);
        self
    }

    async fn insert(&self, pool: &Pool) -> Result<()> {
        const SQL: &str = "INSERT INTO schemarouter_events (run, number, at_ms, body)
            SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::text[])
            ON CONFLICT DO NOTHING";
        pool.query(SQL, &[&self.runs, &self.numbers, &self.times, &self.bodies]).await.map(drop)
    }
}
