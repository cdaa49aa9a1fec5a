//! Which endpoints yield the identifiers that others need.
//!
//! Whoever asks for a film's reviews has its title, not its `movie_id`. The endpoint that finds
//! films is part of the answer, although the request says nothing about searching.

use std::sync::LazyLock;

use sr_model::{Endpoint, Location, ParameterSpec};

use super::best;
use crate::{
    index::{Document, Scope, distinct},
    language::{Action, Role, Term, Vocabulary, Word, choices, label, literal_path},
    weights::WEIGHTS,
};

/// How many of the best hits bring their providers along.
const CONSUMERS: usize = 3;

/// The kinds of thing that an endpoint needs and yields, each named by its noun.
pub(crate) struct Links {
    needs: Vec<Term>,
    /// What its path or name speaks of.
    subjects: Vec<Term>,
    /// What its output fields identify.
    identified: Vec<Term>,
    /// Whether it takes free text, and so turns a name into an identifier.
    pub(crate) is_finder: bool,
}

impl Links {
    pub(crate) fn new(
        endpoint: &Endpoint,
        name: &[Word],
        parameters: &[&ParameterSpec],
        identified: &[Term],
        vocabulary: &mut Vocabulary,
    ) -> Self {
        const FREE_TEXT: [&str; 7] =
            ["q", "query", "search", "name", "keyword", "keywords", "term"];
        let required = parameters.iter().filter(|p| p.required && choices(p, endpoint).is_empty());
        let path = endpoint.http.as_ref().map(|http| label(&http.path));
        let words = distinct(name.to_vec());
        let is_text = |p: &&ParameterSpec| {
            p.location != Location::Path && FREE_TEXT.contains(&p.wire_name.as_str())
        };
        Self {
            is_finder: required.clone().any(is_text),
            needs: required.filter_map(|p| needed_by(p, path.as_deref(), vocabulary)).collect(),
            subjects: words.iter().filter(|w| w.role.is_subject()).map(|w| w.term).collect(),
            identified: identified.to_vec(),
        }
    }

    /// How squarely it is about `kind`, from 0 to 1, if it yields that kind at all.
    fn yields(&self, kind: Term, with_fields: bool) -> Option<f32> {
        if self.subjects.contains(&kind) {
            return Some(1.0 / self.subjects.len() as f32);
        }
        let finds_anything = self.is_finder && self.subjects.is_empty();
        (finds_anything || (with_fields && self.identified.contains(&kind))).then_some(0.0)
    }
}

/// The kind of thing that a name such as `movie_id` identifies.
pub(crate) fn identified_by(name: &[Word]) -> Option<Term> {
    static SUFFIXES: LazyLock<Vec<Word>> =
        LazyLock::new(|| Vocabulary::default().words("id ids uuid guid sid"));
    let mut words = name.iter().rev().filter(|word| word.role != Role::Extra);
    let (last, kind) = (words.next()?, words.next()?);
    SUFFIXES.iter().any(|suffix| suffix.term == last.term).then_some(kind.term)
}

/// The kind that a parameter identifies, by its name or by the collection before it in the path.
fn needed_by(
    parameter: &ParameterSpec,
    path: Option<&str>,
    words: &mut Vocabulary,
) -> Option<Term> {
    identified_by(&words.recurring(&label(&parameter.wire_name))).or_else(|| {
        let (before, _) = path?.split_once(&format!("{{{}}}", parameter.wire_name))?;
        let before = words.recurring(&literal_path(before));
        before.iter().rfind(|word| word.role != Role::Extra).map(|word| word.term)
    })
}

/// Raises the providers of what the best endpoints need, to just below those at most.
pub(crate) fn raise_providers(scope: &Scope<'_>, scores: &mut [f32], names_a_value: bool) {
    let (weights, mut raised) = (&WEIGHTS.providers, Vec::new());
    for (id, score) in best(scores, CONSUMERS) {
        let Some(consumer) = scope.document(id) else { continue };
        for &kind in &consumer.links.needs {
            let candidates = providers(scope, id, kind).filter_map(|(id, document, focus)| {
                let (own, finds) = (*scores.get(id)?, names_a_value && document.links.is_finder);
                let merit = own + weights.focus * focus + if finds { weights.finder } else { 0.0 };
                let passed = score * if finds { weights.to_finder } else { weights.to_listing };
                Some((merit, id, (passed + weights.own_score * own).min(0.99 * score)))
            });
            raised.extend(candidates.min_by(|a, b| b.0.total_cmp(&a.0)));
        }
    }
    for (_, id, at_least) in raised {
        if let Some(score) = scores.get_mut(id) {
            *score = score.max(at_least);
        }
    }
}

/// The reading endpoints of the consumer's tool that yield `kind` and need nothing new.
fn providers<'a>(
    scope: &'a Scope<'_>,
    consumer: usize,
    kind: Term,
) -> impl Iterator<Item = (usize, &'a Document, f32)> {
    let known = scope.document(consumer).map_or(&[][..], |document| &document.links.needs);
    scope.documents(scope.siblings(consumer)).filter_map(move |(id, document)| {
        let at_hand = |need: &Term| *need != kind && known.contains(need);
        if document.action != Some(Action::Read) || !document.links.needs.iter().all(at_hand) {
            return None;
        }
        Some((id, document, document.links.yields(kind, scope.shows_fields(id))?))
    })
}
