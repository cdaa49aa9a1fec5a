//! The official TypeScript and Python SDKs as hosts, through the gateway, against Gitea.
//!
//! A host script makes the calls it is given, answers prompts as it is told, and prints what came
//! back. The judging is done here, once for both.

use std::iter;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::cli::Cli;
use super::gitea::{CREATE_ISSUE, FIRST_ISSUE, Gitea, LIST_ISSUES, OWNER};
use super::lab::{Lab, has, mentions, same};
use crate::process::Process;

/// Each SDK speaks each revision and uses each transport once.
const HOSTS: [Host; 4] = [
    Host { script: "sdk_host.cjs", revision: "2025-11-25", transport: Transport::Stdio },
    Host { script: "sdk_host.cjs", revision: "2026-07-28", transport: Transport::Http },
    Host { script: "sdk_host.py", revision: "2025-11-25", transport: Transport::Http },
    Host { script: "sdk_host.py", revision: "2026-07-28", transport: Transport::Stdio },
];

struct Host {
    script: &'static str,
    revision: &'static str,
    transport: Transport,
}

#[derive(Debug)]
enum Transport {
    Stdio,
    Http,
}

/// What a host script prints.
#[derive(Deserialize)]
struct Transcript {
    revision: Value,
    tools: Value,
    /// For each call: `isError`, `structuredContent` and the `prompts` shown meanwhile.
    results: [Value; 6],
}

pub(super) fn run(lab: &Lab) -> Result<()> {
    let gitea = Gitea::start(lab)?;
    let cli = gitea.cli(lab, Some(json!([{"ask": CREATE_ISSUE}])))?;
    let (_gateway, url) = cli.serve("router")?;
    for (number, host) in HOSTS.iter().enumerate() {
        let repository = format!("host-{number}");
        gitea.create_repository(lab, &repository)?;
        let transcript = host.converse(lab, &cli, &url, &repository)?;
        host.judge(lab, &transcript, &gitea.titles(lab, &repository)?);
    }
    Ok(())
}

impl Host {
    fn converse(&self, lab: &Lab, cli: &Cli, url: &str, repository: &str) -> Result<Transcript> {
        let server = match self.transport {
            Transport::Http => json!(url),
            Transport::Stdio => stdio_server(cli),
        };
        let job = json!({"server": server, "revision": self.revision, "calls": calls(repository)});
        let mut host = Process::spawn(lab.programs.script(self.script)?.arg(job.to_string()))?;
        ensure!(host.wait()?.success(), "{} failed:\n{}", self.script, host.log());
        Ok(serde_json::from_str(&host.stdout()?)?)
    }

    fn judge(&self, lab: &Lab, transcript: &Transcript, titles: &Value) {
        let [search, describe, read, refused, approved, declined] = &transcript.results;
        let name = format!("{} {} {:?}", self.script, self.revision, self.transport);
        let check =
            |what, check: &dyn Fn() -> Result<()>| lab.check(&format!("{name}: {what}"), check);

        check("sees the tools", &|| {
            same(&transcript.revision, json!(self.revision))?;
            let script = matches!(self.transport, Transport::Stdio).then_some("script");
            let tools = ["search", "describe", "read", "write"].into_iter().chain(script);
            same(&transcript.tools, json!(Vec::from_iter(tools)))
        });
        check("search", &|| mentions(search, LIST_ISSUES));
        check("describe", &|| has(describe, "/structuredContent/effect", "read_only"));
        check("read with fields", &|| {
            has(read, "/structuredContent/data", json!([{"number": 1, "title": FIRST_ISSUE}]))
        });
        check("a write is refused", &|| {
            has(refused, "/isError", true)?;
            has(refused, "/structuredContent/error/code", "policy_denied")?;
            has(refused, "/prompts", json!([]))
        });
        check("an approved write goes through", &|| {
            mentions(approved.get("prompts").unwrap_or(&Value::Null), APPROVED_ISSUE)?;
            has(approved, "/structuredContent/data", json!({"number": 2}))
        });
        check("the approval counts once", &|| {
            has(declined, "/structuredContent/error/code", "approval_denied")?;
            same(titles, json!([{"title": APPROVED_ISSUE}, {"title": FIRST_ISSUE}]))
        });
    }
}

/// The command line with which a host starts the gateway.
pub(super) fn stdio_server(cli: &Cli) -> Value {
    let mut command = cli.command();
    command.arg("serve");
    // The SDKs start a server with next to no environment.
    let variables = command
        .get_envs()
        .map(|(name, value)| format!("{}={}", name.display(), value.unwrap_or_default().display()));
    let line = iter::once(command.get_program()).chain(command.get_args());
    let line = line.map(|part| part.display().to_string());
    iter::once("env".to_owned()).chain(variables).chain(line).collect()
}

const APPROVED_ISSUE: &str = "Approved by the user";

fn calls(repository: &str) -> Value {
    let whole = json!({"owner": OWNER, "repo": repository});
    let issue = json!({"owner": OWNER, "repo": repository, "title": APPROVED_ISSUE});
    let create = json!({"route": CREATE_ISSUE, "arguments": issue, "fields": ["number"]});
    let list = json!({"route": LIST_ISSUES, "arguments": whole, "fields": ["number", "title"]});
    json!([
        {"tool": "search", "arguments": {"query": "list a repository's issues"}},
        {"tool": "describe", "arguments": {"route": LIST_ISSUES}},
        {"tool": "read", "arguments": list},
        {"tool": "write", "arguments": {"route": "gitea.repoDelete", "arguments": whole}},
        {"tool": "write", "arguments": create, "approve": true},
        {"tool": "write", "arguments": create, "approve": false},
    ])
}
