//! Finds quotations in a page.

use crate::page::one_line;
use crate::{Page, Reason};

/// A whole page would mention everything.
const MAX_QUOTE_CHARS: usize = 500;
/// How many places of one quotation are tried.
const MAX_PLACES: usize = 100;
/// How far a quotation is widened to finish a word, since some scripts have no spaces.
const MAX_WORD_CHARS: usize = 200;

/// A page's text, in the form in which quotations are compared.
pub(super) struct Evidence(String);

impl Evidence {
    pub(super) fn new(page: &Page) -> Self {
        Self(fold(page.text()))
    }

    pub(super) fn whole(&self) -> &str {
        &self.0
    }

    /// Whether `quote` is in the page and `mentions` an item. It must still do so with the words at
    /// its ends made whole, or `id` could be cut from "valid" and `/orders` from `/orders/{id}`.
    pub(super) fn check(&self, quote: &str, mentions: impl Fn(&str) -> bool) -> Result<(), Reason> {
        if quote.chars().nth(MAX_QUOTE_CHARS).is_some() {
            return Err(Reason::LongQuote);
        }
        let quote = fold(quote);
        let mut places = self.0.match_indices(&quote).take(MAX_PLACES).peekable();
        if quote.is_empty() || places.peek().is_none() {
            return Err(Reason::NotQuoted);
        }
        let holds =
            mentions(&quote) && places.any(|(at, _)| mentions(self.widened(at, quote.len())));
        holds.then_some(()).ok_or(Reason::NotMentioned)
    }

    fn widened(&self, start: usize, length: usize) -> &str {
        let (before, rest) = self.0.split_at(start);
        let after = rest.split_at(length).1;
        let range =
            start - word_bytes(before.chars().rev())..start + length + word_bytes(after.chars());
        self.0.get(range).unwrap_or_default()
    }
}

fn word_bytes(chars: impl Iterator<Item = char>) -> usize {
    chars.take(MAX_WORD_CHARS).take_while(|c| *c != ' ').map(char::len_utf8).sum()
}

/// Evens out what changes in honest copying: spacing, typographic marks and Markdown's emphasis.
fn fold(text: &str) -> String {
    let plain = text.chars().filter_map(|c| match c {
        '`' | '*' => None,
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '‐' | '‑' | '–' | '—' => Some('-'),
        other => Some(other),
    });
    one_line(&plain.collect::<String>())
}
