//! A `store` section that names a PostgreSQL database.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};
use sr_model::Result;
use sr_ports::stores::{ApprovalStore, RecordStore};
use sr_store::StoreSettings;
use sr_tokens::{FileStore, TokenStore};

use crate::decode::{Decoder, keys_of};
use crate::{Config, invalid_config};

/// The keys of `store` that SQLite has no use for.
const OWN_KEYS: &[&str] = &["url", "token_key", "tls"];

/// A database that replicas share. Nothing is dialled until it is used.
#[derive(Clone)]
pub(crate) struct Database {
    pub(crate) records: Arc<dyn RecordStore>,
    pub(crate) approvals: Arc<dyn ApprovalStore>,
    tokens: Option<Arc<dyn TokenStore>>,
}

impl Database {
    /// Takes its own keys out of the `store` section, and leaves those that every store has.
    pub(crate) fn take(
        decoder: &Decoder,
        sections: &mut Map<String, Value>,
        folder: &Path,
    ) -> Result<Option<Self>> {
        let Some(Value::Object(store)) = sections.get_mut("store") else { return Ok(None) };
        decoder.check_keys("/store", store, &[keys_of::<StoreSettings>(), OWN_KEYS].concat())?;
        let taken = OWN_KEYS.iter().filter_map(|key| store.shift_remove_entry(*key));
        let mut own: Map<_, _> = taken.collect();
        let refuse = |why: &str| Err(decoder.error_at("/store", invalid_config(why)));
        match (own.contains_key("url"), store.contains_key("path")) {
            _ if own.is_empty() => Ok(None),
            (false, _) => refuse("`token_key` and `tls` need the `url` of a PostgreSQL database"),
            (true, true) => refuse("choose one of `path`, for SQLite, and `url`, for PostgreSQL"),
            (true, false) => {
                let days = store.get_key_value("retention_days");
                own.extend(days.map(|(key, days)| (key.clone(), days.clone())));
                Self::new(decoder, own, folder).map(Some)
            }
        }
    }

    #[cfg(feature = "postgres")]
    fn new(decoder: &Decoder, own: Map<String, Value>, folder: &Path) -> Result<Self> {
        let mut settings: sr_postgres::PostgresSettings = decoder.decode("/store", own.into())?;
        settings.tls = settings.tls.relative_to(folder);
        let postgres = sr_postgres::Postgres::new(&settings);
        let postgres = Arc::new(postgres.map_err(|error| decoder.error_at("/store", error))?);
        Ok(Self { tokens: postgres.tokens(), records: postgres.clone(), approvals: postgres })
    }

    #[cfg(not(feature = "postgres"))]
    fn new(decoder: &Decoder, _: Map<String, Value>, _: &Path) -> Result<Self> {
        let error = invalid_config("this build cannot use PostgreSQL");
        Err(decoder.error_at("/store/url", error.with_help("build with the `postgres` feature")))
    }
}

impl std::fmt::Debug for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Database").finish_non_exhaustive()
    }
}

impl Config {
    /// Where logins are kept. With a database they never fall back to files, which other replicas
    /// could not see.
    pub(crate) fn token_store(&self) -> Result<Arc<dyn TokenStore>> {
        let Some(database) = &self.database else { return Ok(Arc::new(FileStore::for_user())) };
        database.tokens.clone().ok_or_else(|| {
            invalid_config("a login in PostgreSQL is encrypted, and needs `store.token_key`")
                .with_help(
                    "make a key with `openssl rand -base64 32`, and give it to every replica",
                )
        })
    }
}
