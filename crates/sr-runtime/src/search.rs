//! Search on a principal's behalf.

use std::ops::Deref;

use serde::Serialize;
use sr_model::{Endpoint, Result};
use sr_plan::{Query, SearchResults, Visibility};
use sr_policy::Verdict;

use crate::View;

/// What to search for.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Search<'a> {
    text: &'a str,
    limit: usize,
    permitted_only: bool,
}

/// The best endpoints for a search. It serialises as `{"hits", "confident"}`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hits {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Whether the catalogue seems to serve the request at all. If not, the hits are guesses.
    pub confident: bool,
}

/// One endpoint that was found. It derefs to its route, summary, effect and score.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    #[serde(flatten)]
    found: sr_plan::Hit,
    /// The most that policy would grant. JSON has it unless it is `allow`.
    #[serde(skip_serializing_if = "is_allow")]
    pub policy: Verdict,
}

impl<'a> Search<'a> {
    /// Asks for the five best endpoints, whatever policy would say about calling them.
    pub fn new(text: &'a str) -> Self {
        Self { text, limit: 5, permitted_only: false }
    }

    /// Sets the most hits to return.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Leaves out the endpoints that policy denies and those that are suspended.
    pub fn permitted_only(self) -> Self {
        Self { permitted_only: true, ..self }
    }
}

impl View {
    /// Searches by words, and by meaning too if the router has an embedder.
    ///
    /// # Errors
    /// Only those of the embedder.
    pub async fn search(&self, search: Search<'_>) -> Result<Hits> {
        let Some(semantic) = &self.router.0.settings.semantic else {
            return Ok(self.search_words(search));
        };
        let filter = |endpoint: &Endpoint| self.visibility(endpoint, search);
        let query = self.query(search, &filter);
        Ok(self.mark(semantic.search(self.registry.index(), &query).await?))
    }

    pub(crate) fn search_words(&self, search: Search<'_>) -> Hits {
        let filter = |endpoint: &Endpoint| self.visibility(endpoint, search);
        self.mark(self.registry.index().search(&self.query(search, &filter)))
    }

    fn query<'a>(
        &self,
        search: Search<'a>,
        filter: &'a (dyn Fn(&Endpoint) -> Visibility + Sync),
    ) -> Query<'a> {
        let query = Query::new(search.text).limit(search.limit);
        let hides_any = search.permitted_only || self.registry.policy().has_access_rules();
        if hides_any { query.filter(filter) } else { query }
    }

    fn visibility(&self, endpoint: &Endpoint, search: Search<'_>) -> Visibility {
        let Some(target) = self.registry.rules(endpoint) else { return Visibility::Hidden };
        let refused = || target.is_suspended() || target.foresee(self.principal()).is_denial();
        match target.rules.view(self.principal()) {
            None => Visibility::Hidden,
            Some(_) if search.permitted_only && refused() => Visibility::Hidden,
            Some(hidden_fields) if hidden_fields.is_empty() => Visibility::Full,
            Some(_) => Visibility::WithoutFields,
        }
    }

    fn mark(&self, results: SearchResults) -> Hits {
        let hits = results.hits.into_iter().filter_map(|found| {
            let policy = self.registry.rules(&found.endpoint)?.foresee(self.principal()).verdict();
            Some(Hit { found, policy })
        });
        Hits { hits: hits.collect(), confident: results.confident }
    }
}

impl Deref for Hit {
    type Target = sr_plan::Hit;

    fn deref(&self) -> &sr_plan::Hit {
        &self.found
    }
}

pub(crate) fn is_allow(verdict: &Verdict) -> bool {
    *verdict == Verdict::Allow
}
