//! Finds where pointers lie in a document's text, on demand and many in one pass.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::pointer;

/// A document's text, seen as a tree.
pub(super) trait Outline<'t> {
    type Node: Copy;

    fn root(&self) -> Self::Node;

    /// The members or items of a collection, in the order of the text.
    fn children(&self, node: Self::Node) -> Vec<Child<'t, Self::Node>>;

    /// The bytes that spell a node, or its beginning.
    fn span(&self, node: Self::Node) -> Range<usize>;
}

pub(super) struct Child<'t, N> {
    /// A member's key or an item's index.
    pub(super) key: Cow<'t, str>,
    /// What to point at: a member's key, or the item itself.
    pub(super) label: N,
    pub(super) node: N,
}

/// The span of each pointer, or of its nearest ancestor that the text spells out.
pub(super) fn spans<'t>(outline: &impl Outline<'t>, pointers: &[&str]) -> Vec<Range<usize>> {
    let mut spans = vec![0..0; pointers.len()];
    let searches: Vec<_> = pointers.iter().map(|at| pointer::segments(at)).enumerate().collect();
    let mut pending = vec![(outline.root(), searches)];
    while let Some((node, searches)) = pending.pop() {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (index, mut rest) in searches {
            if let Some(key) = rest.next() {
                by_key.entry(key).or_default().push((index, rest));
            }
        }
        if by_key.is_empty() {
            continue;
        }
        // Backwards, because the last of two equal keys is the one that counts.
        for child in outline.children(node).into_iter().rev() {
            let Some(searches) = by_key.remove(child.key.as_ref()) else { continue };
            let label = outline.span(child.label);
            for (index, _) in &searches {
                if let Some(span) = spans.get_mut(*index) {
                    span.clone_from(&label);
                }
            }
            pending.push((child.node, searches));
        }
    }
    spans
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
