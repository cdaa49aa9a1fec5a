//! The system's store of secrets.
//!
//! It holds keys rather than tokens: Windows takes at most 2,560 bytes, which one token can pass,
//! and a key need not be written again when a token is refreshed.

#[cfg(any(target_os = "macos", windows, test))]
mod native;
#[cfg(not(any(target_os = "macos", windows)))]
mod secret_tool;

use std::io;
use std::sync::Arc;

use sr_transport::Secret;

/// The name under which a keyring lists this program's entries.
const SERVICE: &str = "schemarouter";

/// Keeps short secrets by name. Its methods may block, and may ask the person to unlock it.
pub trait Keyring: Send + Sync {
    /// The secret of an entry. One that is missing is an error.
    fn read(&self, entry: &str) -> io::Result<Secret>;

    /// Adds an entry.
    fn write(&self, entry: &str, secret: &Secret) -> io::Result<()>;

    /// Removes an entry.
    fn delete(&self, entry: &str) -> io::Result<()>;
}

#[cfg(target_os = "macos")]
pub(crate) fn system() -> Option<Arc<dyn Keyring>> {
    let store = apple_native_keyring_store::keychain::Store::new().ok()?;
    Some(Arc::new(native::Native(store)))
}

#[cfg(windows)]
pub(crate) fn system() -> Option<Arc<dyn Keyring>> {
    let store = windows_native_keyring_store::Store::new().ok()?;
    Some(Arc::new(native::Native(store)))
}

#[cfg(not(any(target_os = "macos", windows)))]
pub(crate) fn system() -> Option<Arc<dyn Keyring>> {
    Some(Arc::new(secret_tool::SecretTool::find()?))
}
