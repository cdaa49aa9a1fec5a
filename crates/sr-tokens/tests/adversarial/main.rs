//! Files that others could read, damage or move, and keyrings that are locked.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io};

use sr_model::{Error, ErrorCode, Fingerprint};
use sr_tokens::{FileStore, Key, Keyring, TokenStore};
use sr_transport::Secret;
use tempfile::TempDir;

#[derive(Default)]
struct FakeKeyring {
    entries: Mutex<HashMap<String, Secret>>,
    is_locked: AtomicBool,
}

impl FakeKeyring {
    fn open(&self) -> io::Result<std::sync::MutexGuard<'_, HashMap<String, Secret>>> {
        match self.is_locked.load(SeqCst) {
            true => Err(io::Error::other("it is locked")),
            false => Ok(self.entries.lock().unwrap()),
        }
    }
}

impl Keyring for FakeKeyring {
    fn read(&self, entry: &str) -> io::Result<Secret> {
        self.open()?.get(entry).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn write(&self, entry: &str, secret: &Secret) -> io::Result<()> {
        self.open().map(|mut all| _ = all.insert(entry.to_owned(), secret.clone()))
    }

    fn delete(&self, entry: &str) -> io::Result<()> {
        self.open().map(|mut all| _ = all.remove(entry))
    }
}

struct Home(TempDir, Option<Arc<FakeKeyring>>);

impl Home {
    fn new(keyring: Option<&Arc<FakeKeyring>>) -> Self {
        Self(tempfile::tempdir().unwrap(), keyring.cloned())
    }

    /// The store as a new process sees it.
    fn store(&self) -> FileStore {
        let store = FileStore::at(self.0.path().join("logins"));
        self.1.iter().fold(store, |store, keyring| store.with_keyring(keyring.clone()))
    }

    fn file(&self, source: &str) -> PathBuf {
        self.0.path().join(format!("logins/{}.json", key(source).id()))
    }

    async fn save(&self, source: &str) -> Option<String> {
        let text = format!("token of {source}");
        self.store().save(&key(source), text.into()).await.unwrap().warning
    }

    async fn load(&self, source: &str) -> Result<String, Error> {
        Ok(self.store().load(&key(source)).await?.unwrap_or_default().expose().to_owned())
    }
}

fn key(source: &str) -> Key {
    Key::new(source, Fingerprint::of("test", &"binding".into()))
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_a_login() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new(None);
    home.save("mail").await;
    let file = home.file("mail");
    for path in [file.parent().unwrap(), &file] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn a_damaged_or_moved_login_is_named_and_costs_no_other() {
    for keyring in [None, Some(&Arc::default())] {
        let home = Home::new(keyring);
        home.save("mail").await;
        home.save("wiki").await;
        let [own, other] = ["mail", "wiki"].map(|it| fs::read_to_string(home.file(it)).unwrap());
        let newer = own.replace(r#""version": 1"#, r#""version": 2"#);
        let cut = own.get(..own.len() - 4).unwrap();
        for (text, said) in
            [("", "damaged"), (cut, "damaged"), (&*other, "damaged"), (&*newer, "newer")]
        {
            fs::write(home.file("mail"), text).unwrap();
            let error = home.load("mail").await.unwrap_err();
            assert_eq!(error.code(), ErrorCode::StorageFailed);
            assert!(
                error.message().contains(said) && !error.message().contains("token of"),
                "{error}"
            );
            assert_eq!(home.load("wiki").await.unwrap(), "token of wiki");
        }
        home.save("mail").await;
        assert_eq!(home.load("mail").await.unwrap(), "token of mail");
    }
}

#[tokio::test]
async fn with_a_keyring_no_file_holds_a_token_and_logout_leaves_no_key() {
    let keyring = Arc::default();
    let home = Home::new(Some(&keyring));
    home.save("mail").await;
    home.save("mail").await;
    assert!(!fs::read_to_string(home.file("mail")).unwrap().contains("token of"));
    assert_eq!(keyring.open().unwrap().len(), 1);
    assert!(home.store().remove(&key("mail")).await.unwrap());
    assert!(keyring.open().unwrap().is_empty());
    assert_eq!(home.load("mail").await.unwrap(), "");
}

#[tokio::test]
async fn a_locked_keyring_is_named_and_loses_no_login() {
    let keyring = Arc::<FakeKeyring>::default();
    let home = Home::new(Some(&keyring));
    assert_eq!(home.save("mail").await, None);
    keyring.is_locked.store(true, SeqCst);
    let error = home.load("mail").await.unwrap_err();
    assert!(error.message().contains("locked") && error.help().unwrap().contains("unlock"));
    assert!(home.save("wiki").await.unwrap().contains("not encrypted: it is locked"));
    keyring.is_locked.store(false, SeqCst);
    assert_eq!(home.load("mail").await.unwrap(), "token of mail");
    assert_eq!(home.load("wiki").await.unwrap(), "token of wiki");
}

#[tokio::test]
async fn a_turn_holds_up_the_same_login_and_no_other() {
    let (home, mail) = (Home::new(None), key("mail"));
    let (one, other) = (home.store(), home.store());
    let turn = one.lock(&mail).await.unwrap();
    other.lock(&mail.for_principal("ann")).await.unwrap();
    assert!(tokio::time::timeout(Duration::from_millis(100), other.lock(&mail)).await.is_err());
    drop(turn);
    other.lock(&mail).await.unwrap();
}
