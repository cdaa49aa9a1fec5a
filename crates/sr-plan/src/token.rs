//! Cuts a request into words and the values among them.

use sr_search::language::{Role, Term, Word};

use crate::lists::is_listed;
use crate::words::words;

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」')];
const STOPS: [char; 6] = ['.', '?', '!', '。', '？', '！'];
const PAUSES: [char; 5] = [',', ';', '，', '；', '、'];

/// A word or a value.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    /// As it was written, without quotes and punctuation.
    pub(crate) text: String,
    pub(crate) shape: Shape,
    /// None for what is only a value.
    pub(crate) words: Vec<Word>,
    /// Whether a punctuation mark or a conjunction comes before it.
    pub(crate) after_break: bool,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Shape {
    Word,
    /// Capitalised inside a sentence: `New York`.
    Name,
    Number,
    /// With digits or marks that words lack: `ABC-123`, `ada@example.org`.
    Code,
    Quoted,
    /// The value of `name=value`, with that name.
    Assigned(String),
}

impl Token {
    fn new(text: &str, shape: Shape, after_break: bool) -> Self {
        let is_opaque = matches!(shape, Shape::Quoted | Shape::Assigned(_))
            || (shape == Shape::Code && text.contains(['/', '@']) && !text.starts_with('/'));
        let words = if is_opaque { Vec::new() } else { words(text) };
        Self { text: text.to_owned(), shape, words, after_break }
    }

    pub(crate) fn is_value(&self) -> bool {
        self.shape != Shape::Word
    }

    /// Whether it is a word of the list called `list`, as it is spelt.
    pub(crate) fn is(&self, list: &str) -> bool {
        !self.words.is_empty() && is_listed(list, &self.text.to_lowercase().replace('’', "'"))
    }

    /// Whether it denies something, or makes it depend on something.
    pub(crate) fn is_caveat(&self) -> bool {
        let is_wide_caveat =
            |c: char| is_wide(c) && is_listed("caveat", c.encode_utf8(&mut [0; 4]));
        self.is("caveat")
            || (self.shape == Shape::Word && self.text.replace('’', "'").ends_with("n't"))
            || (self.shape == Shape::Word && self.text.chars().any(is_wide_caveat))
    }

    pub(crate) fn is_grammar(&self) -> bool {
        !self.is_value() && self.words.iter().all(|word| word.role == Role::Stop)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = Term> {
        self.words.iter().map(|word| word.term)
    }

    /// The terms that say what the request is about.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = Term> {
        self.words.iter().filter(|word| word.role.is_subject()).map(|word| word.term)
    }

    /// As a reader would write it.
    pub(crate) fn written(&self) -> String {
        match &self.shape {
            Shape::Quoted => format!("\"{}\"", self.text),
            Shape::Assigned(name) => format!("{name}={}", self.text),
            _ => self.text.clone(),
        }
    }
}

pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), text.trim_start());
    let (mut after_break, mut opens_sentence) = (false, true);
    while !rest.is_empty() {
        let (text, shape, after) = next_piece(rest, opens_sentence);
        let gap_end = after.find(|c: char| !is_gap(c)).unwrap_or(after.len());
        let (gap, after) = after.split_at(gap_end);
        let token = Token::new(text, shape, after_break);
        let is_conjunction = token.is("conjunction");
        match tokens.last_mut() {
            Some(last) if continues_name(last, &token) => {
                last.text = format!("{} {text}", last.text);
                last.words.extend(token.words);
            }
            _ if is_conjunction || (text.is_empty() && token.shape == Shape::Word) => {}
            _ => tokens.push(token),
        }
        opens_sentence = gap.contains(STOPS) || gap.contains('\n');
        after_break = is_conjunction || opens_sentence || gap.contains(PAUSES);
        rest = after;
    }
    tokens
}

