//! One SQLite file for traces, audit records and parked approvals. It knows no router.
//!
//! Whatever a method has acknowledged survives the process being killed, and several processes
//! can share one file. Events are kept as they are received, and nothing is encrypted.
//!
//! ```
//! use sr_ports::events::{Event, EventKind, EventSink};
//! use sr_store::{Store, StoreSettings};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("runs.db");
//! let store = Store::new(&StoreSettings::at(path))?;
//! store.emit(&Event::new("run-1", 1, EventKind::RunStarted { principal: None }));
//! let runs = futures::executor::block_on(store.runs(10))?;
//! assert_eq!(runs[0].id, "run-1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(not(feature = "sqlite"))]
mod absent;
#[cfg(feature = "sqlite")]
mod approvals;
#[cfg(feature = "sqlite")]
mod audit;
#[cfg(feature = "sqlite")]
mod database;
#[cfg(feature = "sqlite")]
mod records;
mod settings;
#[cfg(feature = "sqlite")]
mod store;
#[cfg(feature = "sqlite")]
mod traces;

#[cfg(not(feature = "sqlite"))]
pub use absent::Store;
pub use settings::StoreSettings;
pub use sr_ports::stores::RunSummary;
#[cfg(feature = "sqlite")]
pub use store::Store;
