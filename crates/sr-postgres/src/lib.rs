//! Traces, audit records, parked approvals and logins in PostgreSQL. It knows no router.
//!
//! This crate promises that
//!
//! - an operation fails within seconds while the database is away, and the next one reconnects;
//! - a login reaches the database encrypted, and one process at a time may change it;
//! - any text can be stored, and no error holds the password.
//!
//! ```
//! use sr_ports::stores::RecordStore;
//! use sr_postgres::{Postgres, PostgresSettings};
//!
//! // Nothing is dialled until the first operation.
//! let postgres = Postgres::new(&PostgresSettings::new("postgres://gateway@127.0.0.1/records"))?;
//! let records: Box<dyn RecordStore> = Box::new(postgres);
//! # Ok::<(), sr_model::Error>(())
//! ```

mod approvals;
mod audit;
mod columns;
mod events;
mod failure;
mod logins;
mod migrations;
mod pool;
mod records;
mod retention;
mod settings;
mod store;

pub use settings::PostgresSettings;
pub use store::Postgres;
