//! The open connections, and which of them must go: idle ones, and those whose replies are not read.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Deref;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use sr_runtime::Principal;
use sr_toolbox::{Toolbox, UnreadReply};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;

use crate::{Gateway, locked};

const TICK: Duration = Duration::from_secs(1);
/// How long a connection may be idle, or take over a request's head. It outlasts the minute for
/// which load balancers keep theirs.
const IDLE_SECONDS: u64 = 75;
/// Before this, a connection is not counted as idle or as stalled.
const GRACE_SECONDS: u64 = 2;
/// How long a reply may take while unread replies take too much memory.
const SLOW_SECONDS: u64 = 30;
/// A smaller reply goes into the socket at once, and holds back no call.
const SMALL_REPLY_BYTES: usize = 64 << 10;

/// A connection's phases. When there is no room, the first goes first and the last never.
const IDLE: u8 = 0;
const REPLYING: u8 = 1;
const WORKING: u8 = 2;

pub(super) struct Connections {
    places: Arc<Semaphore>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// By address.
    open: Mutex<HashMap<usize, Arc<Connection>>>,
    /// Seconds since the start. Requests read this instead of the system's clock.
    now: AtomicU64,
}

pub(super) struct Connection {
    shared: Arc<Shared>,
    task: OnceLock<AbortHandle>,
    /// A hash of the latest principal; zero until a request has been let in.
    caller: AtomicU64,
    phase: AtomicU8,
    phase_since: AtomicU64,
    progress_at: AtomicU64,
    reply_bytes: AtomicUsize,
    unread: Mutex<Option<UnreadReply>>,
}

/// A connection's place, until it is dropped.
pub(super) struct Place {
    connection: Arc<Connection>,
    _permit: Option<OwnedSemaphorePermit>,
}

/// A connection that has a request, until it is dropped.
pub(super) struct Busy(Arc<Connection>);

impl Connections {
    pub(super) fn new(most: usize) -> Self {
        Self { places: Arc::new(Semaphore::new(most)), shared: Arc::default() }
    }

    /// Waits for a place, and closes a spare connection to make one.
    pub(super) async fn admit(&self) -> Place {
        let mut permit = Arc::clone(&self.places).try_acquire_owned().ok();
        while permit.is_none() {
            self.close_spare();
            let freed = tokio::time::timeout(TICK, Arc::clone(&self.places).acquire_owned());
            permit = freed.await.ok().and_then(Result::ok);
        }
        let connection = Arc::new(Connection {
            shared: Arc::clone(&self.shared),
            task: OnceLock::new(),
            caller: AtomicU64::new(0),
            phase: AtomicU8::new(IDLE),
            phase_since: self.shared.now.load(Relaxed).into(),
            progress_at: AtomicU64::new(0),
            reply_bytes: AtomicUsize::new(0),
            unread: Mutex::default(),
        });
        locked(&self.shared.open).insert(Arc::as_ptr(&connection).addr(), Arc::clone(&connection));
        Place { connection, _permit: permit }
    }

    /// Closes an idle connection, a stranger's if there is one, or else a stream. Among equals it
    /// takes the oldest of whoever has most.
    pub(super) fn close_spare(&self) {
        let open = self.open();
        let counts = totals(&open, |_| 1);
        let spare = open.iter().filter(|it| {
            let is_quiet =
                it.age(&it.phase_since) >= GRACE_SECONDS && it.reply_bytes.load(Relaxed) == 0;
            is_quiet && it.phase.load(Relaxed) != WORKING
        });
        let first = spare.min_by_key(|it| {
            let caller = it.caller.load(Relaxed);
            let held = Reverse(counts.get(&caller));
            (it.phase.load(Relaxed), caller != 0, held, it.phase_since.load(Relaxed))
        });
        first.into_iter().for_each(|connection| connection.close());
    }

    /// Keeps the time, and closes what has outstayed it.
    pub(super) async fn watch(&self, gateway: &Gateway) -> Infallible {
        let started = Instant::now();
        loop {
            tokio::time::sleep(TICK).await;
            self.shared.now.store(started.elapsed().as_secs(), Relaxed);
            let mut open = self.open();
            for it in &open {
                let is_idle = it.phase.load(Relaxed) == IDLE;
                let since = if is_idle { &it.phase_since } else { &it.progress_at };
                if (is_idle || it.reply_bytes.load(Relaxed) > 0) && it.age(since) > IDLE_SECONDS {
                    it.close();
                }
            }
            open.retain(|it| it.reply_bytes.load(Relaxed) > 0);
            shed_unread(open, gateway.state().settings.max_held_bytes);
        }
    }

