//! Turns `schemarouter.yaml` and `schemarouter.lock` into a router. It knows no terminal.
//!
//! Reading a file ([`ConfigFile`]) has no effect beyond that. Resolving it ([`Config`]) reads the
//! environment and the files and commands of `secrets`. Only importing its sources makes requests
//! or starts their programs. No error quotes a value of the file,
//! since any of them may be a credential.
//!
//! ```
//! use sr_config::ConfigFile;
//!
//! let text = "sources:\n  shop: {url: 'https://shop.example/openapi.json', timeout_secs: 5}\n";
//! let file = ConfigFile::parse("schemarouter.yaml".as_ref(), text.as_bytes())?;
//! let error = file.resolve(|_| None).unwrap_err();
//! assert_eq!(error.help(), Some("did you mean `timeout_seconds`?"));
//! # Ok::<(), sr_model::Error>(())
//! ```

mod config;
mod console;
mod database;
mod decode;
mod drift;
mod edit;
mod entry;
mod file;
mod hosts;
mod import;
mod local_files;
mod lock;
mod logins;
mod models;
mod named_secrets;
mod planning;
mod plugins;
mod records;
mod reload;
mod search;
mod secrets;
mod source;
mod storage;
mod supervisor;
mod trust;
mod unusable;
mod variables;

pub use config::Config;
pub use drift::SourceChanges;
pub use entry::SourceEntry;
pub use file::ConfigFile;
pub use hosts::{HostServers, SkippedServer};
pub use lock::Lock;
pub use planning::{PlannerKind, Planning};
pub use plugins::PluginSettings;
pub use records::Records;
pub use search::SearchSettings;
pub use supervisor::Supervisor;
pub use trust::TrustStore;

fn invalid_config(message: impl Into<String>) -> sr_model::Error {
    sr_model::Error::new(sr_model::ErrorCode::InvalidConfig, message)
}
