//! Puts the scores of a request's parts together.

mod confidence;
mod lexical;
mod links;
mod request;

pub(crate) use links::{Links, identified_by};
pub(crate) use request::Request;

use crate::{Hit, SearchResults, index::Scope, language::Action, semantic::Meaning};
use confidence::is_confident;
use lexical::Lexical;
use links::raise_providers;
use request::Part;

/// The part of a score that comes from the best-fitting clause; the whole request gives the rest.
const CLAUSES: f32 = 0.65;
/// How far a clause that fits nothing well is held back: at 0, every clause's best is equal.
const WEAK_CLAUSE: f32 = 0.45;

pub(crate) fn rank(
    scope: &Scope<'_>,
    request: &Request,
    meaning: Option<&Meaning>,
    limit: usize,
) -> SearchResults {
    let lexical = Lexical::new(scope, request);
    let mut parts = request.parts().enumerate().map(|(number, part)| {
        let mut scores = lexical.scores(part);
        if let Some(meaning) = meaning {
            meaning.fuse(number, scope, &mut scores);
        }
        weigh_by_action(scope, part, &mut scores);
        scores
    });
    let whole = parts.next().unwrap_or_default();
    let mut scores = blend(whole, parts);
    raise_providers(scope, &mut scores, !request.values.is_empty());
    let is_a_name = put_named_first(scope, request, &mut scores);

    let ranked = best(&scores, limit.max(1));
    let Some(&(first, top)) = ranked.first() else { return SearchResults::default() };
    let hit =
        |&(id, score): &(usize, f32)| Some(Hit::new(&scope.document(id)?.endpoint, score / top));
    SearchResults {
        hits: ranked.iter().take(limit).filter_map(hit).collect(),
        confident: is_a_name || is_confident(scope, request, &lexical, meaning, first),
    }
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
        let strength = (own_top / top).powf(WEAK_CLAUSE) / (own_top * own_top);
        by_clause.resize(scores.len(), 0.0_f32);
        for (kept, score) in by_clause.iter_mut().zip(clause) {
            *kept = kept.max(strength * score * score);
        }
    }
    for (score, clause) in scores.iter_mut().zip(by_clause) {
        *score = (1.0 - CLAUSES) * *score + CLAUSES * clause;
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
    let factors = [Read, Create, Update, Delete].map(|done| {
        let unasked_deletion = if done == Delete { 0.9 } else { 1.0 };
        match part.action {
            Some(asked) if asked == done => 1.0,
            None if part.is_unlisted_command && done == Read => 0.85,
            None => unasked_deletion,
            // Writing verbs overlap: "add a label" may well be an update.
            Some(asked) if asked != Read && done != Read => 0.85 * unasked_deletion,
            Some(_) => 0.62 * unasked_deletion,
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
