//! Secrets from files and commands need trust, and are never shown.
#![cfg(unix)]

use std::fs;

use schemarouter::Router;
use serde_json::{Value, json};
use sr_config::{ConfigFile, TrustStore};
use tempfile::TempDir;

fn file(folder: &TempDir, secrets: Value) -> ConfigFile {
    let source = |token| json!({"url": "https://shop.example/api.json", "auth": {"bearer": token}});
    let sources =
        json!({"shop": source("${TOKEN}"), "again": source("${TOKEN}"), "other": source("plain")});
    let text = json!({"secrets": secrets, "sources": sources});
    ConfigFile::parse(&folder.path().join("c.yaml"), text.to_string().as_bytes()).unwrap()
}

fn token(file: &ConfigFile) -> String {
    let config = file.resolve(|_| Some("from-the-environment".into())).unwrap();
    config.sources[0].secrets[0].expose().to_owned()
}

#[test]
fn a_file_is_read_as_editors_save_it_and_again_each_time() {
    let folder = tempfile::tempdir().unwrap();
    let file = file(&folder, json!({"TOKEN": {"file": "token.txt"}}));
    for (saved, read) in [("first\n", "first"), ("\u{feff}${second}\r\n", "${second}")] {
        fs::write(folder.path().join("token.txt"), saved).unwrap();
        assert_eq!(token(&file), read);
    }
}

#[test]
fn a_command_needs_trust_and_runs_once_if_it_is_used() {
    let folder = tempfile::tempdir().unwrap();
    let noting = |name: &str| json!({"command": ["sh", "-c", format!("echo {name} | tee -a ran")]});
    let file = file(
        &folder,
        json!({"TOKEN": noting("used"), "IDLE": noting("idle"), "KEY": {"file": "k"}}),
    );
    let refusal = TrustStore::at(folder.path().join("trust")).check(&file).unwrap_err();
    for said in [r#"secret `TOKEN` starts "sh""#, r#"secret `KEY` reads the file "k""#] {
        assert!(refusal.message().contains(said), "{refusal}");
    }
    file.review();
    file.plugins(|_| None).unwrap();
    assert!(!folder.path().join("ran").exists());
    assert_eq!(token(&file), "used");
    assert_eq!(fs::read_to_string(folder.path().join("ran")).unwrap(), "used\n");
}

#[tokio::test]
async fn a_secret_that_cannot_be_read_costs_its_sources_and_shows_no_output() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("large"), vec![b'x'; 70_000]).unwrap();
    for (origin, said) in [
        (json!({"file": "missing"}), "its file cannot be read"),
        (json!({"file": "large"}), "at most 64 KiB"),
        (json!({"command": ["true"]}), "it is empty"),
        (json!({"command": ["sh", "-c", "echo half-a-secret; exit 3"]}), "exit status: 3"),
    ] {
        let config = file(&folder, json!({"TOKEN": origin})).resolve_by_source(|_| None).unwrap();
        assert!(config.sources[2].url.is_some());
        let router = Router::builder().build().unwrap();
        config.import(&router, |name| name == "shop", |_| {}).await;
        let error = json!(router.tool("shop").unwrap_err()).to_string();
        assert!(error.contains(said) && !error.contains("half-a-secret"), "{error}");
    }
}

#[test]
fn a_secret_whose_path_has_a_variable_is_out_of_reach_of_local_files() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["token", "notes"] {
        std::fs::write(folder.path().join(name), "hunter-A").unwrap();
    }
    let secrets = json!({"TOKEN": {"file": "${PLACE}/token"}});
    let text = json!({"secrets": secrets, "local_files": {"read": ["."]}}).to_string();
    let file = ConfigFile::parse(&folder.path().join("c.yaml"), text.as_bytes()).unwrap();
    let place = |_: &str| Some(folder.path().display().to_string());
    for config in [file.resolve(place).unwrap(), file.resolve_by_source(place).unwrap()] {
        let files = &config.gateway.local_files;
        assert!(files.read("notes").is_ok());
        assert_eq!(files.read("token").err().unwrap().code(), sr_model::ErrorCode::PolicyDenied);
    }
}
