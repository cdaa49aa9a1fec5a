//! Times the pass over a megabyte of small records, as the best of many rounds.
//!
//! `cargo run --release -p sr-validate --example throughput`

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sr_model::{Definitions, Result};
use sr_validate::{Deadline, Engine, Options, Piece, Shape, ValidationSettings};

const RECORDS: u32 = 5300;
const ROUNDS: usize = 100;

fn main() -> Result<()> {
    let (text, whole) = (json!({"type": "string"}), json!({"type": "integer"}));
    let owner = json!({"type": "object", "properties": {"id": whole, "login": text, "url": text}});
    let record = |owner: &Value| {
        json!({"type": "object", "required": ["id", "name"], "properties": {
            "id": whole, "name": text, "state": {"enum": ["open", "closed"]},
            "price": {"type": "number"}, "note": {"type": ["string", "null"]},
            "tags": {"type": "array", "items": text}, "owner": owner,
        }})
    };
    let mut definitions = Definitions::default();
    let expandable = json!({"anyOf": [text, {"$ref": "#/$defs/Owner"}, {"type": "null"}]});
    definitions.insert("Record", record(&expandable));
    definitions.insert("Owner", owner.clone());
    let engine = Engine::new(&definitions, ValidationSettings::default());

    let item = |n: u32| {
        json!({
            "id": n, "name": format!("item {n}"), "state": "open", "price": f64::from(n) + 0.25,
            "note": "Maß \"M\", wrapped in paper", "tags": ["red", "large"],
            "owner": {"id": n % 9, "login": "someone", "url": "https://shop.example/users/1"},
        })
    };
    let reply = (0..RECORDS).map(item).collect::<Value>().to_string();
    let (deadline, mut shape) = (Deadline::default(), Shape::default());
    for name in ["id", "name"] {
        shape.member(name, &[name]).keep_whole();
    }
    let composed = json!({"allOf": [{"$ref": "#/$defs/Record"}]});
    for (label, items) in [("inline", record(&owner)), ("allOf, anyOf and $ref", composed)] {
        let piece = Piece::new(String::new(), &json!({"type": "array", "items": items}).into());
        let (mut reading, mut selecting) = (Duration::MAX, Duration::MAX);
        for _ in 0..ROUNDS {
            let (mut reply, start) = (reply.clone(), Instant::now());
            let (parsed, report) = engine.read(&piece, &mut reply, &Options::new(&deadline))?;
            let read = start.elapsed();
            parsed.text.select(&shape, &deadline)?;
            (reading, selecting) = (reading.min(read), selecting.min(start.elapsed() - read));
            assert!(report?.violations.is_empty());
        }
        let size = reply.len();
        println!("{label}: {size} bytes validated in {reading:?}, two fields in {selecting:?}");
    }
    Ok(())
}
