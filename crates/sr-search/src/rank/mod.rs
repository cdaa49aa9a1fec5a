//! Puts endpoints in order for a request.
//!
//! The `lexical` score finds candidates for each `part` of the `request`, and their `signals`
//! reorder them. Every statistic is taken over the caller's scope.

mod abbreviations;
mod alternatives;
mod confidence;
mod evidence;
mod lexical;
mod links;
mod part;
mod request;
mod signals;

pub(crate) use links::{Links, identified_by};
pub(crate) use request::Request;
pub(crate) use signals::Signals;

use crate::{
    Hit, Query, SearchResults, index::Scope, language::Action, semantic::Meaning, weights::WEIGHTS,
};
use confidence::is_served;
use evidence::Judge;
use lexical::Lexical;
use links::raise_providers;
use part::{Intent, Part};

/// How many of the endpoints with the best words are judged by their signals.
const CANDIDATES: usize = 100;
/// How many hits a reader is taken to look at.
const READ_HITS: usize = 5;

pub(crate) fn rank(
    scope: &Scope<'_>,
    request: &Request,
    meaning: Option<&Meaning>,
    query: &Query<'_>,
) -> SearchResults {
    let lexical = Lexical::new(scope, request);
    let mut certainty = 1.0;
    let mut parts = request.parts().enumerate().map(|(number, part)| {
        let mut scores = word_scores(scope, request, &lexical, part);
        // The signals speak of one thing that is asked for, so not of several clauses together.
        if request.is_terse && (number > 0 || request.clauses.is_empty()) {
            let judged = judge(scope, request, &lexical, part, &scores);
            let share = reorder(request, &judged, query.weights, &mut scores);
            certainty = if number == 0 && meaning.is_none() { share } else { 1.0 };
        }
        if let Some(meaning) = meaning {
            meaning.fuse(number, scope, &mut scores);
            weigh_by_action(scope, part, &mut scores);
        }
        scores
    });
    let whole = parts.next().unwrap_or_default();
    let mut scores = blend(whole, parts);
    raise_providers(scope, &mut scores, !request.values.is_empty());
    let is_a_name = put_named_first(scope, request, &mut scores);

    let ranked = best(&scores, query.limit.max(1));
    let Some(&(first, top)) = ranked.first() else { return SearchResults::default() };
    let hit =
        |&(id, score): &(usize, f32)| Some(Hit::new(&scope.document(id)?.endpoint, score / top));
    let is_certain = certainty >= WEIGHTS.least_certainty;
    SearchResults {
        hits: ranked.iter().take(query.limit).filter_map(hit).collect(),
        confident: is_a_name || (is_certain && is_served(scope, request, &lexical, meaning, first)),
    }
}

/// The candidates for a request as a whole, with their signals.
pub(crate) fn candidates(scope: &Scope<'_>, request: &Request) -> Vec<(usize, Signals)> {
    let (lexical, whole) = (Lexical::new(scope, request), &request.whole);
    judge(scope, request, &lexical, whole, &word_scores(scope, request, &lexical, whole))
}

fn word_scores(
    scope: &Scope<'_>,
    request: &Request,
    lexical: &Lexical<'_>,
    part: &Part,
) -> Vec<f32> {
    let mut scores = lexical.scores(part);
    weigh_by_action(scope, part, &mut scores);
    for ids in &request.sources {
        let named = scores.get_mut(ids.clone()).into_iter().flatten();
        named.for_each(|score| *score *= WEIGHTS.words.named_source);
    }
    scores
}

fn judge(
    scope: &Scope<'_>,
    request: &Request,
    lexical: &Lexical<'_>,
    part: &Part,
    scores: &[f32],
) -> Vec<(usize, Signals)> {
    let (mut judge, top) = (Judge::new(scope, request, lexical, part), highest(scores));
    let judged = |(id, score): (usize, f32)| Some((id, judge.signals(id, score / top)?));
    best(scores, CANDIDATES).into_iter().filter_map(judged).collect()
}

