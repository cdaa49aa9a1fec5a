//! Spells out a request's abbreviations as the catalogue does: `PR` for "pull request".

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::part::Token;
use crate::{
    index::Scope,
    language::{Mark, Role, Word},
};

/// How many abbreviations of one request are looked up. Each reads every headline.
const MOST: usize = 2;
/// How many headlines must spell out an abbreviation that the catalogue also uses as it is.
const LEAST_USES: usize = 3;

/// The words for an abbreviation.
pub(super) struct Expansion {
    /// In lower case.
    spelling: String,
    words: Vec<Word>,
    /// How many headlines have the words.
    uses: usize,
}

/// Whether a piece of text is written as abbreviations are: `PR`, `PRs`.
pub(super) fn is_capitals(piece: &str) -> bool {
    let letters = piece.trim_matches(|c: char| !c.is_alphanumeric());
    let letters = letters.strip_suffix('s').unwrap_or(letters);
    (2..=4).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The abbreviations of `text` that the headlines spell out: those of `sources`, if there are any.
pub(super) fn find(text: &str, scope: &Scope<'_>, sources: &[Range<usize>]) -> Vec<Expansion> {
    let everything = 0..scope.profiles().len();
    let ids = if sources.is_empty() { std::slice::from_ref(&everything) } else { sources };
    let candidates = text.split(|c: char| !c.is_alphanumeric()).filter_map(|piece| {
        let spelling = piece.to_ascii_lowercase();
        let is_short =
            (2..=3).contains(&piece.len()) && spelling.bytes().all(|it| it.is_ascii_lowercase());
        let word = (is_short || is_capitals(piece)).then(|| scope.words.word(&spelling))?;
        let is_unknown = !scope.knows(word.term)
            && !scope.words.has_alternatives(word.term)
            && !word.is(Mark::Command);
        let is_a_name = scope.named_by(word.term).any(|id| ids.iter().any(|ids| ids.contains(&id)));
        let is_wanted =
            word.role == Role::Topic && !is_a_name && (is_unknown || is_capitals(piece));
        let letters =
            if piece.ends_with('s') && piece.len() > 2 { piece.len() - 1 } else { piece.len() };
        is_wanted.then_some((spelling, letters, is_unknown && is_capitals(piece)))
    });
    let expansion = |(spelling, letters, is_sure): (String, usize, bool)| {
        let (words, uses) = usual_words(spelling.as_bytes().get(..letters)?, scope, ids)?;
        (is_sure || uses >= LEAST_USES).then_some(Expansion { spelling, words, uses })
    };
    candidates.take(MOST).filter_map(expansion).collect()
}

/// The neighbouring nouns with these initials that are clearly the most common, and their count.
fn usual_words(
    initials: &[u8],
    scope: &Scope<'_>,
    ids: &[Range<usize>],
) -> Option<(Vec<Word>, usize)> {
    let fits = |words: &&[Word]| {
        words
            .iter()
            .zip(initials)
            .all(|(word, initial)| word.initial == *initial && word.role == Role::Topic)
    };
    let mut counts = FxHashMap::<Vec<_>, (&[Word], usize)>::default();
    for (_, document) in ids.iter().flat_map(|ids| scope.documents(ids.clone())) {
        for words in document.subject.headline.windows(initials.len()).filter(fits) {
            counts.entry(words.iter().map(|word| word.term).collect()).or_insert((words, 0)).1 += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|(_, count)| *count);
    let (words, count) = counts.pop()?;
    counts.last().is_none_or(|(_, next)| 3 * next <= 2 * count).then(|| (words.to_vec(), count))
}

/// Puts the words for each abbreviation in its place, or behind it if it is the more common form.
pub(super) fn expand(
    tokens: Vec<Token>,
    expansions: &[Expansion],
    scope: &Scope<'_>,
) -> Vec<Token> {
    let mut expanded = Vec::new();
    for token in tokens {
        let Some(found) = expansions.iter().find(|it| it.spelling == token.spelling) else {
            expanded.push(token);
            continue;
        };
        let short = token.word;
        expanded.extend((scope.spread(short.term) > found.uses as f32).then_some(token));
        // Each takes the abbreviation's number: `PRs` asks for a list.
        let words = found.words.iter().map(|word| short.with_term(word.term));
        expanded.extend(words.map(|word| Token { spelling: String::new(), word }));
    }
    expanded
}
