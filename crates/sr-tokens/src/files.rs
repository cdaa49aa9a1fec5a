//! One file for each login.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use sr_model::{Error, Result};
use sr_transport::Secret;

use crate::envelope::{Cipher, Envelope, VERSION};
use crate::{Key, Keyring, Saved, Storing, TokenStore, Turn, keyring, storage_failed};

const LOCK_POLL: Duration = Duration::from_millis(20);
/// Longer than the requests that are made during a turn.
const LOCK_TIMEOUT: Duration = Duration::from_secs(90);

/// Logins in a folder that only its owner can read. Nothing is touched until it is used.
#[derive(Clone)]
pub struct FileStore {
    folder: Option<PathBuf>,
    keyring: Option<Arc<dyn Keyring>>,
    /// By entry. A keyring is slow and may ask the person, so each key is read once.
    keys: Arc<Mutex<HashMap<String, Secret>>>,
}

impl FileStore {
    /// The store in the user's local data folder. It uses the system's keyring if there is one,
    /// unless `SCHEMAROUTER_KEYRING` is `off`.
    pub fn for_user() -> Self {
        let folder = dirs::data_local_dir().map(|data| data.join("schemarouter").join("logins"));
        let is_off = std::env::var_os("SCHEMAROUTER_KEYRING").is_some_and(|it| it == "off");
        Self { folder, keyring: (!is_off).then(keyring::system).flatten(), keys: Arc::default() }
    }

    /// The store in `folder`, without a keyring.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), keyring: None, keys: Arc::default() }
    }

    /// Encrypts each login with a key that `keyring` holds.
    #[must_use]
    pub fn with_keyring(self, keyring: Arc<dyn Keyring>) -> Self {
        Self { keyring: Some(keyring), ..self }
    }

    fn path(&self, key: &Key) -> Result<PathBuf> {
        let homeless = || storage_failed("there is no home folder to keep logins in");
        Ok(self.folder.as_ref().ok_or_else(homeless)?.join(format!("{}.json", key.id())))
    }

    fn read(&self, key: &Key) -> Result<Option<Secret>> {
        let Some(envelope) = self.envelope(key)? else { return Ok(None) };
        let cipher = envelope.keyring_entry.as_ref().map(|entry| self.cipher(key, entry));
        let login = envelope.open(key, cipher.transpose()?.as_ref());
        login.map(Some).ok_or_else(|| self.damaged(key))
    }

    fn envelope(&self, key: &Key) -> Result<Option<Envelope>> {
        let path = self.path(key)?;
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|cause| failed("read", &path, cause))?,
        };
        let file: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if file.get("version").and_then(Value::as_u64) > Some(VERSION) {
            let message = format!("{} was written by a newer release", path.display());
            return Err(storage_failed(message).with_help(log_in_again(key)));
        }
        serde_json::from_value(file).map(Some).map_err(|_| self.damaged(key))
    }

    fn cipher(&self, key: &Key, entry: &str) -> Result<Cipher> {
        let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = keys.get(entry) {
            return Ok(Cipher { entry: entry.to_owned(), key: known.clone() });
        }
        let read = match &self.keyring {
            Some(keyring) => keyring.read(entry),
            None => Err(io::Error::other("this process has no keyring")),
        };
        let read = read.map_err(|cause| {
            let source = key.source();
            storage_failed(format!("the keyring gives no key for the login to `{source}`: {cause}"))
                .with_help(format!("unlock the keyring, or {}", log_in_again(key)))
        })?;
        keys.insert(entry.to_owned(), read.clone());
        Ok(Cipher { entry: entry.to_owned(), key: read })
    }

    fn write(&self, key: &Key, login: &Secret) -> Result<Saved> {
        let (path, old_entry) = (self.path(key)?, self.entry(key));
        let mut saved = Saved::new(format!("{}, which only you can read", path.display()));
        let mut cipher = old_entry.as_ref().and_then(|entry| self.cipher(key, entry).ok());
        if let (None, Some(keyring)) = (&cipher, &self.keyring) {
            let new = Cipher::generate(key.source())?;
            match keyring.write(&new.entry, &new.key) {
                Ok(()) => cipher = Some(new),
                Err(cause) => {
                    let why = "the keyring cannot be used, so the login is not encrypted";
                    saved.warning = Some(format!("{why}: {cause}"));
                }
            }
        }
        if cipher.is_some() {
            saved.place = format!("{}, encrypted with a key in the keyring", path.display());
        }
        let envelope = Envelope::seal(key, login, cipher.as_ref())?;
        replace(&path, &envelope).map_err(|cause| failed("write", &path, cause))?;
        Ok(saved)
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        let (path, entry) = (self.path(key)?, self.entry(key));
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
            removed => removed.map_err(|cause| failed("remove", &path, cause))?,
        }
        if let Some((keyring, entry)) = self.keyring.as_ref().zip(entry) {
            let _opens_nothing_now = keyring.delete(&entry);
        }
        Ok(true)
    }

    fn entry(&self, key: &Key) -> Option<String> {
        self.envelope(key).ok()??.keyring_entry
    }

    fn damaged(&self, key: &Key) -> Error {
        let path = self.path(key).unwrap_or_default();
        let message = format!("the login to `{}` in {} is damaged", key.source(), path.display());
        storage_failed(message).with_help(log_in_again(key))
    }

    fn on_thread<T: Send + 'static>(
        &self,
        key: &Key,
        work: impl FnOnce(&Self, &Key) -> Result<T> + Send + 'static,
    ) -> Storing<'static, T> {
        let (store, key) = (self.clone(), key.clone());
        Box::pin(async {
            let done = tokio::task::spawn_blocking(move || work(&store, &key)).await;
            done.map_err(|_| storage_failed("work on a login was cut short"))?
        })
    }
}

