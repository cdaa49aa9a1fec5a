//! Scores endpoints by the words that they share with a request.

use rustc_hash::FxHashMap;

use super::{
    request::{Part, Request},
    scope::{Occurrence, Scope},
};
use crate::language::{Role, Term};

/// BM25's `k1`: how soon repeating a term stops adding to its score.
const SATURATION: f32 = 2.0;
const PHRASE: f32 = 0.25;
/// The gain when the request mentions all of an endpoint's name, which favours `/orders`
/// over `/orders/notes` for a request that says nothing of notes.
const WHOLE_NAME: f32 = 0.35;
/// The gain of an endpoint that takes free text, when the request names a value.
const FINDER: f32 = 1.25;

/// Scores the parts of one request. Each term is looked up once for all of them.
pub(super) struct Lexical<'a> {
    scope: &'a Scope<'a>,
    matches: FxHashMap<Term, Matches>,
    finder_gain: f32,
}

/// The endpoints that have a term or one of its alternatives.
struct Matches {
    /// Each with its score in place of its frequency.
    scored: Vec<Occurrence>,
    /// How many have the term itself.
    spread: f32,
}

impl<'a> Lexical<'a> {
    pub(super) fn new(scope: &'a Scope<'a>, request: &Request) -> Self {
        let mut places = vec![0; scope.profiles().len()];
        let terms = request.whole.words.iter().map(|word| word.term);
        let matches =
            terms.map(|term| (term, Matches::new(scope, request, term, &mut places))).collect();
        Self { scope, matches, finder_gain: if request.values.is_empty() { 1.0 } else { FINDER } }
    }

    /// A score for each id: zero for endpoints that are hidden or share no word.
    pub(super) fn scores(&self, part: &Part) -> Vec<f32> {
        let profiles = self.scope.profiles();
        let mut sums = vec![[0.0_f32; 2]; profiles.len()];
        for word in &part.words {
            let importance = importance(word.role);
            for found in self.matches.get(&word.term).map_or(&[][..], |matches| &matches.scored) {
                if let Some([score, name_share]) = sums.get_mut(found.id as usize) {
                    *score += importance * found.frequency;
                    *name_share += found.name_share;
                }
            }
        }
        for &phrase in &part.phrases {
            let ids = self.scope.having_phrase(phrase);
            let gain = PHRASE * (self.scope.visible() as f32 / ids.clone().count() as f32).ln_1p();
            for id in ids {
                if let Some([score, _]) = sums.get_mut(id) {
                    *score += gain;
                }
            }
        }
        let scores = sums.iter().zip(profiles).map(|([score, name_share], profile)| {
            let finder = if profile.is_finder { self.finder_gain } else { 1.0 };
            score * (1.0 + WHOLE_NAME * name_share.min(1.0)) * profile.prior * finder
        });
        scores.collect()
    }

    /// How rare a term of the request is, from 0 (everywhere) to 1 (nowhere).
    pub(super) fn rarity(&self, term: Term) -> f32 {
        let spread = self.matches.get(&term).map_or(0.0, |matches| matches.spread);
        idf(self.scope, spread) / idf(self.scope, 0.0)
    }

    /// Whether any visible endpoint has a term of the request, or an alternative.
    pub(super) fn knows(&self, term: Term) -> bool {
        self.matches.get(&term).is_some_and(|matches| !matches.scored.is_empty())
    }
}

impl Matches {
    /// `places` is scratch space, all zeros before and after: where an id is in `scored`, plus one.
    fn new(scope: &Scope<'_>, request: &Request, term: Term, places: &mut [u32]) -> Self {
        let own_spread = spread(scope, term);
        let mut scored = Vec::new();
        let others = request.alternatives(term).map(|(other, worth)| {
            // A rare synonym of a common word is no more telling than that word.
            (other, worth * idf(scope, spread(scope, other).max(own_spread)))
        });
        for (term, worth) in [(term, idf(scope, own_spread))].into_iter().chain(others) {
            for mut found in scope.occurrences(term) {
                found.frequency = worth * found.frequency / (found.frequency + SATURATION);
                keep_better(&mut scored, places, found);
            }
        }
        for found in &scored {
            if let Some(place) = places.get_mut(found.id as usize) {
                *place = 0;
            }
        }
        Self { scored, spread: own_spread }
    }
}

fn keep_better(scored: &mut Vec<Occurrence>, places: &mut [u32], found: Occurrence) {
    let Some(place) = places.get_mut(found.id as usize) else { return };
    match place.checked_sub(1).and_then(|at| scored.get_mut(at as usize)) {
        Some(kept) if kept.frequency < found.frequency => *kept = found,
        Some(_) => {}
        None => {
            scored.push(found);
            *place = scored.len() as u32;
        }
    }
}

/// How many endpoints have `term`. A passing mention counts as part of one, so that a word
/// stays telling in a name although many outputs have a field of that name.
fn spread(scope: &Scope<'_>, term: Term) -> f32 {
    scope.occurrences(term).map(|found| found.frequency.min(1.0)).sum()
}

fn idf(scope: &Scope<'_>, spread: f32) -> f32 {
    ((scope.visible() as f32 - spread + 0.5) / (spread + 0.5)).ln_1p().powf(1.2)
}

fn importance(role: Role) -> f32 {
    match role {
        Role::Topic | Role::Fragment | Role::Stop => 1.0,
        Role::Verb(_) | Role::Extra => 0.6,
        Role::Vague | Role::Number => 0.35,
    }
}
