//! Times lexical search over 27,000 generated endpoints whose words are spread as in real text.
//!
//! `cargo run --release -p sr-search --example search_speed`

use std::{hint::black_box, time::Instant};

use fastrand::Rng;
use serde_json::{Map, json};
use sr_model::{
    Effect, EndpointSpec, HttpRoute, Location, OutputSpec, ParameterSpec, Result, ToolDraft,
    ToolSpec,
};
use sr_search::{Index, Query};

const TOOLS: usize = 300;
const ENDPOINTS_EACH: usize = 90;
const SEARCHES: usize = 1000;
const OPERATIONS: [(&str, &str, Effect); 5] = [
    ("get", "GET", Effect::ReadOnly),
    ("list", "GET", Effect::ReadOnly),
    ("create", "POST", Effect::Mutating),
    ("update", "PUT", Effect::Mutating),
    ("delete", "DELETE", Effect::Destructive),
];

fn main() -> Result<()> {
    let random = &mut Rng::with_seed(1);
    let tools = (0..TOOLS).map(|number| tool(number, random)).collect::<Result<Vec<_>>>()?;

    let started = Instant::now();
    let mut index = Index::default();
    tools.into_iter().for_each(|tool| index.insert(tool.into()));
    index.search(&Query::new("list"));
    println!("{} endpoints indexed in {:.0?}", TOOLS * ENDPOINTS_EACH, started.elapsed());

    for clauses in [1, 3] {
        let mut times = Vec::new();
        for (verb, ..) in OPERATIONS.iter().cycle().take(SEARCHES) {
            let parts: Vec<_> =
                (0..clauses).map(|_| format!("{verb} {}", words(4, random))).collect();
            let text = parts.join(", then ");
            let started = Instant::now();
            black_box(index.search(&Query::new(&text)));
            times.push(started.elapsed());
        }
        times.sort();
        let [median, p95] =
            [50, 95].map(|p| times.get(SEARCHES * p / 100).copied().unwrap_or_default());
        println!("{clauses} clause(s): median {median:.0?}, 95th percentile {p95:.0?}");
    }
    Ok(())
}

fn tool(number: usize, random: &mut Rng) -> Result<ToolSpec> {
    let mut draft = ToolDraft::new(format!("api{number}"), "openapi");
    for (number, (verb, method, effect)) in (0..ENDPOINTS_EACH).zip(OPERATIONS.iter().cycle()) {
        let (parent, child) = (words(1, random), words(1, random));
        let mut endpoint = EndpointSpec::new(format!("{verb}_{parent}_{child}_{number}"), *effect);
        endpoint.http = Some(HttpRoute::new(*method, format!("/{parent}/{{id}}/{child}")));
        endpoint.summary = format!("{verb} the {child} of a {parent}");
        endpoint.description = words(25, random);
        let mut id = ParameterSpec::new("id", Location::Path, json!({})).required();
        id.description = words(15, random);
        endpoint.parameters.push(id);
        let fields: Map<_, _> = (0..20).map(|_| (words(1, random), json!({}))).collect();
        endpoint.outputs.push(OutputSpec::new(json!({"properties": fields})));
        draft.endpoints.push(endpoint);
    }
    ToolSpec::new(draft)
}

/// Words from a vocabulary of 20,000, of which the n-th is used about 1/n as often as the first.
fn words(count: usize, random: &mut Rng) -> String {
    let word = |_| {
        let mut letters = Rng::with_seed(20_000_f64.powf(random.f64()) as u64);
        (0..7).map(|_| letters.lowercase()).collect::<String>()
    };
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}
