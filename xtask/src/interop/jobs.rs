//! Whole jobs on Gitea, through the gateway and the official Python SDK. Each prints how many tool
//! calls it took and how many bytes of results the model had to read.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::cli::Cli;
use super::gitea::{Gitea, OWNER};
use super::lab::{Lab, has, same};
use super::sdk_clients::stdio_server;
use crate::process::Process;

const MOST_CALLS: usize = 2;
const MOST_BYTES: usize = 2048;
const ISSUES: usize = 70;
const LINES: usize = 12_000;

pub(super) fn run(lab: &Lab) -> Result<()> {
    let gitea = Gitea::start(lab)?;
    gitea.create_repository(lab, "jobs")?;
    let policy = json!([{"ask": "gitea.issueEditIssue"}, {"allow": "gitea.*Create*"}, {"allow": "gitea.repoUpdateFile"}]);
    let agent = Agent { lab, cli: gitea.cli(lab, Some(policy))? };
    agent.converse(&[
        script(&format!("const issues = {ISSUES}, lines = {LINES};\n{SETUP}")),
        write_staged(),
    ])?;

    lab.check("count labelled issues over three pages", || {
        let results = agent.job(&[script(COUNT)])?;
        has(&results, "/0/structuredContent/data", json!({"all": ISSUES, "weeds": 23}))
    });
    lab.check("find a line in a 300 KB file", || {
        let results = agent.job(&[script(FIND)])?;
        has(&results, "/0/structuredContent/data", json!(["ERROR in request 0000007777"]))
    });
    lab.check("change one line of a file", || {
        let before = agent.log()?;
        ensure!(before.len() > 300_000, "the file has only {} bytes", before.len());
        agent.job(&[script(CHANGE), write_staged()])?;
        ensure!(agent.log()? == before.replace("ERROR", "FIXED"), "the file is not as expected");
        Ok(())
    });
    lab.check("attach a file to a release and compare its download", || attach(&agent, &gitea));
    lab.check("close 20 issues with one approval", || {
        let results = agent.job(&[script(CLOSE), write_staged()])?;
        let prompts = results.pointer("/1/prompts").and_then(Value::as_array);
        ensure!(prompts.map(Vec::len) == Some(1), "the prompts were {prompts:?}");
        let closed = json!({"owner": OWNER, "repo": "jobs", "state": "closed"});
        let closed = agent.cli.call("gitea.issueListIssues", closed, &["number"])?;
        same(&json!(closed.as_array().map(Vec::len)), json!(20))
    });
    Ok(())
}

fn attach(agent: &Agent, gitea: &Gitea) -> Result<()> {
    let file = json!({"$file": {"earlier": "/data/$file"}, "name": "server.log"});
    let upload = json!({"owner": OWNER, "repo": "jobs", "id": 1, "attachment": file});
    let results = agent.job(&[
        json!({"tool": "read", "arguments": {"route": RAW_FILE, "arguments": log_file(), "as_file": true}}),
        json!({"tool": "write", "arguments": {"route": "gitea.repoCreateReleaseAttachment", "arguments": upload, "fields": ["name", "size"]}}),
    ])?;
    has(&results, "/1/structuredContent/data/name", "server.log")?;

    // Gitea serves attachments outside its API, so the download has a document of its own.
    let path = format!("/{OWNER}/jobs/releases/download/v1/server.log");
    let document = json!({"openapi": "3.1.0", "paths": {path: {"get": {"operationId": "get"}}}});
    let folder = tempfile::tempdir()?;
    let (described, saved) = (folder.path().join("web.json"), folder.path().join("saved"));
    std::fs::write(&described, document.to_string())?;
    let web = json!({"sources": {"web": {"file": described, "base_url": gitea.origin}}});
    agent.lab.cli(&web)?.json(&["call", "web.get", "--output", &saved.to_string_lossy()])?;
    ensure!(std::fs::read_to_string(saved)? == agent.log()?, "the download differs");
    Ok(())
}

