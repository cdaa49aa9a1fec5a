//! Small rules for names and messages that several crates must apply alike.

use std::borrow::Cow;

/// Escapes one key for use in a JSON Pointer (RFC 6901).
pub fn pointer_token(key: &str) -> Cow<'_, str> {
    if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}

/// At most `max_chars` characters of `text`, followed by an ellipsis if any were cut.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text.split_at(end).0.trim_end()).into(),
        None => text.into(),
    }
}

/// The candidate that `typed` most likely meant, if one is close.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    const LEAST_SIMILARITY: f64 = 0.6;
    let fold = |name| shorten(name, LONGEST_COMPARED).to_lowercase();
    let typed = shorten(typed, LONGEST_COMPARED).to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&typed, &fold(name)), name))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// A source's own name for an endpoint, made fit for routes, globs and command lines.
///
/// Letters and digits of any script and `_ - . / :` stay; each run of anything else becomes `_`.
pub fn endpoint_name(source_name: &str) -> String {
    let kept = |c: char| c.is_alphanumeric() || "_-./:".contains(c);
    let words: Vec<_> = source_name.split(|c| !kept(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "_".to_owned() } else { words.join("_") }
}

/// The key that stands for the members which an excerpt of an object leaves out.
pub const CUT: &str = "…";

/// Spells out characters that draw nothing or reorder their neighbours, for whoever approves a call.
pub fn visible(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii() || c.escape_debug().len() == 1;
    text.chars()
        .map(|c| if is_plain(c) { c.to_string() } else { c.escape_unicode().to_string() })
        .collect()
}
