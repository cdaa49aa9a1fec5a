//! What stands for the store in a build without the `sqlite` feature.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures::future;
use sr_model::{Error, ErrorCode, Result};
use sr_policy::{AuditRecord, AuditSink};
use sr_ports::BoxFuture;
use sr_ports::events::{Event, EventSink};
use sr_ports::stores::{
    Answer, ApprovalStore, HealthCheck, Page, ParkedCall, RecordQuery, RecordStore,
};

use crate::{RunSummary, StoreSettings};

/// A store that can keep nothing, and says so whenever it is asked to.
#[derive(Clone, Debug)]
pub struct Store {
    lost: Arc<AtomicU64>,
}

impl Store {
    /// A handle, which touches no file.
    pub fn new(_: &StoreSettings) -> Result<Self> {
        Ok(Self { lost: Arc::default() })
    }

    /// Fails if it was given any event.
    pub async fn flush(&self) -> Result<()> {
        if self.lost() == 0 { Ok(()) } else { refusal().await }
    }

    /// Always fails.
    pub async fn runs(&self, _limit: u32) -> Result<Vec<RunSummary>> {
        refusal().await
    }

    /// Always fails.
    pub async fn events(&self, _prefix: &str) -> Result<Vec<Event>> {
        refusal().await
    }

    /// Always fails.
    pub async fn audit_records(&self, _limit: u32) -> Result<Vec<AuditRecord>> {
        refusal().await
    }
}

impl EventSink for Store {
    fn emit(&self, _: &Event) {
        self.lost.fetch_add(1, Relaxed);
    }

    fn lost(&self) -> u64 {
        self.lost.load(Relaxed)
    }
}

impl AuditSink for Store {
    fn record<'a>(&'a self, _: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        refusal()
    }
}

impl RecordStore for Store {
    fn audit<'a>(&'a self, _: &'a RecordQuery) -> BoxFuture<'a, Result<Page<AuditRecord>>> {
        refusal()
    }

    fn run_ids<'a>(&'a self, _: &'a RecordQuery) -> BoxFuture<'a, Result<Page<String>>> {
        refusal()
    }

    fn events<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Vec<Event>>> {
        refusal()
    }

    fn remember_name<'a>(&'a self, _: &'a str, _: &'a str) -> BoxFuture<'a, Result<()>> {
        refusal()
    }

    fn names<'a>(&'a self, _: &'a [String]) -> BoxFuture<'a, Result<BTreeMap<String, String>>> {
        refusal()
    }

    fn pseudonym_of<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Option<String>>> {
        refusal()
    }

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.flush())
    }
}

impl HealthCheck for Store {
    fn check(&self) -> BoxFuture<'_, Result<()>> {
        refusal()
    }
}

impl ApprovalStore for Store {
    fn park(&self, _: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        refusal()
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        refusal()
    }

    fn answer<'a>(&'a self, _: &'a str, _: Answer) -> BoxFuture<'a, Result<bool>> {
        refusal()
    }

    /// Nothing was parked, so nothing was granted.
    fn spend<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        Box::pin(future::ok(None))
    }
}

fn refusal<T: Send + 'static>() -> BoxFuture<'static, Result<T>> {
    let error = Error::new(ErrorCode::StorageFailed, "this build has no SQLite store");
    Box::pin(future::err(error.with_help("build with the `sqlite` feature")))
}