/// Scores the candidates anew, from the same best score down, and keeps all others below them.
///
/// Returns the chance, by the signals, that the right candidate is among those that are read.
fn reorder(
    request: &Request,
    judged: &[(usize, Signals)],
    weights: &Signals,
    scores: &mut [f32],
) -> f32 {
    let merit = |(id, signals): &(usize, Signals)| {
        let is_named = request.sources.iter().any(|ids| ids.contains(id));
        (*id, signals.weighed_by(weights) + if is_named { WEIGHTS.named_source } else { 0.0 })
    };
    let mut merits: Vec<_> = judged.iter().map(merit).collect();
    merits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (Some(&(_, most)), Some(&(_, least))) = (merits.first(), merits.last()) else { return 0.0 };
    let top = highest(scores);
    let score_of = |merit: f32| top * ((merit - most) / WEIGHTS.temperature).exp();
    let last = judged.last().and_then(|(id, _)| scores.get(*id)).copied().unwrap_or(top);
    let factor = 0.99 * score_of(least) / last;
    scores.iter_mut().for_each(|score| *score *= factor);
    for &(id, merit) in &merits {
        if let Some(score) = scores.get_mut(id) {
            *score = score_of(merit);
        }
    }
    let odds = merits.iter().map(|(_, merit)| (merit - most).exp());
    odds.clone().take(READ_HITS).sum::<f32>() / odds.sum::<f32>()
}

/// The ids of the highest positive scores, best first; the lower id wins a tie.
pub(crate) fn best(scores: &[f32], limit: usize) -> Vec<(usize, f32)> {
    let cut = |kept: &mut Vec<(usize, f32)>| {
        kept.sort_by(|a, b| b.1.total_cmp(&a.1));
        kept.truncate(limit);
    };
    let (mut kept, mut bar) = (Vec::new(), 0.0);
    for (id, &score) in scores.iter().enumerate() {
        if score > bar {
            kept.push((id, score));
            if kept.len() > limit.saturating_mul(2) {
                cut(&mut kept);
                bar = kept.last().map_or(bar, |(_, score)| *score);
            }
        }
    }
    cut(&mut kept);
    kept
}

/// Gives each clause's best endpoints their place, so that one topic cannot take all the hits.
fn blend(mut scores: Vec<f32>, clauses: impl Iterator<Item = Vec<f32>>) -> Vec<f32> {
    let top = scale_to_one(&mut scores);
    let mut by_clause = Vec::new();
    for clause in clauses {
        let own_top = highest(&clause);
        let strength = (own_top / top).powf(WEIGHTS.weak_clause) / (own_top * own_top);
        by_clause.resize(scores.len(), 0.0_f32);
        for (kept, score) in by_clause.iter_mut().zip(clause) {
            *kept = kept.max(strength * score * score);
        }
    }
    for (score, clause) in scores.iter_mut().zip(by_clause) {
        *score = (1.0 - WEIGHTS.clauses) * *score + WEIGHTS.clauses * clause;
    }
    scale_to_one(&mut scores);
    scores
}

/// Divides by the highest score, and returns it.
fn scale_to_one(scores: &mut [f32]) -> f32 {
    let top = highest(scores);
    scores.iter_mut().for_each(|score| *score /= top);
    top
}

/// The highest score, kept above zero for dividing by.
fn highest(scores: &[f32]) -> f32 {
    // Scores are never negative, so their bits have their order, and integers compare in parallel.
    let bits = scores.iter().map(|score| score.to_bits().cast_signed()).max();
    f32::from_bits(bits.unwrap_or(0).cast_unsigned()).max(f32::EPSILON)
}

/// Holds back endpoints that do something other than what the request's verb asks for.
fn weigh_by_action(scope: &Scope<'_>, part: &Part, scores: &mut [f32]) {
    use Action::{Create, Delete, Read, Update};
    let weights = &WEIGHTS.words;
    let factors = [Read, Create, Update, Delete].map(|done| {
        let unasked_deletion = if done == Delete { weights.unasked_deletion } else { 1.0 };
        match part.intent {
            Intent::Do(asked) if asked == done => 1.0,
            Intent::Command if done == Read => weights.similar_action,
            Intent::Command | Intent::Unstated => unasked_deletion,
            // Writing verbs overlap: "add a label" may well be an update.
            Intent::Do(asked) if asked != Read && done != Read => {
                weights.similar_action * unasked_deletion
            }
            Intent::Do(_) => weights.other_action * unasked_deletion,
        }
    });
    // An unknown action gets the last place, so that the loop needs no branch.
    let factors = [factors.as_slice(), &[1.0]].concat();
    for (score, profile) in scores.iter_mut().zip(scope.profiles()) {
        *score *= factors.get(profile.action.map_or(4, |done| done as usize)).unwrap_or(&1.0);
    }
}

/// Lifts the endpoints that the whole text names above all others, and says if there are any.
fn put_named_first(scope: &Scope<'_>, request: &Request, scores: &mut [f32]) -> bool {
    let mut any = false;
    for found in scope.occurrences(request.verbatim) {
        if let Some(score) = scores.get_mut(found.id as usize) {
            (*score, any) = (*score + 1.01, true);
        }
    }
    any
}
