//! The samples of the stored format.

use std::io;
use std::sync::Arc;

use serde_json::json;
use sr_http::SourceSettings;
use sr_login::Login;
use sr_tokens::{FileStore, Keyring};
use sr_transport::Secret;

/// Holds the key of the encrypted sample.
struct SampleKeyring;

impl Keyring for SampleKeyring {
    fn read(&self, _: &str) -> io::Result<Secret> {
        Ok(include_str!("../../../../fixtures/logins/v1/keyring.txt").trim().into())
    }

    fn write(&self, _: &str, _: &Secret) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn delete(&self, _: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[tokio::test]
async fn version_1_opens_plain_and_encrypted() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/logins/v1");
    let store = Arc::new(FileStore::at(folder).with_keyring(Arc::new(SampleKeyring)));
    let mut source = SourceSettings::default();
    (source.name, source.url) = ("mail".into(), "https://mail.example/mcp".parse().ok());
    let settings = json!({"issuer": "https://login.example", "client_id": "app"});
    let login = Login::new(serde_json::from_value(settings).unwrap(), &source, store).unwrap();
    for login in [login.for_principal("ann"), login] {
        let expected = json!({
            "account": "ann", "issuer": "https://login.example", "scopes": ["read"],
            "obtained_at": 1_790_000_000, "expires_at": 1_790_003_600, "renews": true,
        });
        assert_eq!(json!(login.status().await.unwrap()), expected);
    }
}
