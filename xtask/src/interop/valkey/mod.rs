//! Two replicas of the gateway that share one Valkey.

pub(super) mod http;
pub(super) mod restarts;
pub(super) mod server;

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use self::http::{Api, call};
use self::server::Valkey;
use super::cli::Cli;
use super::lab::{Lab, has, same};
use crate::process::free_port;

const LIMIT: usize = 50;
const CALLERS: usize = 16;

struct Replicas {
    api: Api,
    cli: Cli,
    urls: [String; 2],
}

pub(super) fn run(lab: &Lab) -> Result<()> {
    let port = free_port()?;
    let valkey = Valkey::start(lab, port)?;
    let api = Api::start(document())?;
    let cli = lab.cli(&configuration(&api, port))?;
    let ((_first, first), (_second, second)) = (cli.serve("router")?, cli.serve("router")?);
    let replicas = Replicas { api, cli, urls: [first, second] };

    lab.check("concurrent calls never pass a shared limit", || replicas.share_a_limit());
    lab.check("an approval is granted and spent once", || replicas.share_an_approval());
    lab.check("a cut result continues on the other replica", || replicas.share_a_result());
    lab.check("a call parked in layout 1 can be answered", || replicas.read_layout_1(&valkey));
    lab.check("pages leave room for counters and for new pages", || replicas.flood(&valkey));
    drop(valkey);
    lab.check("without Valkey, limited calls are refused", || replicas.refuse());
    let valkey = Valkey::start(lab, port)?;
    lab.check("they recover when it returns", || replicas.recover());
    let successor = Valkey::start(lab, free_port()?)?;
    lab.check("they follow a failover", || {
        valkey.fail_over_to(&successor)?;
        replicas.recover()
    });
    Ok(())
}

fn document() -> Value {
    let paths = [("get", "scarce"), ("get", "slow"), ("get", "free"), ("post", "change")]
        .map(|(method, name)| (format!("/{name}"), json!({method: {"operationId": name}})));
    json!({"openapi": "3.1.0", "paths": Value::from_iter(paths)})
}

fn configuration(api: &Api, port: u16) -> Value {
    json!({
        "sources": {"api": {"url": api.document_url}},
        "policy": [{"ask": "api.change"}],
        "redis": {"url": format!("redis://127.0.0.1:{port}")},
        "gateway": {
            "max_result_bytes": 2000,
            "limits": [
                // Refused calls would use this one up, if they were charged to it.
                {"routes": "api.s*", "max": LIMIT + 10, "window_seconds": 3600},
                {"routes": "api.scarce", "max": LIMIT, "window_seconds": 3600},
                {"routes": "api.slow", "max": 1, "window_seconds": 1},
            ],
        },
    })
}

impl Replicas {
    fn share_a_limit(&self) -> Result<()> {
        let results = self.crowd("read", "api.scarce", 10)?;
        self.only_pass(LIMIT, &results, "budget_exceeded")?;
        for url in &self.urls {
            has(&call(url, "read", &route("api.slow"))?, "/ok", true)?;
            thread::sleep(Duration::from_millis(1100));
        }
        same(&self.api.new_calls().into(), json!(2))
    }

    fn share_an_approval(&self) -> Result<()> {
        let [first, second] = &self.urls;
        let write = |url| call(url, "write", &route("api.change"));
        let grant = |parked: Value| {
            let id = parked.pointer("/error/approval_id").and_then(Value::as_str);
            let id = id.with_context(|| format!("not parked: {parked}"))?;
            has(&self.cli.json(&["approvals"])?, "/approvals/0/id", id)?;
            self.cli.json(&["approvals", "grant", id, "--principal", "boss"])?;
            has(&self.cli.json(&["approvals", "history"])?, "/answers/0/answered_by", "boss")?;
            ensure!(self.cli.json(&["approvals", "refuse", id]).is_err(), "answered twice");
            Ok(())
        };
        grant(write(first)?)?;
        self.only_pass(1, &[write(second)?, write(second)?], "approval_required")?;
        grant(write(first)?)?;
        self.only_pass(1, &self.crowd("write", "api.change", 1)?, "approval_required")
    }

    fn share_a_result(&self) -> Result<()> {
        let [first, second] = &self.urls;
        let page = call(first, "read", &route("api.free"))?;
        let input = json!({"route": "api.free", "cursor": page.get("next_cursor")});
        has(&call(second, "read", &input)?, "/cut/page", 2)?;
        same(&self.api.new_calls().into(), json!(1))
    }

    fn read_layout_1(&self, valkey: &Valkey) -> Result<()> {
        let sample = include_str!("../../../../fixtures/redis/v1.txt");
        sample.lines().try_for_each(|line| valkey.ask(line).map(drop))?;
        self.cli.json(&["approvals", "grant", "a1"])?;
        has(&self.cli.json(&["approvals"])?, "/approvals/0/answer", "granted")
    }

    /// Makes more pages than the server can hold.
    fn flood(&self, valkey: &Valkey) -> Result<()> {
        valkey.ask("CONFIG SET maxmemory 4mb")?;
        self.only_pass(CALLERS * 60, &self.crowd("read", "api.free", 60)?, "")?;
        let [first, _] = &self.urls;
        self.only_pass(1, &[call(first, "read", &route("api.slow"))?], "")?;
        self.share_a_result()
    }

    fn refuse(&self) -> Result<()> {
        self.only_pass(0, &self.crowd("read", "api.slow", 2)?, "budget_exceeded")?;
        self.only_pass(0, &self.crowd("write", "api.change", 1)?, "approval_denied")?;
        self.only_pass(CALLERS, &self.crowd("read", "api.free", 1)?, "")
    }

    /// This Valkey keeps nothing on disk, so the limit starts anew.
    fn recover(&self) -> Result<()> {
        let results = self.urls.iter().map(|url| call(url, "read", &route("api.scarce")));
        self.only_pass(2, &results.collect::<Result<Vec<_>>>()?, "")
    }

    /// The results of callers who each make `each` calls at the same time, to both replicas.
    fn crowd(&self, tool: &str, name: &str, each: usize) -> Result<Vec<Value>> {
        let calls =
            |url: &str| (0..each).map(|_| call(url, tool, &route(name))).collect::<Vec<_>>();
        thread::scope(|scope| {
            let urls = self.urls.iter().cycle().take(CALLERS);
            let callers: Vec<_> = urls.map(|url| scope.spawn(|| calls(url))).collect();
            let broken = |_| vec![Err(anyhow!("a caller panicked"))];
            callers.into_iter().flat_map(|caller| caller.join().unwrap_or_else(broken)).collect()
        })
    }

    /// So many calls succeeded and reached the API, and the others failed with `code`.
    fn only_pass(&self, count: usize, results: &[Value], code: &str) -> Result<()> {
        let arrived = self.api.new_calls();
        let (passed, failed): (Vec<_>, Vec<_>) =
            results.iter().partition(|result| has(result, "/ok", true).is_ok());
        failed.into_iter().try_for_each(|failure| has(failure, "/error/code", code))?;
        same(&json!([passed.len(), arrived]), json!([count, count]))
    }
}

fn route(name: &str) -> Value {
    json!({"route": name})
}
