//! Chooses endpoints, by words or through a model, and makes the plan.

use std::{fmt, pin::pin, sync::Arc, time::Duration};

use futures::future::{Either, select};
use sr_model::{Endpoint, Error, ErrorCode, Outcome, Result};
use sr_ports::models::{Analyzer, DecisionBackend};

use crate::{
    Catalogue, Plan, PlanRequest, Unserved, analysis,
    assemble::{add, too_many},
    candidates::{self, offered},
    choice::{self, NOTHING_FITS},
    clause::Clause,
    decision::decide,
    draft::Draft,
};

/// How many hits are put to a backend.
const CANDIDATES: usize = 12;
/// How many an analyzer is shown, each with its schema.
const SHORTLIST: usize = 8;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// Makes plans. The default goes by the request's words, and asks no model.
#[derive(Clone)]
#[must_use]
pub struct Planner {
    chooser: Chooser,
    timeout: Duration,
}

#[derive(Clone)]
enum Chooser {
    Words,
    Backend(Arc<dyn DecisionBackend>),
    Analyzer(Arc<dyn Analyzer>),
}

/// The endpoints that a planner would use for a request.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ranking {
    /// The best first.
    pub endpoints: Vec<Endpoint>,
    /// Whether it stands by them, or abstains.
    pub confident: bool,
}

/// A draft, or why there is none for these words.
type Chosen<'a> = std::result::Result<Draft<'a>, Unserved>;

impl Planner {
    /// Lets `analyzer` propose routes, arguments and fields from a shortlist.
    pub fn with_analyzer(analyzer: Arc<dyn Analyzer>) -> Self {
        Self { chooser: Chooser::Analyzer(analyzer), ..Self::default() }
    }

    /// Lets `backend` pick the endpoint for each clause. Arguments and fields go by words.
    pub fn with_backend(backend: Arc<dyn DecisionBackend>) -> Self {
        Self { chooser: Chooser::Backend(backend), ..Self::default() }
    }

    /// Bounds the wait for one answer of the analyzer or backend. It is 120 seconds by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Plans a request. It calls no endpoint, and abstaining is no error.
    ///
    /// # Errors
    /// A model fails or its answer is refused, or an argument of the caller's fits no call.
    pub async fn plan(&self, catalogue: &dyn Catalogue, request: &PlanRequest) -> Result<Plan> {
        request.check_length()?;
        let mut plan = Plan { query: request.query.clone(), ..Plan::default() };
        for chosen in self.choose(catalogue, request).await? {
            match chosen {
                Ok(draft) => add(&mut plan, &draft, catalogue, request)?,
                Err(unserved) => plan.unserved.push(unserved),
            }
        }
        request.check_all_given_are_used(&plan.calls)?;
        Ok(plan)
    }

    /// At most `limit` endpoints for a whole request, to measure the choosing by itself.
    ///
    /// # Errors
    /// A model fails, or its answer is refused.
    pub async fn rank(
        &self,
        catalogue: &dyn Catalogue,
        text: &str,
        limit: usize,
    ) -> Result<Ranking> {
        let endpoints: Vec<_> = match &self.chooser {
            Chooser::Words => {
                let found = catalogue.search(text, limit).await?;
                let endpoints = found.hits.into_iter().map(|hit| hit.endpoint).collect();
                return Ok(Ranking { endpoints, confident: found.confident });
            }
            Chooser::Backend(backend) => {
                let hits = catalogue.search(text, limit.max(CANDIDATES)).await?.hits;
                let offered: Vec<_> = hits.iter().map(|hit| &hit.endpoint).collect();
                let picked = self.ask(catalogue, &**backend, text, &offered, limit).await?;
                picked
                    .iter()
                    .filter_map(|(place, _)| offered.get(*place).copied())
                    .cloned()
                    .collect()
            }
            Chooser::Analyzer(_) => {
                let chosen =
                    self.choose(catalogue, &PlanRequest::new(text).max_calls(limit)).await?;
                chosen.into_iter().flatten().map(|draft| draft.offer.endpoint).collect()
            }
        };
        Ok(Ranking { confident: !endpoints.is_empty(), endpoints })
    }

