//! What `cargo xtask fit` needs to fit the weights of the signals. It may change in any release.

use sr_model::Endpoint;

use crate::{
    Index, Query, SearchResults,
    language::full_names,
    rank::{self, Request, Signals},
    weights::WEIGHTS,
};

/// The name of each signal with its built-in weight, in the order of all lists here.
pub fn weights() -> Vec<(&'static str, f32)> {
    Signals::NAMES.iter().copied().zip(WEIGHTS.signals.values()).collect()
}

/// The endpoints that are judged for a request, with their signals. A long one has none.
pub fn candidates(index: &Index, text: &str) -> Vec<(Endpoint, Vec<f32>)> {
    let scope = index.scope(&Query::new(text));
    let request = Request::new(text, &scope);
    if !request.is_terse || !request.clauses.is_empty() {
        return Vec::new();
    }
    let shown = |(id, signals): (usize, Signals)| {
        Some((scope.document(id)?.endpoint.clone(), signals.values().collect()))
    };
    rank::candidates(&scope, &request).into_iter().filter_map(shown).collect()
}

/// A search in which the signals have these weights.
pub fn search(index: &Index, query: Query<'_>, weights: &[f32]) -> SearchResults {
    index.search(&Query { weights: &Signals::from_values(weights), ..query })
}

/// Whether one of the `labels` of a case names `endpoint`.
pub fn is_named(endpoint: &Endpoint, labels: &[String]) -> bool {
    full_names(endpoint).any(|name| labels.contains(&name))
}