/// The text and shape of the piece that `rest` starts with, and what follows. It always advances.
fn next_piece(rest: &str, opens_sentence: bool) -> (&str, Shape, &str) {
    if let Some((inside, after)) = quoted(rest) {
        return (inside, Shape::Quoted, after);
    }
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-.[]".contains(c));
    if let Some((name, value)) = rest.split_once('=').filter(|(n, _)| !n.is_empty() && is_name(n)) {
        let (value, after) = quoted(value).unwrap_or_else(|| bare(value, |_| false));
        return (value, Shape::Assigned(name.to_owned()), after);
    }
    let starts_wide = rest.starts_with(is_wide);
    let (piece, after) = bare(rest, |c| is_wide(c) != starts_wide || c == '「');
    if piece.is_empty() {
        return ("", Shape::Word, rest.split_at(rest.ceil_char_boundary(1)).1);
    }
    let piece = piece.trim_start_matches(['(', '#']);
    let piece = piece.strip_suffix("'s").or_else(|| piece.strip_suffix("’s")).unwrap_or(piece);
    (piece, shape_of(piece, opens_sentence), after)
}

/// A quotation's text and what follows it. An apostrophe inside a word closes nothing.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (inside, close) =
        QUOTES.iter().find_map(|(open, close)| Some((text.strip_prefix(*open)?, *close)))?;
    inside.match_indices(close).find_map(|(at, mark)| {
        let (quotation, after) = (inside.get(..at)?, inside.get(at + mark.len()..)?);
        (!after.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some((quotation, after))
    })
}

/// The text up to a space or to where `ends` says, without closing punctuation, and what follows.
fn bare(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    let is_end = |c: char| c.is_whitespace() || (!c.is_ascii() && is_gap(c)) || ends(c);
    let piece = text.split(is_end).next().unwrap_or_default();
    text.split_at(piece.trim_end_matches(is_gap).len())
}

fn shape_of(piece: &str, opens_sentence: bool) -> Shape {
    let is_number = |text: &str| text.bytes().all(|b| b.is_ascii_digit() || b == b'.');
    let has_digit = piece.contains(|c: char| c.is_ascii_digit());
    let mut letters = piece.chars();
    let is_capitalised = letters.next().is_some_and(char::is_uppercase)
        && letters.next().is_some_and(char::is_alphabetic);
    if has_digit && is_number(piece.strip_prefix('-').unwrap_or(piece)) {
        Shape::Number
    } else if has_digit || piece.contains(['/', '@', '.']) {
        Shape::Code
    } else if is_capitalised && !opens_sentence {
        Shape::Name
    } else {
        Shape::Word
    }
}

fn continues_name(last: &Token, next: &Token) -> bool {
    let is_title = |t: &Token| t.shape == Shape::Name && t.text.ends_with(char::is_lowercase);
    is_title(last) && is_title(next) && !next.after_break
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || STOPS.contains(&c) || PAUSES.contains(&c) || matches!(c, ':' | ')')
}

/// Korean, Chinese and Japanese put no space between a value and the words around it.
fn is_wide(c: char) -> bool {
    c >= '\u{2e80}'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<String> {
        tokens(text).iter().filter(|token| token.is_value()).map(Token::written).collect()
    }

    #[test]
    fn values_keep_their_spelling() {
        let text = "Tell Ada's desk in New York: order #7, 'it's late, and wet' (sku=A-1.5).";
        assert_eq!(values(text), ["Ada", "New York", "7", "\"it's late, and wet\"", "sku=A-1.5"]);
        assert_eq!(values("查询订单7的状态，재고 20개"), ["7", "20"]);
    }

    #[test]
    fn any_text_is_read_to_its_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<_> = "aB7 '\"“」「=.,:)#/。한\n".chars().collect();
        for _ in 0..2000 {
            let text: String = (0..12).filter_map(|_| random.choice(&alphabet)).collect();
            assert!(tokens(&text).len() <= 12, "{text}");
        }
    }
}
