//! The part of the catalogue that one caller sees.

use std::ops::Range;

use super::{
    catalog::{Catalog, Profile},
    document::{Document, Weight},
};
use crate::{Query, Visibility, WordLists, language::Term};

/// The only way to the catalogue, so that nothing hidden can reach a count, a score or a hit.
pub(crate) struct Scope<'a> {
    catalog: &'a Catalog,
    pub(crate) words: &'a WordLists,
    /// By id; empty when all is visible.
    visibility: Vec<Visibility>,
    visible: usize,
}

/// A term in one visible endpoint.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence {
    pub(crate) id: u32,
    pub(crate) frequency: f32,
    pub(crate) name_share: f32,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(catalog: &'a Catalog, words: &'a WordLists, query: &Query<'_>) -> Self {
        let endpoints = catalog.documents.iter().map(|document| &document.endpoint);
        let mut visibility: Vec<_> =
            query.filter.map_or_else(Vec::new, |filter| endpoints.map(filter).collect());
        if visibility.iter().all(|seen| *seen == Visibility::Full) {
            visibility.clear();
        }
        let hidden = visibility.iter().filter(|seen| **seen == Visibility::Hidden).count();
        Self { catalog, words, visibility, visible: catalog.documents.len() - hidden }
    }

    /// How many endpoints are visible.
    pub(crate) fn visible(&self) -> usize {
        self.visible
    }

    /// A profile for each id, hidden ones included. Those never get a score for it to act on.
    pub(crate) fn profiles(&self) -> &'a [Profile] {
        &self.catalog.profiles
    }

    pub(crate) fn shows(&self, id: usize) -> bool {
        self.visibility.get(id) != Some(&Visibility::Hidden)
    }

    pub(crate) fn shows_fields(&self, id: usize) -> bool {
        self.visibility.get(id).is_none_or(|seen| *seen == Visibility::Full)
    }

    pub(crate) fn document(&self, id: usize) -> Option<&'a Document> {
        self.catalog.documents.get(id).filter(|_| self.shows(id)).map(|document| &**document)
    }

    /// The visible endpoints among `ids`.
    pub(crate) fn documents(
        &self,
        ids: Range<usize>,
    ) -> impl Iterator<Item = (usize, &'a Document)> {
        ids.filter_map(|id| Some((id, self.document(id)?)))
    }

    /// The ids of the tool that `id` belongs to, hidden ones included.
    pub(crate) fn siblings(&self, id: usize) -> Range<usize> {
        self.document(id).map_or(0..0, |Document { endpoint, .. }| {
            let first = id - endpoint.index();
            first..first + endpoint.tool().endpoints().len()
        })
    }

    /// The words of each tool's name, and its ids. A tool may have no visible endpoint.
    pub(crate) fn tools(&self) -> &'a [(Vec<Term>, Range<usize>)] {
        &self.catalog.tools
    }

    /// How many of `ids` are visible.
    pub(crate) fn count(&self, ids: Range<usize>) -> usize {
        if self.visibility.is_empty() {
            ids.len()
        } else {
            ids.filter(|id| self.shows(*id)).count()
        }
    }

    /// Whether any visible endpoint has `term`.
    pub(crate) fn knows(&self, term: Term) -> bool {
        self.occurrences(term).next().is_some()
    }

    /// The visible endpoints that have `term` as a noun of their names.
    pub(crate) fn named_by(&self, term: Term) -> impl Iterator<Item = usize> {
        self.occurrences(term).filter(|it| it.name_share > 0.0).map(|it| it.id as usize)
    }

    /// Like [`Self::spread`], among `ids`.
    pub(crate) fn spread_in(&self, ids: &Range<usize>, term: Term) -> f32 {
        let postings = self.catalog.postings.get(&term).map_or(&[][..], |found| &found.entries);
        let (_, from) =
            postings.split_at(postings.partition_point(|(id, _)| (*id as usize) < ids.start));
        let inside = from.iter().take_while(|(id, _)| (*id as usize) < ids.end);
        inside
            .filter_map(|(id, weight)| self.occurrence(*id, weight))
            .map(|it| it.frequency.min(1.0))
            .sum()
    }

    /// Where `term` occurs, by rising id.
    pub(crate) fn occurrences(&self, term: Term) -> impl Iterator<Item = Occurrence> {
        let postings = self.catalog.postings.get(&term).map_or(&[][..], |found| &found.entries);
        postings.iter().filter_map(|(id, weight)| self.occurrence(*id, weight))
    }

    /// How many endpoints have `term`. A passing mention counts as part of one, so that a word
    /// stays telling in a name although many outputs have a field of that name.
    pub(crate) fn spread(&self, term: Term) -> f32 {
        if self.visibility.is_empty() {
            return self.catalog.postings.get(&term).map_or(0.0, |found| found.spread);
        }
        self.occurrences(term).map(|found| found.frequency.min(1.0)).sum()
    }

    /// How `term` occurs in one endpoint.
    pub(crate) fn occurrence_in(&self, id: usize, term: Term) -> Option<Occurrence> {
        let (weight, _) = self.document(id)?.find(term)?;
        self.occurrence(u32::try_from(id).ok()?, weight)
    }

    /// The ids of the endpoints that have a pair of neighbouring terms, or lie in a collection.
    pub(crate) fn having_phrase(&self, phrase: Term) -> impl Iterator<Item = usize> + Clone {
        let ids = self.catalog.phrases.get(&phrase).map_or(&[][..], Vec::as_slice);
        ids.iter().map(|id| *id as usize).filter(|id| self.shows(*id))
    }

    fn occurrence(&self, id: u32, weight: &Weight) -> Option<Occurrence> {
        let frequency = match self.visibility.get(id as usize) {
            None | Some(Visibility::Full) => weight.text + weight.fields,
            Some(Visibility::WithoutFields) => weight.text,
            Some(Visibility::Hidden) => 0.0,
        };
        (frequency > 0.0).then_some(Occurrence { id, frequency, name_share: weight.name_share })
    }
}
