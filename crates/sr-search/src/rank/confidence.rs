//! Decides whether the catalogue serves a request at all.
//!
//! Scores cannot tell: some endpoint is always the best. The weights come from logistic
//! regressions that separate requests put to their own catalogue from requests put to another.

use super::{lexical::Lexical, request::Request};
use crate::{
    index::Scope,
    language::{Role, Term},
    semantic::Meaning,
    weights::WEIGHTS,
};

pub(crate) fn is_served(
    scope: &Scope<'_>,
    request: &Request,
    lexical: &Lexical<'_>,
    meaning: Option<&Meaning>,
    first_hit: usize,
) -> bool {
    let Evidence { explained, named, known } = Evidence::gather(scope, request, lexical, first_hit);
    // Chance matches grow with the catalogue. The bounds are the sizes that the fit covered.
    let size = (scope.visible().clamp(16, 1000) as f32).ln();
    let (weights, closeness) = match meaning {
        None => (&WEIGHTS.served_by_words, 0.0),
        Some(meaning) => (&WEIGHTS.served_by_meaning, meaning.closeness(scope)),
    };
    let for_words = weights.explained * explained + weights.named * named + weights.known * known;
    for_words + weights.closeness * closeness + weights.size * size + weights.bias > 0.0
}

/// What the words say for the first hit.
struct Evidence {
    /// How much of the request it matches. A long request need not be matched in full.
    explained: f32,
    /// The part of its name that the request mentions.
    named: f32,
    /// The part of the request's words that occur anywhere in the catalogue.
    known: f32,
}

impl Evidence {
    fn gather(scope: &Scope<'_>, request: &Request, lexical: &Lexical<'_>, id: usize) -> Self {
        let (mut matched, mut asked, mut named) = (0.0, 0.0, 0.0);
        let (mut known, mut counted) = (0.0, 0.0);
        for word in &request.whole.words {
            let others = request.alternatives(word.term);
            let found = [(word.term, 1.0)].into_iter().chain(others).filter_map(|(term, worth)| {
                scope
                    .occurrence_in(id, term)
                    .map(|found| (worth * found.frequency, worth * found.name_share))
            });
            let (frequency, name_share) =
                found.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            let is_value = request.values.contains(&word.term);
            // A value is not expected in a contract, nor is a fragment that straddles two words.
            let excused = frequency == 0.0 && (is_value || word.role == Role::Fragment);
            let importance = importance(word.role) * if excused { 0.3 } else { 1.0 };
            let weight = importance * lexical.rarity(word.term).sqrt();
            matched += weight * frequency / (frequency + 0.7);
            asked += weight;
            named += name_share;
            if !is_value {
                known += importance * familiarity(scope, request, word.term);
                counted += importance;
            }
        }
        Self {
            explained: matched / asked.max(f32::EPSILON).sqrt(),
            named: named.min(1.0),
            known: known / counted.max(f32::EPSILON),
        }
    }
}

/// How far a term belongs to the catalogue's vocabulary, from 0 to 1. Any word turns up
/// somewhere in a large catalogue, so a larger one must use it more often.
fn familiarity(scope: &Scope<'_>, request: &Request, term: Term) -> f32 {
    let usual = 1.0 + (scope.visible() as f32).sqrt() / 8.0;
    let terms = [(term, 1.0)].into_iter().chain(request.alternatives(term));
    terms.map(|(term, worth)| worth * (scope.spread(term) / usual).min(1.0)).fold(0.0, f32::max)
}

fn importance(role: Role) -> f32 {
    match role {
        Role::Topic | Role::Fragment => 1.0,
        Role::Verb(_) | Role::Vague | Role::Stop => 0.3,
        Role::Number | Role::Extra => 0.0,
    }
}
