//! The inverted index over all tools.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    ToolIndex,
    document::{Document, Weight},
};
use crate::language::{Action, Term};

/// Every endpoint under a number, its id, and for each term the endpoints that have it.
#[derive(Default)]
pub(super) struct Catalog {
    pub(super) documents: Vec<Arc<Document>>,
    /// Beside `documents`, and compact, since each search reads them all.
    pub(super) profiles: Vec<Profile>,
    pub(super) postings: FxHashMap<Term, Vec<(u32, Weight)>>,
    pub(super) phrases: FxHashMap<Term, Vec<u32>>,
}

/// What speaks for or against an endpoint, whatever its words.
#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub(super) prior: f32,
    pub(super) action: Option<Action>,
    pub(super) is_finder: bool,
}

impl Catalog {
    pub(super) fn new<'a>(tools: impl Iterator<Item = &'a ToolIndex>) -> Self {
        let mut catalog = Self::default();
        for (id, document) in (0..u32::MAX).zip(tools.flat_map(ToolIndex::documents)) {
            for (term, weight) in &document.terms {
                catalog.postings.entry(*term).or_default().push((id, *weight));
            }
            for phrase in &document.phrases {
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
        let reads = *action == Some(Action::Read);
        // One record answers many questions that its few words do not mention.
        let is_record =
            reads && endpoint.http.as_ref().is_some_and(|http| http.path.ends_with('}'));
        let is_discouraged = endpoint.deprecated || endpoint.blocker().is_some();
        Self {
            prior: if is_record { 1.15 } else { 1.0 } * if is_discouraged { 0.8 } else { 1.0 },
            action: *action,
            is_finder: reads && links.is_finder,
        }
    }
}
