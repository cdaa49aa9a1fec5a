//! What a schema says about the members of an object.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{node::Node, pattern::Pattern};
use crate::json::string::quote;

pub(crate) struct Properties {
    /// Those of `properties` and of `required`.
    pub(crate) named: IndexMap<String, Property, FxBuildHasher>,
    /// How many of them are required.
    pub(crate) required: usize,
    pub(crate) matched: Vec<(Arc<Pattern>, Node)>,
    /// `additionalProperties`.
    pub(crate) others: Option<Node>,
    pub(crate) count: RangeInclusive<usize>,
    /// Which name came first in the last object.
    pub(crate) first: Guess,
}

pub(crate) struct Property {
    /// Absent for a name that is only required.
    pub(crate) schema: Option<Node>,
    pub(crate) is_required: bool,
    /// Which name came after this one in the last object.
    pub(crate) next: Guess,
    label: Label,
}

/// A position in [`Properties::named`]. A server writes its keys in one order, so a key can
/// usually be recognised by one comparison. A wrong guess costs only time.
pub(crate) struct Guess(AtomicUsize);

/// `"name":`, with its first 16 bytes as a number and a mask.
struct Label {
    text: String,
    head: u128,
    mask: u128,
}

impl Properties {
    pub(super) fn new() -> Self {
        Self {
            named: IndexMap::default(),
            required: 0,
            matched: Vec::new(),
            others: None,
            count: 0..=usize::MAX,
            first: Guess(0.into()),
        }
    }

    pub(super) fn name(&mut self, name: &str) -> &mut Property {
        let next = Guess((self.named.len() + 1).into());
        let new = || Property { schema: None, is_required: false, next, label: Label::new(name) };
        self.named.entry(name.to_owned()).or_insert_with(new)
    }
}

impl Property {
    /// The length of its key and colon, if `text` starts with them as they are usually written.
    #[inline(always)]
    pub(crate) fn starts(&self, text: &[u8]) -> Option<usize> {
        let Label { text: label, head, mask } = &self.label;
        let is_same = u128::from_le_bytes(*text.first_chunk()?) & mask == *head
            && (label.len() <= 16 || text.starts_with(label.as_bytes()));
        is_same.then_some(label.len())
    }
}

impl Guess {
    #[inline(always)]
    pub(crate) fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    pub(crate) fn set(&self, position: usize) {
        if self.get() != position {
            self.0.store(position, Relaxed);
        }
    }
}

impl Label {
    fn new(name: &str) -> Self {
        let text = quote(name) + ":";
        let (mut head, mut mask) = ([0; 16], [0; 16]);
        for ((head, mask), given) in head.iter_mut().zip(&mut mask).zip(text.bytes()) {
            (*head, *mask) = (given, 0xFF);
        }
        Self { text, head: u128::from_le_bytes(head), mask: u128::from_le_bytes(mask) }
    }
}
