//! Search on a principal's behalf.

use std::ops::Deref;

use serde::Serialize;
use sr_model::text::shorten;
use sr_model::{Effect, Endpoint, Result};
use sr_policy::Verdict;
use sr_search::{Query, SearchResults, Visibility};

use crate::View;
use crate::describe::json_len;

const DEFAULT_LIMIT: usize = 5;
/// How many routes `more` names.
const MORE: usize = 15;
/// What an answer's JSON may take for each hit, `more` included.
const BYTES_PER_HIT: usize = 515;

/// What to search for.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Search<'a> {
    text: &'a str,
    limit: usize,
    source: Option<&'a str>,
    effect: Option<Effect>,
    permitted_only: bool,
}

/// The best endpoints for a search. It serialises as `{"hits", "confident", "more"}`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hits {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Whether the catalogue seems to serve the request at all. If not, the hits are guesses.
    pub confident: bool,
    /// The routes of the next best endpoints, 15 at most.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<String>,
}

/// One endpoint that was found. It derefs to its route, summary, effect and score.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    #[serde(flatten)]
    found: sr_search::Hit,
    /// The arguments that a caller must give.
    pub required: Vec<String>,
    /// The most that policy would grant. JSON has it unless it is `allow`.
    #[serde(skip_serializing_if = "is_allow")]
    pub policy: Verdict,
}

impl<'a> Search<'a> {
    /// Asks for the five best endpoints, whatever policy would say about calling them.
    pub fn new(text: &'a str) -> Self {
        Self { text, limit: DEFAULT_LIMIT, source: None, effect: None, permitted_only: false }
    }

    /// Sets the most hits to return.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Searches only the source with this name.
    pub fn source(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { source: name.into(), ..self }
    }

    /// Searches only the endpoints with this effect.
    pub fn effect(self, effect: impl Into<Option<Effect>>) -> Self {
        Self { effect: effect.into(), ..self }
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
    /// Those of the embedder. For a `source` of which the caller may see nothing, `unknown_route`
    /// or the error of its import.
    pub async fn search(&self, search: Search<'_>) -> Result<Hits> {
        let Search { limit, effect, permitted_only, .. } = search;
        let (text, source) = (search.text.to_owned(), search.source.map(str::to_owned));
        // The first search reads every contract. With an embedder, this one is made only for that.
        let by_words = self.on_thread(move |view| {
            let source = source.as_deref();
            if let Some(source) = source {
                view.endpoints_of(source, permitted_only)?;
            }
            Ok(view.search_words(Search { text: &text, limit, source, effect, permitted_only }))
        });
        let by_words = by_words.await?;
        let Some(semantic) = &self.router.0.settings.semantic else { return Ok(by_words) };
        let filter = |endpoint: &Endpoint| self.searched(endpoint, search);
        let query = self.query(search, &filter);
        Ok(self.answer(semantic.search(self.registry.index(), &query).await?, search.limit))
    }

    pub(crate) fn search_words(&self, search: Search<'_>) -> Hits {
        let filter = |endpoint: &Endpoint| self.searched(endpoint, search);
        self.answer(self.registry.index().search(&self.query(search, &filter)), search.limit)
    }

    fn query<'a>(
        &self,
        search: Search<'a>,
        filter: &'a (dyn Fn(&Endpoint) -> Visibility + Sync),
    ) -> Query<'a> {
        let query = Query::new(search.text).limit(search.limit.saturating_add(MORE));
        let is_narrowed =
            search.permitted_only || search.source.is_some() || search.effect.is_some();
        let hides_any = is_narrowed || self.registry.policy().has_access_rules();
        if hides_any { query.filter(filter) } else { query }
    }

    /// How much of an endpoint a search reads.
    fn searched(&self, endpoint: &Endpoint, search: Search<'_>) -> Visibility {
        let is_asked_for = search.source.is_none_or(|name| name == endpoint.tool().name())
            && search.effect.is_none_or(|effect| effect == endpoint.effect);
        if is_asked_for {
            self.visibility(endpoint, search.permitted_only)
        } else {
            Visibility::Hidden
        }
    }

    pub(crate) fn visibility(&self, endpoint: &Endpoint, permitted_only: bool) -> Visibility {
        let Some(target) = self.registry.rules(endpoint) else { return Visibility::Hidden };
        let refused = || target.is_suspended() || target.best_case(self.principal()).is_denial();
        match target.rules.view(self.principal()) {
            None => Visibility::Hidden,
            Some(_) if permitted_only && refused() => Visibility::Hidden,
            Some(hidden_fields) if hidden_fields.is_empty() => Visibility::Full,
            Some(_) => Visibility::WithoutFields,
        }
    }

    fn answer(&self, mut results: SearchResults, limit: usize) -> Hits {
        let next = results.hits.split_off(limit.min(results.hits.len()));
        let hits = results.hits.into_iter().filter_map(|found| {
            let route = self.route(&found.route).ok()?;
            let required = route.parameters().filter(|it| it.required).map(|it| it.name.clone());
            Some(Hit { required: required.collect(), policy: route.decision().verdict(), found })
        });
        let more = next.into_iter().map(|hit| hit.route).collect();
        let mut answer = Hits { hits: hits.collect(), confident: results.confident, more };
        answer.shrink(limit.max(DEFAULT_LIMIT).saturating_mul(BYTES_PER_HIT));
        answer
    }
}

impl Hits {
    /// Makes room where names are long: first by shorter summaries, then by fewer of `more`.
    fn shrink(&mut self, room: usize) {
        for chars in [80, 50] {
            if json_len(self) <= room {
                return;
            }
            for Hit { found, .. } in &mut self.hits {
                found.summary = shorten(&found.summary, chars).into_owned();
            }
        }
        while json_len(self) > room && self.more.pop().is_some() {}
    }
}

impl Deref for Hit {
    type Target = sr_search::Hit;

    fn deref(&self) -> &sr_search::Hit {
        &self.found
    }
}

pub(crate) fn is_allow(verdict: &Verdict) -> bool {
    *verdict == Verdict::Allow
}
