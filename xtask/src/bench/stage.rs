//! The contenders, and the upstream that they all stand in front of.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::shop;
use crate::install::{Manager, Programs};
use crate::load::Server;

const FASTMCP: &str = include_str!("../../peers/bench/fastmcp_openapi.py");
const NGINX_CONF: &str = include_str!("../../peers/bench/nginx.conf");
/// Every contender sends it upstream. Ours also searches each reply for it.
const TOKEN: &str = "Bearer k3Jx9vQ2mL7pR4tW8yZ1";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Contender {
    Schemarouter,
    RmcpOpenapi,
    Fastmcp,
    /// A plain proxy, which knows nothing of MCP or JSON.
    Nginx,
}

impl Contender {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Schemarouter => "SchemaRouter",
            Self::RmcpOpenapi => "rmcp-openapi",
            Self::Fastmcp => "FastMCP",
            Self::Nginx => "nginx proxy",
        }
    }

    pub(super) fn manager(self) -> Option<Manager> {
        match self {
            Self::Schemarouter => None,
            Self::RmcpOpenapi => Some(Manager::BenchCargo),
            Self::Fastmcp => Some(Manager::Pip),
            Self::Nginx => Some(Manager::BenchConda),
        }
    }
}

pub(super) struct Stage {
    binary: PathBuf,
    programs: Programs,
    folder: TempDir,
    upstream: Server,
}

impl Stage {
    pub(super) fn new(binary: PathBuf, programs: Programs) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("orders0"))?;
        let upstream = nginx(&programs, 1, &format!("root {:?}", folder.path()))?;
        Ok(Self { binary, programs, folder, upstream })
    }

    /// Has the upstream answer a request for this many orders, and returns them.
    pub(super) fn stock(&self, count: usize) -> Result<Value> {
        let orders = shop::orders(count);
        fs::write(self.folder.path().join(format!("orders0/{count}")), orders.to_string())?;
        Ok(orders)
    }

    /// Writes the shop's document with this many copies of its operation.
    pub(super) fn document(&self, copies: usize) -> Result<PathBuf> {
        let path = self.folder.path().join(format!("shop{copies}.json"));
        fs::write(&path, shop::document(copies).to_string())?;
        Ok(path)
    }

    /// Starts a contender. Whatever hosts the document names, calls go to the upstream.
    pub(super) fn start(&self, who: Contender, document: &Path, rules: usize) -> Result<Server> {
        let (programs, base_url) = (&self.programs, self.base_url());
        match who {
            Contender::Schemarouter => self.gateway(json!({"shop": self.source(document)}), rules),
            Contender::RmcpOpenapi => Server::start(|_, port| {
                let program = programs.bin(Manager::BenchCargo).join("rmcp-openapi-server");
                let mut command = Command::new(program);
                command.arg(document).args(["--base-url", &base_url, "--port", &port.to_string()]);
                command.args(["--header", &format!("Authorization: {TOKEN}")]);
                command.env("RMCP_OPENAPI_LOG", "error");
                Ok(command)
            }),
            Contender::Fastmcp => Server::start(|_, port| {
                let mut command = Command::new(programs.bin(Manager::Pip).join("python"));
                // It is installed without bytecode, which only its first start should pay for.
                command.env("PYTHONPYCACHEPREFIX", self.folder.path());
                command.env_remove("PYTHONDONTWRITEBYTECODE").args(["-c", FASTMCP]);
                command.arg(document).args([&base_url, TOKEN, &port.to_string()]);
                Ok(command)
            }),
            Contender::Nginx => nginx(programs, self.upstream.port, "proxy_pass http://origin"),
        }
    }

    pub(super) fn source(&self, document: &Path) -> Value {
        let headers = json!({"Authorization": TOKEN});
        json!({"file": document, "base_url": self.base_url(), "trusted_headers": headers})
    }

    /// Ours, which returns results whole as the peers do.
    pub(super) fn gateway(&self, sources: Value, rules: usize) -> Result<Server> {
        let gateway = json!({"max_result_bytes": 1 << 24, "scripts": true});
        let policy = shop::policy(rules);
        Server::gateway(
            &self.binary,
            &json!({"sources": sources, "policy": policy, "gateway": gateway}),
        )
    }

    fn base_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.upstream.port)
    }
}

fn nginx(programs: &Programs, upstream: u16, location: &str) -> Result<Server> {
    Server::start(|folder, port| {
        let conf = NGINX_CONF.replace("PORT", &port.to_string());
        let conf = conf.replace("UPSTREAM", &upstream.to_string()).replace("LOCATION", location);
        fs::write(folder.join("nginx.conf"), conf)?;
        let mut command = Command::new(programs.bin(Manager::BenchConda).join("nginx"));
        command.arg("-p").arg(folder).args(["-c", "nginx.conf", "-e", "stderr"]);
        Ok(command)
    })
}
