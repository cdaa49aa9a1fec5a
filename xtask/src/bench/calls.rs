//! What a call costs: the same request on many connections, to each contender in turn.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::stage::{Contender, Stage};
use super::{ROUNDS, shop};
use crate::load::{self, Connection, Host, Server, concurrently, median, quantile};

const CONNECTIONS: usize = 32;
const WARM_UP: Duration = Duration::from_millis(300);
const ROUND: Duration = Duration::from_secs(2);

/// The size of a reply, and the fields of each order that ours is asked for. None means all.
#[derive(Clone, Copy)]
pub(super) struct Workload {
    kb: usize,
    fields: &'static [&'static str],
}

impl Workload {
    pub(super) fn whole(kb: usize) -> Self {
        Self { kb, fields: &[] }
    }

    pub(super) fn two_fields(kb: usize) -> Self {
        Self { kb, fields: &["id", "status"] }
    }
}

/// One contender's figures: medians over the rounds, and its peak.
pub(super) struct Cost {
    pub(super) cpu_ms: f64,
    pub(super) p99_ms: f64,
    pub(super) per_second: f64,
    pub(super) peak_mb: f64,
}

/// A running contender, and the one call that is put to it.
pub(super) struct Subject {
    who: Contender,
    server: Server,
    request: String,
    expected: Value,
    /// A reply that has been parsed and found right. One with the same bytes need not be.
    proven: OnceLock<String>,
}

/// Takes turns, so that a change in the machine's speed meets all subjects alike.
pub(super) fn compare(subjects: &[Subject]) -> Result<Vec<Cost>> {
    let turn = |duration| -> Result<Vec<_>> {
        subjects.iter().map(|it| it.round(duration).context(it.who.name())).collect()
    };
    for it in subjects {
        it.check(it.caller()?.call(&it.request)?).context(it.who.name())?;
    }
    turn(WARM_UP)?;
    let rounds = (0..ROUNDS).map(|_| turn(ROUND)).collect::<Result<Vec<_>>>()?;
    let summary = |index: usize| {
        let own = || rounds.iter().filter_map(|costs| costs.get(index));
        Cost {
            cpu_ms: median(own().map(|cost| cost.cpu_ms)),
            p99_ms: median(own().map(|cost| cost.p99_ms)),
            per_second: median(own().map(|cost| cost.per_second)),
            peak_mb: own().map(|cost| cost.peak_mb).fold(0.0, f64::max),
        }
    };
    Ok((0..subjects.len()).map(summary).collect())
}

impl Subject {
    pub(super) fn new(stage: &Stage, who: Contender, work: Workload, rules: usize) -> Result<Self> {
        let Workload { kb, fields } = work;
        let count = kb * shop::ORDERS_PER_KB;
        let (mut expected, arguments) = (stage.stock(count)?, shop::arguments(count));
        let request = match who {
            Contender::Schemarouter => {
                keep_only(fields, &mut expected);
                let call =
                    json!({"route": "shop.listOrders0", "arguments": arguments, "fields": fields});
                json!({"name": "read", "arguments": call}).to_string()
            }
            Contender::RmcpOpenapi | Contender::Fastmcp => {
                json!({"name": "listOrders0", "arguments": arguments}).to_string()
            }
            Contender::Nginx => format!("GET {}", shop::target(count)),
        };
        let server = stage.start(who, &stage.document(1)?, rules)?;
        Ok(Self { who, server, request, expected, proven: OnceLock::new() })
    }

    fn round(&self, duration: Duration) -> Result<Cost> {
        let callers = (0..CONNECTIONS).map(|_| self.caller()).collect::<Result<Vec<_>>>()?;
        let (cpu_before, started) = (self.server.cpu_ms()?, Instant::now());
        let latencies = concurrently(callers, |mut caller| {
            let mut latencies = Vec::new();
            while latencies.is_empty() || started.elapsed() < duration {
                let sent = Instant::now();
                let reply = caller.call(&self.request)?;
                latencies.push(sent.elapsed().as_secs_f64() * 1e3);
                self.check(reply)?;
            }
            Ok(latencies)
        })?
        .concat();
        let calls = latencies.len() as f64;
        Ok(Cost {
            per_second: calls / started.elapsed().as_secs_f64(),
            cpu_ms: (self.server.cpu_ms()? - cpu_before) / calls,
            p99_ms: quantile(latencies, 0.99),
            peak_mb: self.server.peak_mb()?,
        })
    }

    fn caller(&self) -> Result<Caller> {
        match self.who {
            Contender::Nginx => Connection::open(self.server.port).map(Caller::Http),
            _ => Host::connect(self.server.port).map(Caller::Mcp),
        }
    }

    /// A reply counts only if it holds exactly the orders that were asked for.
    fn check(&self, reply: &str) -> Result<()> {
        if self.proven.get().is_some_and(|proven| proven == reply) {
            return Ok(());
        }
        let (content, pointer) = match self.who {
            Contender::Schemarouter => (load::result(reply)?, "/data"),
            Contender::RmcpOpenapi => (load::result(reply)?, "/body"),
            Contender::Fastmcp => (load::result(reply)?, "/result"),
            Contender::Nginx => (serde_json::from_str(reply)?, ""),
        };
        ensure!(content.pointer(pointer) == Some(&self.expected), "a wrong reply: {reply:.500}");
        self.proven.get_or_init(|| reply.to_owned());
        Ok(())
    }
}

enum Caller {
    Mcp(Host),
    Http(Connection),
}

impl Caller {
    fn call(&mut self, request: &str) -> Result<&str> {
        match self {
            Self::Mcp(host) => host.ask("tools/call", request),
            Self::Http(connection) => connection.send(request, ""),
        }
    }
}

fn keep_only(fields: &[&str], orders: &mut Value) {
    for order in orders.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        order.retain(|key, _| fields.is_empty() || fields.contains(&key.as_str()));
    }
}
