//! A folder with a configuration, and the routers made from it.

use std::path::PathBuf;

use schemarouter::{Call, ErrorCode, Router};
use serde_json::{Value, json};
use sr_config::{Config, ConfigFile, Lock};
use sr_demo::{Mock, Reply};
use tempfile::TempDir;

pub(crate) struct Site {
    folder: TempDir,
    pub(crate) server: Mock,
}

/// A document with a GET for each of `reads`, a DELETE for each of `deletes`, and optional
/// `parameters` on all of them.
pub(crate) fn document(reads: &[&str], deletes: &[&str], parameters: &[&str]) -> Value {
    let parameter = |name| json!({"name": name, "in": "query", "schema": {"type": "string"}});
    let item = |method: &str, name: &&str| {
        let parameters: Value = parameters.iter().map(parameter).collect();
        let responses = json!({"200": {"description": ""}});
        let operation =
            json!({"operationId": name, "parameters": parameters, "responses": responses});
        (format!("/api/{name}"), json!({method: operation}))
    };
    let reads = reads.iter().map(|name| item("get", name));
    let paths: Value = reads.chain(deletes.iter().map(|name| item("delete", name))).collect();
    json!({"openapi": "3.1.0", "info": {"title": "t", "version": "1"}, "paths": paths})
}

impl Site {
    pub(crate) fn serving(document: Value) -> Self {
        let server = Mock::start().unwrap();
        server.on("/api/*", Reply::json(json!({}))).on("/doc.json", Reply::json(document));
        Self { folder: tempfile::tempdir().unwrap(), server }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn publish(&self, reply: Reply) {
        self.server.on("/doc.json", reply);
    }

    /// The source `s` with these further `settings`.
    pub(crate) fn source(&self, mut settings: Value) -> Value {
        settings["url"] = self.server.url("/doc.json").into();
        json!({"sources": {"s": settings}})
    }

    pub(crate) fn file(&self, settings: &Value) -> ConfigFile {
        ConfigFile::parse(&self.path("schemarouter.yaml"), settings.to_string().as_bytes()).unwrap()
    }

    pub(crate) fn config(&self, settings: &Value) -> Config {
        self.file(settings).resolve(|_| Some("from-the-environment".into())).unwrap()
    }

    pub(crate) fn lock(&self) -> Lock {
        Lock::read(&self.path(Lock::NAME)).unwrap()
    }

    pub(crate) async fn sync(&self, settings: &Value) {
        let mut lock = self.lock();
        lock.update(&open(&self.config(settings)).await);
        lock.save().unwrap();
    }

    /// Changes the locked contract of `s`, and gives it fingerprints that match.
    pub(crate) fn forge(&self, change: impl FnOnce(&mut Value)) {
        let mut lock = self.lock();
        let mut contract = json!(lock.contract("s"));
        change(&mut contract);
        lock.set(serde_json::from_value(contract).unwrap());
        lock.save().unwrap();
    }

    pub(crate) async fn assert_refused(&self, router: &Router, route: &str, code: ErrorCode) {
        self.server.take_requests();
        assert_eq!(router.call(Call::new(route)).await.unwrap_err().code(), code);
        assert!(self.server.requests().iter().all(|it| it.path() == "/doc.json"));
    }
}

pub(crate) async fn open(config: &Config) -> Router {
    let router = config.router().unwrap().build().unwrap();
    config.import(&router, |_| true, |_| {}).await;
    router
}
