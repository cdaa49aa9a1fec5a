//! The catalogue's words for those of a request: synonyms, derived words and compounds.

use rustc_hash::FxHashMap;

use super::part::{Part, Token};
use crate::{
    index::Scope,
    language::{Mark, Role, Term},
    weights::WEIGHTS,
};

/// Endings that the stemmer leaves on: `watcher`, `assignee`, `membership`.
const ENDINGS: [&str; 4] = ["er", "r", "ee", "ship"];
/// Beginnings that leave a word's subject as it is: `unpaid`, `resend`, `subtask`.
const BEGINNINGS: [&str; 3] = ["un", "re", "sub"];
const SHORTEST_START: usize = 4;
const LONGEST_COMPOUND: usize = 24;

/// For each word of a request, the terms that may stand for it, each with its worth from 0 to 1.
#[derive(Default)]
pub(super) struct Alternatives(FxHashMap<Term, Vec<(Term, f32)>>);

impl Alternatives {
    pub(super) fn of(&self, term: Term) -> &[(Term, f32)] {
        self.0.get(&term).map_or(&[], Vec::as_slice)
    }

    pub(super) fn set(&mut self, term: Term, others: Vec<(Term, f32)>) {
        self.0.insert(term, others);
    }

    /// Finds those of the words of `part`, which was read from `tokens`.
    pub(super) fn add(&mut self, part: &Part, tokens: &[Token], is_terse: bool, scope: &Scope<'_>) {
        for word in &part.words {
            if self.0.contains_key(&word.term) {
                continue;
            }
            // Where the catalogue has the word itself for something, a synonym is less likely meant.
            let is_taken = scope.named_by(word.term).next().is_some();
            let worth = if is_taken { WEIGHTS.words.second_synonym } else { WEIGHTS.words.synonym };
            let most = if is_terse { usize::MAX } else { scope.words.synonyms(word.term).len() };
            let synonyms = scope.words.alternatives(word.term).take(most).map(|term| (term, worth));
            let place = tokens.iter().position(|token| token.word.term == word.term);
            let spelled = place.filter(|_| word.initial != 0 && word.role != Role::Stop);
            let related = spelled.map(|place| derived(tokens, place, scope)).unwrap_or_default();
            let mut others: Vec<_> = related.into_iter().chain(synonyms).collect();
            others.retain(|(other, _)| *other != word.term && scope.knows(*other));
            self.set(word.term, others);
        }
    }
}

/// The words that are made from the one at `place`, or that it is made from.
fn derived(tokens: &[Token], place: usize, scope: &Scope<'_>) -> Vec<(Term, f32)> {
    let (before, rest) = tokens.split_at(place);
    let Some((Token { spelling, word }, after)) = rest.split_first() else { return Vec::new() };
    if spelling.is_empty() {
        return Vec::new();
    }
    let term = |spelling: &str| scope.words.word(spelling).term;
    let joins = |token: &&Token| token.word.role != Role::Stop || token.word.is(Mark::Particle);
    let before = before.last().filter(joins).map(|it| format!("{}{spelling}", it.spelling));
    let after = after.first().filter(joins).map(|it| format!("{spelling}{}", it.spelling));
    let mut found: Vec<_> =
        before.iter().chain(&after).map(|compound| (term(compound), 1.0)).collect();
    if !(4..=LONGEST_COMPOUND).contains(&spelling.len()) {
        return found;
    }
    let mut derived: Vec<_> = ENDINGS.iter().map(|end| term(&format!("{spelling}{end}"))).collect();
    let is_a_name = |term: &Term| scope.named_by(*term).next().is_some();
    if !is_a_name(&word.term) {
        let roots = BEGINNINGS.iter().filter_map(|start| spelling.strip_prefix(start));
        derived.extend(roots.filter(|root| root.len() > 2).map(term));
        // Names are often cut short: `crypto`, `spec`.
        let starts =
            (SHORTEST_START..spelling.len() - 1).rev().filter_map(|end| spelling.get(..end));
        derived.extend(starts.map(term).find(|start| *start != word.term && is_a_name(start)));
    }
    if !scope.knows(word.term) {
        let halves = (3..spelling.len() - 2).filter_map(|at| spelling.split_at_checked(at));
        let mut halves = halves.map(|(first, second)| [term(first), term(second)]);
        derived.extend(halves.find(|halves| halves.iter().all(is_a_name)).into_iter().flatten());
    }
    found.extend(derived.into_iter().map(|term| (term, WEIGHTS.words.derived)));
    found
}