struct Agent<'a> {
    lab: &'a Lab<'a>,
    cli: Cli,
}

impl Agent<'_> {
    fn job(&self, calls: &[Value]) -> Result<Value> {
        let results = self.converse(calls)?;
        let contents = results.iter().filter_map(|result| result.get("structuredContent"));
        let bytes: usize = contents.map(|content| content.to_string().len()).sum();
        println!("      calls: {}, bytes read: {bytes}", results.len());
        ensure!(results.len() <= MOST_CALLS && bytes <= MOST_BYTES, "it took too much");
        Ok(results.into())
    }

    fn converse(&self, calls: &[Value]) -> Result<Vec<Value>> {
        let job =
            json!({"server": stdio_server(&self.cli), "revision": "2025-11-25", "calls": calls});
        let mut host =
            Process::spawn(self.lab.programs.script("sdk_host.py")?.arg(job.to_string()))?;
        ensure!(host.wait()?.success(), "the host failed:\n{}", host.log());
        let transcript: Value = serde_json::from_str(&host.stdout()?)?;
        let results =
            transcript.get("results").and_then(Value::as_array).cloned().unwrap_or_default();
        results.iter().try_for_each(|result| has(result, "/structuredContent/ok", true))?;
        Ok(results)
    }

    fn log(&self) -> Result<String> {
        Ok(serde_json::from_value(self.cli.call(RAW_FILE, log_file(), &[])?)?)
    }
}

const RAW_FILE: &str = "gitea.repoGetRawFile";

fn log_file() -> Value {
    json!({"owner": OWNER, "repo": "jobs", "filepath": "server.log"})
}

fn script(code: &str) -> Value {
    let code = format!("const at = {{owner: '{OWNER}', repo: 'jobs'}};\n{code}");
    json!({"tool": "script", "arguments": {"code": code}})
}

fn write_staged() -> Value {
    json!({"tool": "write", "arguments": {"batch": {"earlier": "/staged/batch"}}, "approve": true})
}

const SETUP: &str = "
const put = (name, args) => stage('gitea.' + name, {...at, ...args}, {fields: ['id']});
await put('issueCreateLabel', {name: 'weeds', color: '#00aa00'});
for (let n = 2; n <= issues; n++) await put('issueCreateIssue', {title: 'Bed ' + n, labels: n % 3 ? [] : [1]});
const line = (_, n) => `${n == 7777 ? 'ERROR' : 'INFO'} in request ${String(n).padStart(10, '0')}\\n`;
const content = {$text: Array.from({length: lines}, line).join('')};
await stage('gitea.repoCreateFile', {...at, filepath: 'server.log', content}, {fields: ['commit.sha']});
await put('repoCreateRelease', {tag_name: 'v1'});";

const COUNT: &str = "
const all = await read('gitea.issueListIssues', at, {all_pages: true, fields: ['labels[].name']});
return {all: all.length, weeds: all.filter(it => it.labels.some(label => label.name == 'weeds')).length};";

const FIND: &str = "
const log = await read('gitea.repoGetRawFile', {...at, filepath: 'server.log'});
return log.split('\\n').filter(line => line.includes('ERROR'));";

const CHANGE: &str = "
const file = {...at, filepath: 'server.log'};
const {sha} = await read('gitea.repoGetContents', file, {fields: ['sha']});
const content = {$text: (await read('gitea.repoGetRawFile', file)).replace('ERROR', 'FIXED')};
await stage('gitea.repoUpdateFile', {...file, sha, content}, {fields: ['commit.sha']});";

const CLOSE: &str = "
const open = await read('gitea.issueListIssues', {...at, labels: 'weeds'}, {all_pages: true, fields: ['number']});
for (const {number} of open.slice(0, 20))
  await stage('gitea.issueEditIssue', {...at, index: number, state: 'closed'}, {fields: ['number']});";