    async fn choose<'a>(
        &self,
        catalogue: &'a dyn Catalogue,
        request: &PlanRequest,
    ) -> Result<Vec<Chosen<'a>>> {
        let clauses = Clause::whole(&request.query).split();
        if let Chooser::Analyzer(analyzer) = &self.chooser {
            return self.analyze(catalogue, &**analyzer, &clauses, request).await;
        }
        let mut all = Vec::new();
        for clause in clauses {
            if all.len() >= request.max_calls {
                all.push(Err(too_many(clause.text(), request)));
                continue;
            }
            let whole = self.choose_one(catalogue, &clause, request).await?;
            let is_served = whole.as_ref().is_ok_and(|draft| draft.unused.is_empty());
            let (parts, mut by_part) = (clause.by_values(), Vec::new());
            if !is_served
                && !clause.intent.is_write()
                && (2..=request.max_calls).contains(&parts.len())
            {
                for part in &parts {
                    by_part.push(self.choose_one(catalogue, part, request).await?);
                }
            }
            let is_better = !by_part.is_empty() && by_part.iter().all(Chosen::is_ok);
            all.extend(if is_better { by_part } else { vec![whole] });
        }
        Ok(all)
    }

    async fn choose_one<'a>(
        &self,
        catalogue: &'a dyn Catalogue,
        clause: &Clause,
        request: &PlanRequest,
    ) -> Result<Chosen<'a>> {
        let (mut drafts, confident) = candidates::drafts(catalogue, clause, request).await?;
        let unserved = |reason| Unserved { text: clause.text(), reason };
        let Chooser::Backend(backend) = &self.chooser else {
            return Ok(choice::choose(drafts, confident, clause, request).map_err(unserved));
        };
        drafts.retain(|(_, draft)| request.evidence.check(&draft.answering).is_ok());
        drafts.truncate(CANDIDATES);
        let offered: Vec<_> = drafts.iter().map(|(_, draft)| &draft.offer.endpoint).collect();
        let picked = self.ask(catalogue, &**backend, &clause.text(), &offered, 1).await?;
        let picked = picked.first().and_then(|&(place, score)| {
            let (_, mut draft) = drafts.into_iter().nth(place)?;
            draft
                .reasons
                .insert(0, format!("the decision backend picked it, with score {score:.2}"));
            Some(draft)
        });
        Ok(picked.ok_or_else(|| unserved(NOTHING_FITS.to_owned())))
    }

    async fn analyze<'a>(
        &self,
        catalogue: &'a dyn Catalogue,
        analyzer: &dyn Analyzer,
        clauses: &[Clause],
        request: &PlanRequest,
    ) -> Result<Vec<Chosen<'a>>> {
        let hits = catalogue.search(&request.query, SHORTLIST).await?.hits;
        let offers = hits.iter().filter_map(|hit| offered(catalogue, &hit.endpoint, clauses));
        let offers: Vec<_> = offers.collect();
        let mut proposed = Vec::new();
        if !offers.is_empty() {
            let question = analysis::question(catalogue, &offers, request)?;
            proposed = self.in_time(catalogue, analyzer.analyze(&question)).await?.calls;
        }
        let drafts = analysis::project(proposed, &offers, request)
            .map_err(|error| error.context("the analyzer's answer is refused"))?;
        let unserved = |reason| Unserved { text: request.query.clone(), reason };
        if drafts.is_empty() {
            return Ok(vec![Err(unserved(NOTHING_FITS.to_owned()))]);
        }
        let evidenced = |draft: Draft<'a>| match request.evidence.check(&draft.answering) {
            Ok(()) => Ok(draft),
            Err(lack) => {
                Err(unserved(format!("`{}` was proposed, but {lack}", draft.offer.route())))
            }
        };
        Ok(drafts.into_iter().map(evidenced).collect())
    }

    async fn ask(
        &self,
        catalogue: &dyn Catalogue,
        backend: &dyn DecisionBackend,
        text: &str,
        offered: &[&Endpoint],
        most: usize,
    ) -> Result<Vec<(usize, f64)>> {
        if offered.is_empty() {
            return Ok(Vec::new());
        }
        self.in_time(catalogue, decide(backend, text, offered, most)).await
    }

    /// Whatever became of the question to a model, no call was sent.
    async fn in_time<T>(
        &self,
        catalogue: &dyn Catalogue,
        answer: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match select(pin!(answer), catalogue.sleep(self.timeout)).await {
            Either::Left((answer, _)) => answer.map_err(|e| e.with_outcome(Outcome::NotSent)),
            Either::Right(_) => {
                let message =
                    format!("the planner's model did not answer within {:?}", self.timeout);
                Err(Error::new(ErrorCode::Timeout, message))
            }
        }
    }
}

impl Default for Planner {
    fn default() -> Self {
        Self { chooser: Chooser::Words, timeout: DEFAULT_TIMEOUT }
    }
}

impl fmt::Debug for Planner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planner").finish_non_exhaustive()
    }
}
