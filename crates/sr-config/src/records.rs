//! Where a configured router keeps what happened.

use std::sync::Arc;

use schemarouter::{RouterBuilder, policy::AuditMode};
use sr_model::Result;
use sr_otel::Exporter;
use sr_ports::stores::{ApprovalStore, CounterStore, HealthCheck, RecordStore, ResultStore};
use sr_redis::Redis;
use sr_store::{Store, StoreSettings};

use crate::{Config, database::Database, invalid_config};

/// The stores and the span exporter of a configuration. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Records {
    store: Store,
    database: Option<Database>,
    /// Whether the configuration has a `store` section.
    is_recording: bool,
    redis: Option<Redis>,
    exporter: Option<Exporter>,
}

impl Records {
    /// Starts what `config` asks for. The store's file is not touched until it is needed.
    pub(crate) fn start(config: &Config) -> Result<Self> {
        let mut store = config.store.clone().unwrap_or_default();
        store.path = config.folder().join(store.path);
        let otel = config.otel.clone().map(|mut otel| {
            otel.tls = otel.tls.relative_to(config.folder());
            otel
        });
        let exporter = Exporter::with_variables(otel.as_ref(), |name| std::env::var(name).ok())?;
        let redis = config.redis.as_ref().map(Redis::new).transpose()?;
        let (database, is_recording) = (config.database.clone(), config.store.is_some());
        Ok(Self { store: Store::new(&store)?, database, is_recording, redis, exporter })
    }

    /// Makes a router record its runs. Without a `store` section only parked calls are stored.
    pub(crate) fn attach(
        &self,
        mut router: RouterBuilder,
        store: Option<&StoreSettings>,
        audit: AuditMode,
    ) -> Result<RouterBuilder> {
        if let Some(settings) = store {
            let sink = self.chosen();
            router = router
                .audit_sink(sink.clone())
                .event_sink(sink)
                .include_payloads(settings.include_payloads);
        } else if audit == AuditMode::Strict {
            return Err(invalid_config("`audit: strict` needs a `store` to keep the records")
                .with_help("add `store: {path: schemarouter.db}`"));
        }
        if let Some(exporter) = &self.exporter {
            router = router.event_sink(Arc::new(exporter.clone()));
        }
        Ok(router.audit(audit))
    }

    /// Where traces and audit records are kept, if the configuration has a `store`.
    pub fn record_store(&self) -> Option<Arc<dyn RecordStore>> {
        self.is_recording.then(|| self.chosen())
    }

    /// The stores that the configuration names, under their keys: `store` and `redis`.
    pub fn health_checks(&self) -> Vec<(&'static str, Arc<dyn HealthCheck>)> {
        let store = self.record_store().map(|store| ("store", store as _));
        let redis = self.redis.clone().map(|redis| ("redis", Arc::new(redis) as _));
        store.into_iter().chain(redis).collect()
    }

    /// The SQLite store. With `store.url` it is not in use: see [`record_store`](Self::record_store).
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Where calls are parked: in PostgreSQL if that is the store, else in Redis, else in SQLite.
    pub fn approvals(&self) -> Arc<dyn ApprovalStore> {
        match (&self.database, &self.redis) {
            (Some(database), _) => Arc::clone(&database.approvals),
            (None, Some(redis)) => Arc::new(redis.clone()),
            (None, None) => Arc::new(self.store.clone()),
        }
    }

    /// The counters that replicas share, if there is a Redis.
    pub fn counters(&self) -> Option<Arc<dyn CounterStore>> {
        Some(Arc::new(self.redis.clone()?))
    }

    /// The cut results that replicas share, if there is a Redis.
    pub fn results(&self) -> Option<Arc<dyn ResultStore>> {
        Some(Arc::new(self.redis.clone()?))
    }

    /// Returns once every event so far is kept and exported, or says why some were not.
    pub async fn flush(&self) -> Result<()> {
        let kept = self.chosen().flush().await;
        match &self.exporter {
            Some(exporter) => kept.and(exporter.flush().await),
            None => kept,
        }
    }

    fn chosen(&self) -> Arc<dyn RecordStore> {
        match &self.database {
            Some(database) => Arc::clone(&database.records),
            None => Arc::new(self.store.clone()),
        }
    }
}

impl Config {
    /// Goes on recording as `running` does, whatever its own `store` says.
    pub(crate) fn with_records_of(mut self, running: &Self) -> Result<Self> {
        self.records = Ok(running.records()?).into();
        self.store.clone_from(&running.store);
        let in_use = running.folder().join(running.store.clone().unwrap_or_default().path);
        Ok(self.protecting(vec![in_use]))
    }
}
