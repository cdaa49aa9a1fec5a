//! What a script costs beyond its work. Each starts a process, so this is time by the clock.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use super::report::{cell, row, table};
use super::stage::{Contender, Stage};
use super::{RULES, shop};
use crate::load::{self, Host, median, quantile};

const RUNS: usize = 300;

pub(super) fn measure(stage: &Stage) -> Result<()> {
    let server = stage.start(Contender::Schemarouter, &stage.document(1)?, RULES)?;
    let mut host = Host::connect(server.port)?;
    table("script, one at a time", &["median", "p99"]);
    let mut time = |name: &str, code: &str, expected: usize| -> Result<()> {
        let request = json!({"name": "script", "arguments": {"code": code}}).to_string();
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let sent = Instant::now();
            let reply = host.ask("tools/call", &request)?;
            times.push(sent.elapsed().as_secs_f64() * 1e3);
            let is_right = load::result(reply)?.get("data") == Some(&json!(expected));
            ensure!(is_right, "a wrong reply: {reply:.500}");
        }
        let figures = [median(times.iter().copied()), quantile(times, 0.99)];
        row(name, figures.map(|ms| cell(ms, "ms", None)));
        Ok(())
    };
    time("`return 1`", "return 1", 1)?;

    let count = 1000 * shop::ORDERS_PER_KB;
    stage.stock(count)?;
    let code =
        format!("return (await read('shop.listOrders0', {})).length", shop::arguments(count));
    time("count the records of a 1 MB reply", &code, count)
}
