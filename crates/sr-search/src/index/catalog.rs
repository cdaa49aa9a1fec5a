//! The inverted index over all tools.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    ToolIndex,
    document::{Document, Weight},
};
use crate::{
    WordLists,
    language::{Action, Role, Term, Vocabulary},
    weights::WEIGHTS,
};

/// Every endpoint under a number, its id, and for each term the endpoints that have it.
#[derive(Default)]
pub(crate) struct Catalog {
    pub(crate) documents: Vec<Arc<Document>>,
    /// Beside `documents`, and compact, since each search reads them all.
    pub(crate) profiles: Vec<Profile>,
    pub(crate) postings: FxHashMap<Term, Postings>,
    /// The endpoints that have a pair of words, or lie in a collection.
    pub(crate) phrases: FxHashMap<Term, Vec<u32>>,
    /// The words of each tool's name, and the ids of its endpoints.
    pub(crate) tools: Vec<(Vec<Term>, Range<usize>)>,
}

/// The endpoints that have one term.
#[derive(Default)]
pub(crate) struct Postings {
    pub(crate) entries: Vec<(u32, Weight)>,
    /// The term's `Scope::spread` when nothing is hidden.
    pub(crate) spread: f32,
}

/// What speaks for or against an endpoint, whatever its words.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub(crate) prior: f32,
    /// The prior for a request that names some thing.
    pub(crate) prior_with_value: f32,
    pub(crate) action: Option<Action>,
}

impl Catalog {
    pub(crate) fn new<'a>(tools: impl Iterator<Item = &'a ToolIndex>, lists: &WordLists) -> Self {
        let mut catalog = Self::default();
        let tools: Vec<_> = tools.collect();
        let mut vocabulary = Vocabulary::new(lists);
        for tool in tools.iter().map(|tool| tool.tool()) {
            let first = catalog.tools.last().map_or(0, |(_, ids)| ids.end);
            let name =
                vocabulary.words(tool.name()).into_iter().filter(|it| it.role != Role::Extra);
            let ids = first..first + tool.endpoints().len();
            catalog.tools.push((name.map(|word| word.term).collect(), ids));
        }
        for (id, document) in (0..u32::MAX).zip(ToolIndex::documents(&tools)) {
            for (term, weight, _) in &document.terms {
                let postings = catalog.postings.entry(*term).or_default();
                postings.entries.push((id, *weight));
                postings.spread += (weight.text + weight.fields).min(1.0);
            }
            for phrase in document.phrases.iter().chain(&document.subject.collections) {
                catalog.phrases.entry(*phrase).or_default().push(id);
            }
            catalog.profiles.push(Profile::of(document));
            catalog.documents.push(Arc::clone(document));
        }
        catalog
    }
}

impl Profile {
    fn of(document: &Document) -> Self {
        let Document { endpoint, action, links, .. } = document;
        let is_probe =
            endpoint.http.iter().any(|http| ["HEAD", "OPTIONS"].contains(&&*http.method));
        let is_discouraged = endpoint.deprecated || endpoint.blocker().is_some() || is_probe;
        let prior = if is_discouraged { WEIGHTS.words.discouraged } else { 1.0 };
        // A named thing must be found, and its record answers many questions that go unmentioned.
        let is_record = endpoint.http.as_ref().is_some_and(|http| http.path.ends_with('}'));
        let suits_value = *action == Some(Action::Read) && (links.is_finder || is_record);
        let gain = if suits_value { WEIGHTS.words.lookup } else { 1.0 };
        Self { prior, prior_with_value: prior * gain, action: *action }
    }
}
