//! Two gateways and the command on one database, which goes away and returns.

use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::interop::cli::Cli;
use crate::interop::lab::{Lab, has, same};
use crate::interop::valkey::http::{Api, call};
use crate::postgres::{PASSWORD, PostgresServer};

pub(super) fn run(lab: &Lab, server: &mut PostgresServer) -> Result<()> {
    let paths = json!({"/look": {"get": {"operationId": "look"}}, "/change": {"post": {"operationId": "change"}}});
    let api = Api::start(json!({"openapi": "3.1.0", "paths": paths}))?;
    let cli = lab.cli(&json!({
        "sources": {"api": {"url": api.document_url}},
        "policy": [{"ask": "api.change"}],
        "store": {"url": server.database()?},
        "audit": "strict",
    }))?;
    let ((one, first), (other, second)) = (cli.serve("router")?, cli.serve("router")?);
    let urls = [first, second];
    let both_read = |code: Option<&str>| {
        let read = |url| call(url, "read", &json!({"route": "api.look"}));
        for result in thread::scope(|scope| {
            urls.each_ref().map(|url| scope.spawn(move || read(url))).map(|it| it.join())
        }) {
            let result = result.map_err(|_| anyhow!("a caller panicked"))??;
            code.map_or_else(
                || has(&result, "/ok", true),
                |code| has(&result, "/error/code", code),
            )?;
        }
        same(&api.new_calls().into(), json!(if code.is_some() { 0 } else { 2 }))
    };

    lab.check("a call is parked on one replica, and runs once on the other", || {
        share_an_approval(&cli, &urls)?;
        same(&api.new_calls().into(), json!(1))
    });
    lab.check("trace and report read the database", || read_records(&cli));
    lab.check("while the database hangs a strict audit refuses, and then recovers", || {
        server.frozen(|| both_read(Some("audit_failed")))?;
        both_read(None)
    });
    lab.check("while it is away a strict audit refuses, and then recovers", || {
        server.stop()?;
        let refused = both_read(Some("audit_failed"));
        server.resume()?;
        refused.and_then(|()| both_read(None))
    });
    lab.check("a restart between two calls costs neither", || {
        server.stop()?;
        server.resume()?;
        both_read(None)
    });
    lab.check("the log has the cause, and not the password", || {
        let log = one.log() + &other.log();
        ensure!(log.contains("the PostgreSQL store failed") && !log.contains(PASSWORD), "{log}");
        Ok(())
    });
    Ok(())
}

fn share_an_approval(cli: &Cli, [first, second]: &[String; 2]) -> Result<()> {
    let write = |url| call(url, "write", &json!({"route": "api.change"}));
    let parked = write(first)?;
    let id = parked.pointer("/error/approval_id").and_then(Value::as_str);
    let id = id.with_context(|| format!("not parked: {parked}"))?;
    has(&cli.json(&["approvals"])?, "/approvals/0/id", id)?;
    cli.json(&["approvals", "grant", id, "--principal", "operator", "--comment", "agreed"])?;
    has(&write(second)?, "/ok", true)?;
    has(&write(first)?, "/error/code", "approval_required")?;
    has(&cli.json(&["approvals", "history"])?, "/answers/0/answered_by", "operator")?;
    has(&cli.json(&["trace", "--audit", "--verdict", "ask"])?, "/audit/1/comment", "agreed")
}

fn read_records(cli: &Cli) -> Result<()> {
    let refused = cli.json(&["call", "api.change", "--principal", "analyst"]);
    ensure!(refused.is_err(), "nobody approved the call");
    let runs =
        cli.json(&["trace", "--principal", "analyst", "--route", "api.*", "--since", "1h"])?;
    has(&runs, "/runs/0/errors", json!(["approval_required"]))?;
    ensure!(runs.pointer("/runs/1").is_none(), "{runs}");
    let id = runs.pointer("/runs/0/id").and_then(Value::as_str).context("no run")?;
    has(&cli.json(&["trace", id])?, "/events/1/verdict", "ask")?;

    let page = tempfile::NamedTempFile::new()?;
    cli.json(&["report", "--output", &page.path().to_string_lossy()])?;
    ensure!(fs::read_to_string(&page)?.contains(&format!("{id:.8}")), "the report lacks the run");
    Ok(())
}
