//! Fits the weights of search's signals, and measures them on APIs that the fit did not see.

mod loss;
mod minimize;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sr_model::ToolSpec;
use sr_search::eval::Case;
use sr_search::{Index, Query, fitting};

use loss::Example;

const HITS: usize = 20;

/// One API with its labelled requests.
struct Set {
    name: String,
    index: Index,
    cases: Vec<Case>,
    /// The signals of each request's candidates, which are measured once.
    examples: Vec<Example>,
}

#[derive(Deserialize)]
struct Lock {
    sources: BTreeMap<String, Locked>,
}

#[derive(Deserialize)]
struct Locked {
    contract: ToolSpec,
}

/// How one request was answered.
#[derive(Clone, Copy)]
struct Answer {
    /// The place of the first right hit, from 0.
    place: Option<usize>,
    confident: bool,
}

pub(crate) fn run(folders: &[PathBuf]) -> Result<()> {
    ensure!(folders.len() > 1, "give at least two folders, so that one can be left out");
    let read = |folder: &PathBuf| Set::read(folder).with_context(|| folder.display().to_string());
    let sets: Vec<_> = folders.iter().map(read).collect::<Result<_>>()?;
    let (names, built_in): (Vec<_>, Vec<_>) = fitting::weights().into_iter().unzip();
    let fit = |left_out: Option<usize>| {
        let kept = sets.iter().enumerate().filter(|(place, _)| Some(*place) != left_out);
        let examples: Vec<_> = kept.flat_map(|(_, set)| &set.examples).collect();
        minimize::minimize(names.len(), |weights| loss::with_gradient(&examples, weights))
    };

    println!("{:24} requests  first   five  twenty  confident  then five", "left out");
    let mut all = Vec::new();
    for (place, set) in sets.iter().enumerate() {
        let answers = set.answers(&fit(Some(place)));
        report(&set.name, &answers);
        all.extend(answers);
    }
    report("all, each left out", &all);
    report(
        "all, built-in weights",
        &Vec::from_iter(sets.iter().flat_map(|it| it.answers(&built_in))),
    );

    println!("\nFitted to all, for crates/sr-search/src/weights.rs:");
    for (name, weight) in names.iter().zip(fit(None)) {
        println!("        {name}: {weight:.2},");
    }
    Ok(())
}

impl Set {
    fn read(folder: &Path) -> Result<Self> {
        let text = |file: &str| fs::read_to_string(folder.join(file)).context(file.to_owned());
        let lock: Lock = serde_json::from_str(&text("schemarouter.lock")?)?;
        let index: Index = lock.sources.into_values().map(|it| it.contract.into()).collect();
        let mut cases = Case::parse_lines("queries.jsonl", &text("queries.jsonl")?)?;
        cases.retain(|case| !case.relevant.is_empty());
        let example = |case: &Case| {
            let candidates = fitting::candidates(&index, &case.query).into_iter();
            Example::new(
                candidates.map(|(it, signals)| (fitting::is_named(&it, &case.relevant), signals)),
            )
        };
        let name = folder.file_name().unwrap_or_default().display().to_string();
        Ok(Self { name, examples: cases.iter().filter_map(example).collect(), index, cases })
    }

    /// Answers every request by a whole search with these weights.
    fn answers(&self, weights: &[f32]) -> Vec<Answer> {
        let answer = |case: &Case| {
            let found = fitting::search(&self.index, Query::new(&case.query).limit(HITS), weights);
            let place =
                found.hits.iter().position(|hit| fitting::is_named(&hit.endpoint, &case.relevant));
            Answer { place, confident: found.confident }
        };
        self.cases.iter().map(answer).collect()
    }
}

fn report(name: &str, answers: &[Answer]) {
    let among = |answers: &[Answer], hits: usize| {
        let right = answers.iter().filter(|it| it.place.is_some_and(|place| place < hits));
        right.count() as f32 / answers.len().max(1) as f32
    };
    let confident: Vec<_> = answers.iter().filter(|it| it.confident).copied().collect();
    let [first, five, twenty] = [1, 5, HITS].map(|hits| among(answers, hits));
    let (count, then) = (answers.len(), among(&confident, 5));
    let share = confident.len() as f32 / count.max(1) as f32;
    println!("{name:24} {count:8}  {first:.3}  {five:.3}  {twenty:6.3}  {share:9.3}  {then:9.3}");
}
