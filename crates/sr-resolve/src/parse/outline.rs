//! Finds where pointers lie in a document's text, on demand and many in one pass.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::pointer;

/// Pointers as a tree of their segments, which a reader of the text fills with spans.
pub(super) struct Places<'p> {
    places: Vec<Place<'p>>,
    /// The place at which each pointer ends.
    ends: Vec<usize>,
}

#[derive(Default)]
struct Place<'p> {
    parent: Option<usize>,
    children: HashMap<Cow<'p, str>, usize>,
    span: Option<Range<usize>>,
}

impl<'p> Places<'p> {
    pub(super) const ROOT: usize = 0;

    pub(super) fn new(pointers: &[&'p str]) -> Self {
        let mut this = Self { places: vec![Place::default()], ends: Vec::new() };
        for at in pointers {
            let end = pointer::segments(at).fold(Self::ROOT, |parent, key| this.add(parent, key));
            this.ends.push(end);
        }
        this
    }

    /// Whether a pointer goes on below this place.
    pub(super) fn leads_on(&self, place: usize) -> bool {
        self.places.get(place).is_some_and(|place| !place.children.is_empty())
    }

    /// Notes where a key or item is written, and gives its place if a pointer leads through it.
    /// Of two equal keys, the later note counts.
    pub(super) fn note(
        &mut self,
        parent: usize,
        key: &str,
        span: impl FnOnce() -> Range<usize>,
    ) -> Option<usize> {
        let place = *self.places.get(parent)?.children.get(key)?;
        self.places.get_mut(place)?.span = Some(span());
        Some(place)
    }

    /// The span of each pointer, or of its nearest ancestor that the text spells out.
    pub(super) fn spans(&self) -> Vec<Range<usize>> {
        let nearest = |&end: &usize| {
            std::iter::successors(self.places.get(end), |place| self.places.get(place.parent?))
                .find_map(|place| place.span.clone())
        };
        self.ends.iter().map(|end| nearest(end).unwrap_or_default()).collect()
    }

    fn add(&mut self, parent: usize, key: Cow<'p, str>) -> usize {
        let new = self.places.len();
        let known = self.places.get_mut(parent).map(|it| *it.children.entry(key).or_insert(new));
        if known == Some(new) {
            self.places.push(Place { parent: Some(parent), ..Place::default() });
        }
        known.unwrap_or(parent)
    }
}

/// The offset at which each line of a text starts.
#[derive(Debug)]
pub(super) struct Lines(Vec<usize>);

impl Lines {
    pub(super) fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes.get(at..at + 2) != Some(b"\r\n"));
        Self(std::iter::once(0).chain(breaks.map(|at| at + 1)).collect())
    }

    /// The line, from 1, that holds a byte.
    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset)
    }

    /// The offset of a line, counted from 1.
    pub(super) fn start(&self, line: usize) -> Option<usize> {
        self.0.get(line.checked_sub(1)?).copied()
    }
}
