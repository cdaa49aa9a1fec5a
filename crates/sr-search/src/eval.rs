//! Measures any way of choosing endpoints against labelled requests.

use std::{collections::HashSet, time::Duration};

use serde::{Deserialize, Serialize};
use sr_model::{Endpoint, Error, ErrorCode, Result};

/// A request, and the endpoints that serve it.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// The request in plain words.
    pub query: String,
    /// Each a route, a source's own name or `METHOD /path`. Empty if nothing serves the request.
    pub relevant: Vec<String>,
}

impl Case {
    /// Reads the file called `name`: one `{"query", "relevant"}` object on each line.
    pub fn parse_lines(name: &str, text: &str) -> Result<Vec<Self>> {
        let invalid = |problem: String| {
            Error::new(ErrorCode::InvalidConfig, format!("{name}: {problem}"))
                .with_help(r#"write one {"query": "…", "relevant": ["ROUTE"]} on each line"#)
        };
        let objects = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
        match objects.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(cases) if cases.is_empty() => Err(invalid("there are no queries".to_owned())),
            cases => cases.map_err(|cause| invalid(cause.to_string())),
        }
    }
}

/// Collects the answers to cases, whether a search, a planner or a model gave them.
#[derive(Debug)]
pub struct Evaluation {
    known_labels: HashSet<String>,
    report: Report,
    recall_sum: f64,
    latencies: Vec<Duration>,
}

impl Evaluation {
    /// Judges the first `k` endpoints of each answer, which are chosen from `catalogue`.
    pub fn new(k: usize, catalogue: impl IntoIterator<Item = Endpoint>) -> Self {
        Self {
            known_labels: catalogue.into_iter().flat_map(|endpoint| labels(&endpoint)).collect(),
            report: Report { k, ..Report::default() },
            recall_sum: 0.0,
            latencies: Vec::new(),
        }
    }

    /// Takes one answer: its endpoints, best first, and whether it stands by them or abstains.
    pub fn record<'a>(
        &mut self,
        case: &Case,
        answer: impl IntoIterator<Item = &'a Endpoint>,
        confident: bool,
        took: Duration,
    ) {
        let report = &mut self.report;
        let answer: Vec<_> = answer.into_iter().take(report.k).collect();
        let found: Vec<_> = answer.iter().map(|endpoint| labels(endpoint)).collect();
        let mut wanted = case.relevant.clone();
        wanted.sort();
        wanted.dedup();
        let mut missing = wanted.clone();
        missing.retain(|label| !found.iter().any(|labels| labels.contains(label)));

        if wanted.is_empty() {
            report.unserved += 1;
            report.abstained_unserved += usize::from(!confident);
        } else {
            report.served += 1;
            report.abstained_served += usize::from(!confident);
            let first = found.first().is_some_and(|first| first.iter().any(|l| wanted.contains(l)));
            report.first_right += usize::from(first);
            self.recall_sum += 1.0 - missing.len() as f64 / wanted.len() as f64;
        }
        let unknown = missing.iter().filter(|label| !self.known_labels.contains(*label));
        report.unknown_labels.extend(unknown.cloned());
        if !missing.is_empty() || confident == wanted.is_empty() {
            let found = answer.iter().map(|endpoint| endpoint.route().to_owned()).collect();
            let query = case.query.clone();
            report.misses.push(Miss { query, missing, found, confident, error: None });
        }
        self.latencies.push(took);
    }

    /// Takes a case that got no usable answer. That is neither right nor an abstention.
    pub fn record_failure(&mut self, case: &Case, error: &Error, took: Duration) {
        self.record(case, [], true, took);
        self.report.failed += 1;
        self.report
            .misses
            .iter_mut()
            .rev()
            .take(1)
            .for_each(|miss| miss.error = Some(error.code()));
    }

    /// Sums up what was recorded.
    pub fn finish(self) -> Report {
        let Self { mut report, mut latencies, recall_sum, .. } = self;
        latencies.sort();
        let percentile = |percent: usize| {
            let rank = (latencies.len() * percent).div_ceil(100).saturating_sub(1);
            latencies.get(rank).map_or(0.0, |took| took.as_micros() as f64 / 1000.0)
        };
        (report.median_ms, report.p95_ms) = (percentile(50), percentile(95));
        report.recall = (report.served > 0).then(|| recall_sum / report.served as f64);
        report.unknown_labels.sort();
        report.unknown_labels.dedup();
        report
    }
}

/// How well the cases were answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How many endpoints of each answer were judged.
    pub k: usize,
    /// The requests that some endpoint serves.
    pub served: usize,
    /// The requests that none serves.
    pub unserved: usize,
    /// The mean part of a served request's endpoints that was found, if there is such a request.
    pub recall: Option<f64>,
    /// The served requests whose first endpoint was right.
    pub first_right: usize,
    /// The served requests that were abstained on, wrongly.
    pub abstained_served: usize,
    /// The unserved requests that were abstained on, rightly.
    pub abstained_unserved: usize,
    /// The requests whose answer failed or was refused.
    pub failed: usize,
    /// The median time of an answer.
    pub median_ms: f64,
    /// The time within which 95% of the answers came.
    pub p95_ms: f64,
    /// Labels that name no endpoint, and so can never be found.
    pub unknown_labels: Vec<String>,
    /// The cases with an endpoint missing, or the wrong confidence.
    pub misses: Vec<Miss>,
}

/// A case that was not answered in full.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The request.
    pub query: String,
    /// The labels that were not found.
    pub missing: Vec<String>,
    /// The routes that were.
    pub found: Vec<String>,
    /// Whether the answer stood by them.
    pub confident: bool,
    /// Why there was no answer. The message stays out, since it may quote a backend.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorCode>,
}

fn labels(endpoint: &Endpoint) -> Vec<String> {
    crate::language::full_names(endpoint).collect()
}
