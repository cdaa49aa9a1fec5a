//! Many calls through the gateway to an upstream that misbehaves in every way that it can.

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

use crate::load::{Host, Server, concurrently, median};
use crate::workspace::Workspace;

const CONNECTIONS: usize = 64;
const STRETCHES: usize = 10;
/// Each fault meets one read and one write among this many calls.
const CYCLE: usize = 200;
const MAX_RESPONSE_BYTES: usize = 1 << 20;
/// How far memory may rise from the early stretches to the late ones and count as flat.
const MOST_GROWTH: f64 = 1.25;

/// What the upstream can do, and the error code that it must lead to.
const FAULTS: [(&str, &str); 7] = [
    ("reset", "upstream_unreachable"),
    ("cut", "upstream_unreachable"),
    ("stall", "timeout"),
    ("trickle", "timeout"),
    ("endless", "response_too_large"),
    ("bomb", "response_too_large"),
    ("busy", "upstream_error"),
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
                let answer = call(host, number).with_context(|| format!("call {number}"))?;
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
    ensure!(written.len() == calls / 2, "{} writes were made", calls / 2);
    let (early, late) = memory.split_at(STRETCHES / 2);
    let growth = median(late.iter().copied()) / median(early.iter().copied());
    ensure!(growth <= MOST_GROWTH, "memory grew {growth:.2} times");
    Ok(())
}

/// Makes call `number`, a write if it is odd, and returns the upstream's conduct with the answer.
fn call(host: &mut Host, number: usize) -> Result<(&'static str, &'static str)> {
    let (conduct, code) = FAULTS.get(number % CYCLE / 2).copied().unwrap_or(HEALTHY);
    let tool = if number.is_multiple_of(2) { "read" } else { "write" };
    let arguments = json!({"conduct": conduct, "number": number});
    let call = json!({"route": format!("soak.{tool}"), "arguments": arguments});
    let text = host.ask("tools/call", &json!({"name": tool, "arguments": call}).to_string())?;
    let (pointer, expected) = match code {
        "ok" => ("/structuredContent/data/number", json!(number)),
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
        .on("/busy", Reply::status(503));
    Ok(mock)
}

/// A quarter of a gigabyte of spaces, which stays within the bound while it is compressed.
fn bomb() -> Result<Vec<u8>> {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    member.write_all(&vec![b' '; 1 << 20])?;
    Ok(member.finish()?.repeat(256))
}

fn document() -> Value {
    let schema = json!({"type": "object", "required": ["number"], "properties": {"number": {"type": "integer"}}});
    let responses = json!({"200": {"description": "Done", "content": {"application/json": {"schema": schema}}}});
    let path = json!({
        "parameters": [
            {"name": "conduct", "in": "path", "required": true, "schema": {"type": "string"}},
            {"name": "number", "in": "query", "schema": {"type": "integer"}},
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
