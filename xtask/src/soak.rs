//! Many calls through the gateway with an upstream and callers that misbehave in many ways.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::load::{Connection, Host, Server, concurrently, median};
use crate::workspace::Workspace;

const CONNECTIONS: usize = 64;
const STRETCHES: usize = 10;
/// Each fault meets one read and one write among this many calls.
const CYCLE: usize = 200;
const MAX_RESPONSE_BYTES: usize = 1 << 20;
/// How far memory may rise from the early stretches to the late ones and count as flat.
const MOST_GROWTH: f64 = 1.25;

/// A caller whose argument makes a pattern backtrack without end. Its call must not be sent.
const HEAVY: &str = "heavy";
/// A caller who hangs up, at any moment from before its call is sent until it is answered.
const LEAVING: &str = "leaving";
const LEAVING_DELAY: Duration = Duration::from_millis(40);

/// What can go wrong, and the error code that it must lead to.
const FAULTS: [(&str, &str); 10] = [
    ("reset", "upstream_unreachable"),
    ("cut", "upstream_unreachable"),
    ("stall", "timeout"),
    ("trickle", "timeout"),
    ("endless", "response_too_large"),
    ("bomb", "response_too_large"),
    ("busy", "upstream_error"),
    ("invalid", "invalid_response"),
    (HEAVY, "not_sent"),
    (LEAVING, "unanswered"),
];
const HEALTHY: (&str, &str) = ("healthy", "ok");

pub(crate) fn run(workspace: &Workspace, calls: usize) -> Result<()> {
    let upstream = upstream()?;
    let gateway = Server::gateway(&workspace.binary("release")?, &configuration(&upstream))?;
    let mut hosts =
        (0..CONNECTIONS).map(|_| Host::connect(gateway.port)).collect::<Result<Vec<_>>>()?;
    let (mut written, mut memory) = (HashSet::new(), Vec::new());
    let answers = Mutex::new(BTreeMap::<_, usize>::new());
    for stretch in 0..STRETCHES {
        let next = AtomicUsize::new(calls * stretch / STRETCHES);
        let end = calls * (stretch + 1) / STRETCHES;
        let samples = concurrently(&mut hosts, |host| {
            let mut samples = Vec::new();
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for number in numbers.take_while(|number| *number < end) {
                let answer =
                    call(host, gateway.port, number).with_context(|| format!("call {number}"))?;
                *answers.lock().map_err(|e| anyhow!("{e}"))?.entry(answer).or_default() += 1;
                if number.is_multiple_of(CYCLE) {
                    samples.push(gateway.resident_mb()?);
                }
            }
            Ok(samples)
        })?;
        for write in upstream.take_requests().into_iter().filter(|sent| sent.method == "POST") {
            ensure!(written.insert(write.target.clone()), "{} was sent twice", write.target);
        }
        let resident = median(samples.concat());
        println!("{end:>7} calls answered, {resident:.1} MB resident");
        memory.push(resident);
    }

    for ((fault, code), count) in answers.into_inner()? {
        println!("{count:>7} {fault}: {code}");
    }
    println!("{:>7} writes arrived, none twice; peak {:.1} MB", written.len(), gateway.peak_mb()?);
    let is_due = |number: &usize| ![HEAVY, LEAVING].contains(&fault(*number).0);
    let due = (1..calls).step_by(2).filter(is_due).count();
    let arrived = written.iter().filter(|target| !target.contains(LEAVING)).count();
    ensure!(arrived == due, "{arrived} writes were made of {due}");
    wait_until_idle(gateway.port)?;
    let (early, late) = memory.split_at(STRETCHES / 2);
    let growth = median(late.iter().copied()) / median(early.iter().copied());
    ensure!(growth <= MOST_GROWTH, "memory grew {growth:.2} times");
    Ok(())
}

