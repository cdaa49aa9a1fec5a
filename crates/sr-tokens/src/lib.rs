//! Where people's tokens are kept. It stores secret text under a [`Key`], and knows no OAuth.
//!
//! This crate promises that
//!
//! - a login is replaced whole or not at all, and damage to one costs no other;
//! - only the owner can read a file, and with a [`Keyring`] it is encrypted too;
//! - a file that is copied to another key's place does not open;
//! - no error quotes what is stored.
//!
//! ```
//! use sr_model::Fingerprint;
//! use sr_tokens::{FileStore, Key, TokenStore};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let store = FileStore::at(folder.path());
//! let key = Key::new("mail", Fingerprint::of("destination", &"https://mail.example".into()));
//! store.save(&key, "a token".into()).await?;
//! assert!(store.load(&key).await?.is_some());
//! assert!(store.load(&key.for_principal("alice")).await?.is_none());
//! # Ok(())
//! # }
//! ```

mod envelope;
mod files;
mod keyring;
mod shared_key;
mod store;

pub use files::FileStore;
pub use keyring::Keyring;
pub use shared_key::SharedKey;
pub use store::{Key, Saved, Storing, TokenStore, Turn};

fn storage_failed(message: impl Into<String>) -> sr_model::Error {
    sr_model::Error::new(sr_model::ErrorCode::StorageFailed, message)
}
