//! Scripted plugins, shared by both suites.
#![allow(dead_code, reason = "each suite uses a part")]

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sr_model::Result;
use sr_plugin::{Backend, Catalog, PluginSource};
use sr_ports::models::{Candidate, Decision, DecisionBackend, DecisionRequest};
use sr_runtime::{Call, Output, Policy, Router, Rule};
use tempfile::TempDir;

/// A folder of plugins, with one called `p` in it.
pub(crate) struct Plugin(TempDir);

impl Plugin {
    /// An adapter with one endpoint, `get`, whose calls `script` answers.
    pub(crate) fn adapter(script: &str) -> Self {
        let id = json!({"name": "id", "schema": {"type": "integer"}});
        Self::new("adapter")
            .describing(json!([{"name": "get", "parameters": [id]}]))
            .on("call", script)
    }

    pub(crate) fn backend(script: &str) -> Self {
        Self::new("backend").on("decide", script)
    }

    fn new(role: &str) -> Self {
        let plugin = Self(TempDir::new().unwrap());
        plugin.install("p", manifest("p", role).to_string());
        plugin
            .on("plugin.sh", include_str!("plugin.sh"))
            .on("initialize", r#"answer '{"protocol":1}'"#)
    }

    pub(crate) fn install(&self, folder: &str, manifest: impl AsRef<[u8]>) {
        fs::create_dir_all(self.folder().join(folder)).unwrap();
        fs::write(self.folder().join(folder).join("plugin.yaml"), manifest).unwrap();
    }

    pub(crate) fn on(self, method: &str, script: &str) -> Self {
        fs::write(self.file(method), script).unwrap();
        self
    }

    pub(crate) fn describing(self, endpoints: Value) -> Self {
        self.on("describe", &format!("answer '{}'", json!({"endpoints": endpoints})))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn catalog(&self) -> Catalog {
        Catalog::read([self.folder()]).unwrap()
    }

    pub(crate) fn source(&self) -> PluginSource {
        self.catalog().adapters(["p"]).unwrap().source("s", "p").unwrap()
    }

    pub(crate) fn load(&self) -> Backend {
        self.catalog().backend("p").unwrap()
    }

    /// How often its program has started.
    pub(crate) fn starts(&self) -> usize {
        self.lines("starts").len()
    }

    /// The parameters of each request for `method` that it has read.
    pub(crate) fn received(&self, method: &str) -> Vec<Value> {
        let requests =
            self.lines("requests").into_iter().map(|line| line.parse::<Value>().unwrap());
        requests.filter(|r| r["method"] == method).map(|r| r["params"].clone()).collect()
    }

    pub(crate) fn lines(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.file(file)).unwrap_or_default().lines().map(String::from).collect()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder().join("p").join(name)
    }
}

pub(crate) fn manifest(name: &str, role: &str) -> Value {
    json!({
        "manifest": 1, "name": name, "role": role, "package": "scripts", "version": "1.0",
        "command": ["sh", "plugin.sh"],
    })
}

/// A router that allows every call.
pub(crate) fn router() -> Router {
    Router::builder().policy(Policy::new([Rule::allow("*")]).unwrap()).build().unwrap()
}

pub(crate) async fn serving(source: PluginSource) -> Router {
    let router = router();
    router.add(source).await.unwrap();
    router
}

pub(crate) async fn get(router: &Router, id: u64) -> Result<Output> {
    router.call(Call::new("s.get").arg("id", id)).await
}

pub(crate) async fn decide(backend: &Backend) -> Result<Decision> {
    backend.decide(&DecisionRequest::new("an order", vec![Candidate::new("a", "Get it")], 1)).await
}