/// Every abandoned call must give its place back.
fn wait_until_idle(port: u16) -> Result<()> {
    let mut connection = Connection::open(port)?;
    for _ in 0..100 {
        if connection.send("GET /metrics", "")?.contains("requests_in_flight 0") {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Err(anyhow!("requests are still under way"))
}

fn fault(number: usize) -> (&'static str, &'static str) {
    FAULTS.get(number % CYCLE / 2).copied().unwrap_or(HEALTHY)
}

/// Makes call `number`, a write if it is odd, and returns what went wrong with the answer.
fn call(host: &mut Host, port: u16, number: usize) -> Result<(&'static str, &'static str)> {
    let (conduct, code) = fault(number);
    let tool = if number.is_multiple_of(2) { "read" } else { "write" };
    let word = if conduct == HEAVY { "a".repeat(4000) + "!" } else { "a".to_owned() };
    let arguments = json!({"conduct": conduct, "number": number, "word": word});
    let call = json!({"route": format!("soak.{tool}"), "arguments": arguments});
    let params = json!({"name": tool, "arguments": call}).to_string();
    if conduct == LEAVING {
        let wait = LEAVING_DELAY * (number / CYCLE % 5) as u32 / 4;
        return Host::connect(port)?.abandon("tools/call", &params, wait).map(|()| (conduct, code));
    }
    let text = host.ask("tools/call", &params)?;
    let (pointer, expected) = match code {
        "ok" => ("/structuredContent/data/number", json!(number)),
        "not_sent" => ("/structuredContent/error/outcome", json!(code)),
        _ => ("/structuredContent/error/code", json!(code)),
    };
    let is_right = serde_json::from_str::<Value>(text)?.pointer(pointer) == Some(&expected);
    ensure!(is_right, "`{conduct}` should give {expected}, and gave {text:.500}");
    Ok((conduct, code))
}

fn upstream() -> Result<Mock> {
    let json = |body: Vec<u8>| Reply::bytes("application/json", body);
    let page = || json(json!({"text": "x".repeat(1000)}).to_string().into());
    let mock = Mock::serving(|request| {
        let number = request.query("number").and_then(|number| number.parse::<u64>().ok());
        Reply::json(json!({"number": number}))
    })?;
    mock.on("/openapi.json", Reply::json(document()))
        .on("/reset", Reply::reset())
        .on("/cut", page().cut_short())
        .on("/stall", Reply::stall())
        .on("/trickle", page().trickle(Duration::from_millis(20)))
        .on("/endless", json(Vec::new()).endless())
        .on("/bomb", json(bomb()?).header("content-encoding", "gzip"))
        .on("/busy", Reply::status(503))
        .on("/invalid", Reply::json(json!({"number": 0, "items": vec!["x"; 50_000]})))
        .on("/leaving", Reply::json(json!({"number": 0})).delay(LEAVING_DELAY));
    Ok(mock)
}

/// A quarter of a gigabyte of spaces, which stays within the bound while it is compressed.
fn bomb() -> Result<Vec<u8>> {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    member.write_all(&vec![b' '; 1 << 20])?;
    Ok(member.finish()?.repeat(256))
}

fn document() -> Value {
    let properties =
        json!({"number": {"type": "integer"}, "items": {"items": {"type": "integer"}}});
    let schema = json!({"type": "object", "required": ["number"], "properties": properties});
    let responses = json!({"200": {"description": "Done", "content": {"application/json": {"schema": schema}}}});
    let path = json!({
        "parameters": [
            {"name": "conduct", "in": "path", "required": true, "schema": {"type": "string"}},
            {"name": "number", "in": "query", "schema": {"type": "integer"}},
            {"name": "word", "in": "query", "schema": {"type": "string", "pattern": "^(?:(?=a)a+)+$"}},
        ],
        "get": {"operationId": "read", "responses": responses},
        "post": {"operationId": "write", "responses": responses},
    });
    json!({"openapi": "3.1.0", "info": {"title": "Soak", "version": "1"}, "paths": {"/{conduct}": path}})
}

/// Retries are on, so that there is a way in which a write could be repeated.
fn configuration(upstream: &Mock) -> Value {
    let source = json!({
        "url": upstream.url("/openapi.json"),
        "timeout_seconds": 1,
        "limits": {"max_response_bytes": MAX_RESPONSE_BYTES},
        "retry": {"attempts": 2},
    });
    json!({"sources": {"soak": source}, "policy": [{"allow": "soak.write"}]})
}
