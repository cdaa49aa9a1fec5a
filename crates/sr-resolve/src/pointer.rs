//! JSON Pointers (RFC 6901) as plain strings.

use std::borrow::Cow;

use serde_json::Value;
use sr_model::{text::pointer_token, walk::member};

/// No schema is read at a longer pointer. Each anchor, reference and finding keeps a copy of its own.
pub(crate) const MAX_BYTES: usize = 2048;

/// Appends one segment, escaped.
pub(crate) fn push(pointer: &mut String, segment: &str) {
    pointer.push('/');
    pointer.push_str(&pointer_token(segment));
}

/// The pointer of a child.
pub(crate) fn child(parent: &str, segment: &str) -> String {
    let mut pointer = String::with_capacity(parent.len() + segment.len() + 1);
    pointer.push_str(parent);
    push(&mut pointer, segment);
    pointer
}

/// The segments of a pointer, unescaped.
pub(crate) fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|segment| {
        if segment.contains('~') {
            Cow::Owned(segment.replace("~1", "/").replace("~0", "~"))
        } else {
            Cow::Borrowed(segment)
        }
    })
}

/// A pointer, then its parent's, and so on up to the root's.
pub(crate) fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// Like [`Value::pointer`], without allocating for each segment.
pub(crate) fn lookup<'v>(root: &'v Value, pointer: &str) -> Option<&'v Value> {
    segments(pointer).try_fold(root, |value, segment| match value {
        // `00` and `+0` would be further names for one place.
        Value::Array(_) if segment.len() > 1 && segment.starts_with(['0', '+']) => None,
        Value::Array(items) => items.get(segment.parse::<usize>().ok()?),
        other => member(other, &segment),
    })
}
