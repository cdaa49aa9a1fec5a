//! Finds a field's name in text of unknown shape.

const SEPARATORS: [char; 2] = ['_', '-'];

/// Whether `name` occurs in `text` other than inside a longer word. Both are in lower case.
/// Separators between its letters are ignored, so `x-credit-card` mentions `creditcard`.
pub(crate) fn mentions(text: &str, name: &str) -> bool {
    let mut letters = name.chars();
    let Some(first) = letters.next() else { return false };
    let letters = letters.filter(|letter| !SEPARATORS.contains(letter));
    text.match_indices(first).any(|(start, initial)| {
        let rest = text.split_at(start + initial.len()).1;
        let after = letters.clone().try_fold(rest, |rest, letter| {
            rest.strip_prefix(SEPARATORS).unwrap_or(rest).strip_prefix(letter)
        });
        after.is_some_and(|after| !after.starts_with(|c: char| c.is_ascii_alphanumeric()))
            && is_boundary(text.split_at(start).0)
    })
}

/// Whether a word can start after `before`. An escape, such as `%3f` or `\n`, is no part of a word.
fn is_boundary(before: &str) -> bool {
    const LONGEST_ESCAPE: usize = "u0022".len();
    let run = before.bytes().rev().take(LONGEST_ESCAPE).take_while(u8::is_ascii_alphanumeric);
    let (head, run) = before.split_at(before.len() - run.count());
    match (head.chars().next_back(), run.len()) {
        (_, 0) | (Some('%'), 2) | (Some('\\'), 1) => true,
        (Some('%'), 4) => run.starts_with("25"),
        (Some('\\'), LONGEST_ESCAPE) => run.starts_with('u'),
        _ => false,
    }
}
