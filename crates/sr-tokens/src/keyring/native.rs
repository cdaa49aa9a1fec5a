//! The Keychain of macOS and the Credential Manager of Windows.

use std::io;
use std::sync::Arc;

use keyring_core::{CredentialStore, Entry};
use sr_transport::Secret;

use super::{Keyring, SERVICE};

pub(super) struct Native(pub(super) Arc<CredentialStore>);

impl Native {
    fn with<T>(
        &self,
        entry: &str,
        act: impl FnOnce(&Entry) -> keyring_core::Result<T>,
    ) -> io::Result<T> {
        let done = self.0.build(SERVICE, entry, None).and_then(|entry| act(&entry));
        done.map_err(|cause| io::Error::other(cause.to_string()))
    }
}

impl Keyring for Native {
    fn read(&self, entry: &str) -> io::Result<Secret> {
        self.with(entry, Entry::get_password).map(Secret::from)
    }

    fn write(&self, entry: &str, secret: &Secret) -> io::Result<()> {
        self.with(entry, |entry| entry.set_password(secret.expose()))
    }

    fn delete(&self, entry: &str) -> io::Result<()> {
        self.with(entry, Entry::delete_credential)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_there_until_it_is_deleted() {
        let keyring = Native(keyring_core::mock::Store::new().unwrap());
        keyring.write("mail/1", &"key".into()).unwrap();
        assert_eq!(keyring.read("mail/1").unwrap().expose(), "key");
        keyring.delete("mail/1").unwrap();
        assert!(keyring.read("mail/1").is_err());
    }
}
