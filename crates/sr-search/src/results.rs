//! What a search returns.

use serde::Serialize;
use sr_model::{Effect, Endpoint, text::shorten};

use crate::language::headline;

const SUMMARY_CHARS: usize = 120;

/// The best endpoints for a query.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Whether the catalogue seems to serve the request at all. If not, the hits are guesses.
    pub confident: bool,
}

/// One endpoint, in as few words as let a reader choose.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// `tool.endpoint`.
    pub route: String,
    /// The source's own name for it.
    pub name: String,
    /// Its HTTP method, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Its path template, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// One short line about it.
    pub summary: String,
    /// What a call does to the world.
    pub effect: Effect,
    /// How well it fits beside the first hit, which scores 1.
    pub score: f64,
    /// Its contract.
    #[serde(skip)]
    pub endpoint: Endpoint,
}

impl Hit {
    /// The one short line that a hit has about an endpoint.
    pub fn summary_of(endpoint: &Endpoint) -> String {
        let line = headline(endpoint).0.split_whitespace().collect::<Vec<_>>().join(" ");
        shorten(&line, SUMMARY_CHARS).into_owned()
    }

    pub(crate) fn new(endpoint: &Endpoint, score: f32) -> Self {
        Self {
            route: endpoint.route().to_owned(),
            name: endpoint.source_name.clone(),
            method: endpoint.http.as_ref().map(|http| http.method.clone()),
            path: endpoint.http.as_ref().map(|http| http.path.clone()),
            summary: Self::summary_of(endpoint),
            effect: endpoint.effect,
            score: (f64::from(score) * 1000.0).round() / 1000.0,
            endpoint: endpoint.clone(),
        }
    }
}
