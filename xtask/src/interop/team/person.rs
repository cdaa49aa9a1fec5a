//! One member of the team: their browser, and their agent.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sr_transport::{Client, Request, TlsSettings, header};
use tempfile::TempDir;

use super::deployment::Deployment;
use crate::interop::lab::Lab;
use crate::process;

/// Names a folder in which the test leaves a screenshot of each visit.
const SCREENSHOTS: &str = "SCHEMAROUTER_SCREENSHOTS";

pub(super) struct Person<'a> {
    pub(super) account: &'static str,
    lab: &'a Lab<'a>,
    endpoint: String,
    token: String,
    tls: TlsSettings,
    /// Keeps their cookies from one visit to the next.
    profile: TempDir,
}

impl<'a> Person<'a> {
    pub(super) fn new(lab: &'a Lab<'a>, team: &Deployment, account: &'static str) -> Result<Self> {
        Ok(Self {
            account,
            lab,
            endpoint: format!("{}/mcp", team.origin),
            token: team.tokens.get(account).context("the provider gave no token")?.clone(),
            tls: TlsSettings::default().ca_file(team.nginx.certificate()),
            profile: tempfile::tempdir()?,
        })
    }

    /// Takes these steps in Chromium until a page shows `last_text`, and returns that page's text.
    pub(super) fn visit(
        &self,
        name: &str,
        url: &str,
        steps: Value,
        last_text: &str,
    ) -> Result<String> {
        let folder = env::var_os(SCREENSHOTS).map(PathBuf::from);
        folder.iter().try_for_each(fs::create_dir_all)?;
        let options = json!({
            "cookies": self.profile.path().join("cookies.json"),
            "screenshot": folder.map(|it| it.join(format!("team-{name}-{}.png", self.account))),
        });
        let mut browser = self.lab.programs.script("browser.cjs")?;
        process::output(browser.args([url, &steps.to_string(), last_text, &options.to_string()]))
    }

    /// The structured content of their agent's tool call, made through nginx.
    pub(super) fn call(&self, tool: &str, input: &Value) -> Result<Value> {
        let params = json!({"name": tool, "arguments": input});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let request = Request::post_json(&self.endpoint.parse()?, &message)
            .header(header::ACCEPT, "application/json, text/event-stream".parse()?)
            .header(header::AUTHORIZATION, format!("Bearer {}", self.token).parse()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let client = Client::builder().tls(self.tls.clone()).build()?;
        let reply = runtime.block_on(client.send(request))?;
        let text = String::from_utf8_lossy(reply.body()).into_owned();
        let reply: Value = serde_json::from_str(&text).context(text.clone())?;
        reply.pointer("/result/structuredContent").cloned().context(text)
    }
}
