//! Two replicas behind nginx, restarted in turn while calls go on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use super::http::{Api, call};
use super::server::Valkey;
use super::{document, route};
use crate::interop::cli::Cli;
use crate::interop::lab::{Lab, has, origin};
use crate::interop::replicas::{Nginx, Replica};
use crate::process::free_port;

const CALLERS: usize = 8;
const MOST_CALLS_EACH: usize = 10_000;
const PAUSE: Duration = Duration::from_millis(10);

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    let valkey_port = free_port()?;
    let (valkey, api) = (Valkey::start(lab, valkey_port)?, Api::start(document())?);
    let cli = lab.cli(&json!({
        "sources": {"api": {"url": api.document_url}},
        "policy": [{"allow": "api.change"}],
        "redis": {"url": format!("redis://127.0.0.1:{valkey_port}")},
        "gateway": {"limits": [{"max": 1_000_000, "window_seconds": 3600}]},
    }))?;
    let mut replicas = [Replica::start(&cli, free_port()?)?, Replica::start(&cli, free_port()?)?];
    let port = free_port()?;
    let (_nginx, url) = (Nginx::start(lab, port, &replicas)?, origin(port) + "/mcp");

    lab.check("a rolling restart loses no write, and repeats none", || {
        let (answered, arrived) = (restart_under_load(&cli, &mut replicas, &url)?, api.new_calls());
        println!("      {answered} writes were answered, and {arrived} arrived");
        ensure!(answered == arrived && answered > CALLERS, "the counts are wrong");
        Ok(())
    });
    let [first, _] = &replicas;
    drop(valkey);
    lab.check("without Valkey it is not ready, and counts an outage", || {
        first.wait_for("/readyz", r#""failing":["redis"]"#)?;
        first.wait_for("/metrics", r#"service_up{service="redis"} 0"#)?;
        let refusal = call(&origin(first.port), "read", &route("api.free"))?;
        has(&refusal, "/error/outage", true)?;
        first.wait_for("/metrics", r#"calls_total{source="api",code="outage"} 1"#)
    });
    let _valkey = Valkey::start(lab, valkey_port)?;
    lab.check("it is ready again when Valkey returns", || first.wait_for("/readyz", " 200 "));
    Ok(())
}

/// How many calls were made. Each must succeed.
fn restart_under_load(cli: &Cli, replicas: &mut [Replica], url: &str) -> Result<usize> {
    let is_done = AtomicBool::new(false);
    let calls = || {
        let mut turns = (0..MOST_CALLS_EACH).take_while(|_| !is_done.load(Relaxed));
        turns.try_fold(0, |count, _| {
            thread::sleep(PAUSE);
            has(&call(url, "write", &route("api.change"))?, "/ok", true).map(|()| count + 1)
        })
    };
    thread::scope(|scope| {
        let callers: Vec<_> = (0..CALLERS).map(|_| scope.spawn(calls)).collect();
        let restarted = replicas.iter_mut().try_for_each(|replica| {
            thread::sleep(Duration::from_millis(500));
            replica.restart(cli)
        });
        is_done.store(true, Relaxed);
        let broken = |_| Err(anyhow!("a caller panicked"));
        let counts = callers.into_iter().map(|caller| caller.join().unwrap_or_else(broken));
        restarted.and(counts.sum())
    })
}
