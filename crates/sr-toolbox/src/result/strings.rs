//! Finds places to cut a JSON string, without unescaping it.

use std::ops::Range;

/// The contents of the string at `at`, in pieces of at most `room` bytes that are each the contents
/// of a string. A piece ends after a line where that keeps it at least half full.
pub(super) fn pieces(
    json: &[u8],
    at: Range<usize>,
    room: usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = at.start + 1;
    let json = json.get(..at.end.saturating_sub(1)).unwrap_or_default();
    std::iter::from_fn(move || {
        let rest = json.get(start..).filter(|rest| !rest.is_empty())?;
        let piece = start..start + if rest.len() <= room { rest.len() } else { cut(rest, room) };
        start = piece.end;
        Some(piece)
    })
}

fn cut(contents: &[u8], room: usize) -> usize {
    let (mut end, mut line_end) = (0, 0);
    loop {
        let rest = contents.get(end..).unwrap_or_default();
        let width = match rest {
            // The two halves of a surrogate pair stay together.
            [
                b'\\',
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                _,
                _,
                b'\\',
                b'u',
                ..,
            ] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            [first, ..] => first.leading_ones().max(1) as usize,
            [] => return contents.len(),
        };
        if end + width > room && end > 0 {
            return if line_end > end / 2 { line_end } else { end };
        }
        end += width;
        if rest.starts_with(br"\n") {
            line_end = end;
        }
    }
}
