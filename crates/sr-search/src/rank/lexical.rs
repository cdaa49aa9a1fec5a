//! Scores endpoints by the words that they share with a request.

use rustc_hash::FxHashMap;

use super::{part::Part, request::Request};
use crate::{
    index::{Occurrence, Scope},
    language::{Role, Term},
    weights::WEIGHTS,
};

/// Scores the parts of one request. Each term is looked up once for all of them.
pub(crate) struct Lexical<'a> {
    scope: &'a Scope<'a>,
    matches: FxHashMap<Term, Vec<Occurrence>>,
    names_a_value: bool,
}

impl<'a> Lexical<'a> {
    pub(crate) fn new(scope: &'a Scope<'a>, request: &Request) -> Self {
        let mut found = FxHashMap::default();
        for word in request.parts().flat_map(|part| &part.words) {
            found.entry(word.term).or_insert_with(|| matches(scope, request, word.term));
        }
        Self { scope, matches: found, names_a_value: !request.values.is_empty() }
    }

    /// A score for each id: zero for endpoints that are hidden or share no word.
    pub(crate) fn scores(&self, part: &Part) -> Vec<f32> {
        let profiles = self.scope.profiles();
        let mut sums = vec![[0.0_f32; 2]; profiles.len()];
        for word in &part.words {
            let importance = importance(word.role);
            for found in self.matches.get(&word.term).into_iter().flatten() {
                if let Some([score, name_share]) = sums.get_mut(found.id as usize) {
                    *score += importance * found.frequency;
                    *name_share += found.name_share;
                }
            }
        }
        for &phrase in &part.phrases {
            let ids = self.scope.having_phrase(phrase);
            let gain = WEIGHTS.words.phrase
                * (self.scope.visible() as f32 / ids.clone().count() as f32).ln_1p();
            for id in ids {
                if let Some([score, _]) = sums.get_mut(id) {
                    *score += gain;
                }
            }
        }
        let scores = sums.iter().zip(profiles).map(|([score, name_share], profile)| {
            let prior = if self.names_a_value { profile.prior_with_value } else { profile.prior };
            score * (1.0 + WEIGHTS.words.whole_name * name_share.min(1.0)) * prior
        });
        scores.collect()
    }

    /// How rare a term is, from 0 (everywhere) to 1 (nowhere).
    pub(crate) fn rarity(&self, term: Term) -> f32 {
        idf(self.scope, self.scope.spread(term)) / idf(self.scope, 0.0)
    }
}

/// The endpoints that have a term or one of its alternatives, by rising id, each with the best
/// score in place of its frequency.
fn matches(scope: &Scope<'_>, request: &Request, term: Term) -> Vec<Occurrence> {
    let scored = |term, worth: f32| {
        scope.occurrences(term).map(move |found| Occurrence {
            frequency: worth * found.frequency / (found.frequency + WEIGHTS.words.saturation),
            ..found
        })
    };
    let spread = scope.spread(term);
    let mut matches: Vec<_> = scored(term, idf(scope, spread)).collect();
    let own = matches.len();
    for (other, worth) in request.alternatives(term) {
        // A rare synonym of a common word is no more telling than that word.
        matches.extend(scored(other, worth * idf(scope, scope.spread(other).max(spread))));
    }
    if matches.len() > own {
        // This sort merges the runs that it finds.
        matches.sort_by_key(|found| found.id);
        matches.dedup_by(|next, kept| {
            if next.id == kept.id && next.frequency > kept.frequency {
                *kept = *next;
            }
            next.id == kept.id
        });
    }
    matches
}

fn idf(scope: &Scope<'_>, spread: f32) -> f32 {
    ((scope.visible() as f32 - spread + 0.5) / (spread + 0.5))
        .ln_1p()
        .powf(WEIGHTS.words.rarity_power)
}

pub(crate) fn importance(role: Role) -> f32 {
    match role {
        Role::Topic | Role::Fragment => 1.0,
        Role::Verb(_) | Role::Extra => WEIGHTS.words.verb,
        Role::Vague | Role::Number | Role::Stop => WEIGHTS.words.vague,
    }
}
