//! Cuts text and identifiers of any script into lower-case pieces.

use std::{borrow::Cow, ops::Range};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// How a piece was cut out.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Cut {
    /// A word, or one part of an identifier.
    Word,
    /// A second way to cut the same text: `GitHub` whole, or the inside of a Korean word.
    Extra,
    /// One or two characters of a script whose words cannot be told by spaces alone.
    Fragment,
}

/// Calls `emit` with each piece of `text`, in order.
pub(super) fn split(text: &str, mut emit: impl FnMut(&str, Cut)) {
    let text = normalized(text);
    let mut buffer = String::new();
    let mut characters = Vec::new();
    for token in text.split(is_separator) {
        if token.bytes().all(|byte| byte.is_ascii_lowercase()) {
            if !token.is_empty() {
                emit(token, Cut::Word);
            }
            continue;
        }
        characters.clear();
        characters.extend(token.chars());
        for run in characters.chunk_by(|a, b| Script::of(*a) == Script::of(*b)) {
            cut(run, |range, how| {
                buffer.clear();
                buffer.extend(run.get(range).into_iter().flatten().flat_map(|c| c.to_lowercase()));
                emit(&buffer, how);
            });
        }
    }
}

/// The words of `text` in lower case, each as long as spaces and punctuation allow.
pub fn spellings(text: &str) -> Vec<String> {
    let text = spelled_out(text).nfkc().collect::<String>().to_lowercase();
    text.split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// An identifier or a path as plain words, for a model to read.
pub fn spelled_out(identifier: &str) -> String {
    if !identifier.is_ascii() {
        return identifier.replace(['_', '-', '/', '.'], " ");
    }
    let mut words = Vec::new();
    split(identifier, |piece, how| words.extend((how == Cut::Word).then(|| piece.to_owned())));
    words.join(" ")
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c))
}

/// Folds compatibility forms and accents, so that `Ｃａｆé` meets `cafe`.
fn normalized(text: &str) -> Cow<'_, str> {
    // The mark of a shortened text separates nothing, and is no reason to fold the rest.
    let text = text.trim_end_matches('…');
    if text.is_ascii() {
        return text.into();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    text.nfkd().filter(|c| !is_accent(c)).nfc().collect::<String>().into()
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Script {
    /// Spaces separate its words.
    Spaced,
    Digits,
    /// Each character has a meaning.
    Han,
    /// Spaces separate its words, but particles and endings cling to them.
    Hangul,
    /// Kana, Thai, Lao, Myanmar and Khmer: sounds, written without spaces.
    Unspaced,
}

impl Script {
    fn of(c: char) -> Self {
        match u32::from(c) {
            0x30..=0x39 => Self::Digits,
            0x3400..=0x9FFF | 0x2_0000..=0x3_FFFF => Self::Han,
            0xAC00..=0xD7A3 => Self::Hangul,
            0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FF => Self::Unspaced,
            _ => Self::Spaced,
        }
    }
}

fn cut(run: &[char], mut emit: impl FnMut(Range<usize>, Cut)) {
    let singles = (0..run.len()).map(|at| at..at + 1);
    let pairs = (1..run.len()).map(|at| at - 1..at + 1);
    match run.first().copied().map(Script::of) {
        Some(Script::Han) => singles.chain(pairs).for_each(|range| emit(range, Cut::Fragment)),
        Some(Script::Unspaced) if run.len() > 1 => pairs.for_each(|pair| emit(pair, Cut::Fragment)),
        // Most stems are the first two syllables. Some are the first alone, before a particle.
        Some(Script::Hangul) if run.len() > 1 => {
            emit(0..2, Cut::Word);
            let first = singles.take(usize::from(run.len() == 2));
            first.chain(pairs.skip(1)).for_each(|range| emit(range, Cut::Extra));
        }
        _ => cut_identifier(run, emit),
    }
}

fn cut_identifier(run: &[char], mut emit: impl FnMut(Range<usize>, Cut)) {
    let (mut start, mut parts) = (0, 0);
    for end in (1..=run.len()).filter(|&at| at == run.len() || starts_word(run, at)) {
        emit(start..end, Cut::Word);
        (start, parts) = (end, parts + 1);
    }
    if parts == 2 {
        emit(0..run.len(), Cut::Extra);
    }
}

/// Whether a word starts here: at `Order` in `getOrder` and `HTTPOrder`, but not inside `URLs`.
fn starts_word(run: &[char], at: usize) -> bool {
    let upper = |at: usize| run.get(at).is_some_and(|c| c.is_uppercase());
    let lower = |at: usize| run.get(at).is_some_and(|c| c.is_lowercase());
    let plural = run.get(at + 1) == Some(&'s') && !lower(at + 2);
    upper(at) && (lower(at - 1) || (lower(at + 1) && !plural))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> String {
        let mut pieces = Vec::new();
        split(text, |piece, _| pieces.push(piece.to_owned()));
        pieces.join(" ")
    }

    #[test]
    fn identifiers_fall_into_words() {
        assert_eq!(pieces("listHTTPServerURLs"), "list http server urls");
        assert_eq!(pieces("/v2/order_items/{sku-code}"), "v 2 order items sku code");
        assert_eq!(pieces("GitHub"), "git hub github");
    }

    #[test]
    fn spellings_of_one_word_agree() {
        assert_eq!(pieces("Ｃａｆé Cafe\u{301}"), "cafe cafe");
        assert_eq!(pieces("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"), pieces("한글"));
    }

    #[test]
    fn scripts_without_word_breaks_give_fragments() {
        assert_eq!(pieces("查订单"), "查 订 单 查订 订单");
        assert_eq!(pieces("SKU재고를"), "sku 재고 고를");
    }
}