impl TokenStore for FileStore {
    fn load<'a>(&'a self, key: &'a Key) -> Storing<'a, Option<Secret>> {
        self.on_thread(key, Self::read)
    }

    fn save<'a>(&'a self, key: &'a Key, login: Secret) -> Storing<'a, Saved> {
        self.on_thread(key, move |store, key| store.write(key, &login))
    }

    fn remove<'a>(&'a self, key: &'a Key) -> Storing<'a, bool> {
        self.on_thread(key, Self::delete)
    }

    /// The lock's file stays, since removing it would let two processes lock two files.
    fn lock<'a>(&'a self, key: &'a Key) -> Storing<'a, Turn> {
        Box::pin(async {
            let (path, start) = (self.path(key)?.with_extension("lock"), Instant::now());
            let file = private_folder(&path).and_then(|_| File::create(&path));
            let file = file.map_err(|cause| failed("write", &path, cause))?;
            loop {
                match file.try_lock() {
                    Ok(()) => return Ok(Box::new(file) as Turn),
                    Err(TryLockError::WouldBlock) if start.elapsed() < LOCK_TIMEOUT => {
                        tokio::time::sleep(LOCK_POLL).await;
                    }
                    Err(cause) => return Err(failed("lock", &path, cause.into())),
                }
            }
        })
    }
}

impl std::fmt::Debug for FileStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FileStore").field("folder", &self.folder).finish_non_exhaustive()
    }
}

/// A temporary file is its owner's alone from the start.
fn replace(path: &Path, envelope: &Envelope) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(private_folder(path)?)?;
    draft.write_all(&serde_json::to_vec_pretty(envelope)?)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn private_folder(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().unwrap_or(file);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map(|()| folder)
}

fn failed(verb: &str, path: &Path, cause: io::Error) -> Error {
    storage_failed(format!("cannot {verb} {}: {cause}", path.display())).with_source(cause)
}

fn log_in_again(key: &Key) -> String {
    format!("run `schemarouter login {}` to replace it", key.source())
}