    /// Gives idle connections a moment for a last request, whose reply tells them to close.
    pub(super) async fn wait_for_idle_ones(&self) {
        let started = Instant::now();
        while started.elapsed() < TICK
            && self.open().iter().any(|it| it.phase.load(Relaxed) == IDLE)
        {
            tokio::time::sleep(TICK / 50).await;
        }
    }

    fn open(&self) -> Vec<Arc<Connection>> {
        locked(&self.shared.open).values().cloned().collect()
    }
}

impl Drop for Connections {
    fn drop(&mut self) {
        self.open().iter().for_each(|connection| connection.close());
    }
}

/// While replies take more than `max_bytes`, closes the connections of stalled and slow readers,
/// starting with the principal who holds most.
fn shed_unread(mut replying: Vec<Arc<Connection>>, max_bytes: usize) {
    let held = totals(&replying, |it| it.reply_bytes.load(Relaxed));
    let mut total: usize = held.values().sum();
    replying.retain(|it| {
        it.age(&it.progress_at) >= GRACE_SECONDS || it.age(&it.phase_since) > SLOW_SECONDS
    });
    replying.sort_by_cached_key(|it| {
        (Reverse(held.get(&it.caller.load(Relaxed))), it.progress_at.load(Relaxed))
    });
    for connection in replying {
        if total <= max_bytes {
            break;
        }
        let bytes = connection.reply_bytes.load(Relaxed);
        tracing::warn!(bytes, "a reply that was not read is dropped (`gateway.max_held_bytes`)");
        total = total.saturating_sub(bytes);
        connection.close();
    }
}

/// The sum of `amount` for each caller.
fn totals(open: &[Arc<Connection>], amount: fn(&Connection) -> usize) -> HashMap<u64, usize> {
    let mut totals = HashMap::new();
    open.iter().for_each(|it| *totals.entry(it.caller.load(Relaxed)).or_default() += amount(it));
    totals
}

impl Connection {
    pub(super) fn begin_request(self: &Arc<Self>) -> Busy {
        self.enter(WORKING);
        Busy(Arc::clone(self))
    }

    pub(super) fn serves(&self, principal: Option<&Principal>, toolbox: &Toolbox) {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let caller = hasher.hash_one(principal.map(Principal::subject)) | 1;
        if self.caller.swap(caller, Relaxed) != caller {
            *locked(&self.unread) = Some(toolbox.unread_reply(principal));
        }
    }

    pub(super) fn holds_reply(&self, bytes: usize) {
        self.enter(REPLYING);
        self.count_reply(bytes);
    }

    fn count_reply(&self, bytes: usize) {
        if self.reply_bytes.swap(bytes, Relaxed).max(bytes) > SMALL_REPLY_BYTES
            && let Some(unread) = &mut *locked(&self.unread)
        {
            unread.set_bytes(if bytes > SMALL_REPLY_BYTES { bytes } else { 0 });
        }
    }

    pub(super) fn makes_progress(&self) {
        self.progress_at.store(self.shared.now.load(Relaxed), Relaxed);
    }

    fn enter(&self, phase: u8) {
        self.phase_since.store(self.shared.now.load(Relaxed), Relaxed);
        self.phase.store(phase, Relaxed);
    }

    fn age(&self, since: &AtomicU64) -> u64 {
        self.shared.now.load(Relaxed).saturating_sub(since.load(Relaxed))
    }

    fn close(&self) {
        self.task.get().into_iter().for_each(AbortHandle::abort);
    }
}

impl Place {
    pub(super) fn connection(&self) -> Arc<Connection> {
        Arc::clone(&self.connection)
    }

    pub(super) fn spawn(self, serving: impl Future + Send + 'static) {
        let connection = self.connection();
        let task = tokio::spawn(async move {
            let _place = self;
            serving.await;
        });
        connection.task.get_or_init(|| task.abort_handle());
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        locked(&self.connection.shared.open).remove(&Arc::as_ptr(&self.connection).addr());
    }
}

impl Deref for Busy {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.count_reply(0);
        self.enter(IDLE);
    }
}
