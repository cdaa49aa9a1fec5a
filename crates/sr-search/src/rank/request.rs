//! A query's text, taken apart.

use std::ops::Range;

use sr_model::text::shorten;

use super::{
    abbreviations,
    alternatives::Alternatives,
    part::{Part, Token},
};
use crate::{
    index::Scope,
    language::{Role, Term, Vocabulary, Word, clauses, named_values, spellings},
};

const MAX_CHARS: usize = 2000;
/// A request with more words tells a story, whose grammar says little about an endpoint.
const MOST_TERSE_WORDS: usize = 14;
/// A source's name that more endpoints of other sources have is taken as an ordinary word.
const MOST_OTHER_USES: usize = 2;

/// A request, whole and in clauses.
pub(crate) struct Request {
    pub(crate) whole: Part,
    /// Empty unless there are several.
    pub(crate) clauses: Vec<Part>,
    /// The terms of what looks like a value to pass, more than a word to match.
    pub(crate) values: Vec<Term>,
    /// Whether it has a number or a code, such as `PROJ-7`.
    pub(crate) has_identifier: bool,
    /// Whether it is short enough for its grammar and for loosely related words to count.
    pub(crate) is_terse: bool,
    /// The ids of each source that it names.
    pub(crate) sources: Vec<Range<usize>>,
    /// Matches only if the whole text is an endpoint's name.
    pub(crate) verbatim: Term,
    alternatives: Alternatives,
}

impl Request {
    pub(crate) fn new(text: &str, scope: &Scope<'_>) -> Self {
        let text = shorten(text.trim(), MAX_CHARS);
        let vocabulary = &mut Vocabulary::new(scope.words);
        let clauses = Some(clauses(&text, vocabulary)).filter(|clauses| clauses.len() > 1);
        let values = named_values(&text)
            .filter(|word| !is_identifier(word) && !abbreviations::is_capitals(word));
        let values =
            values.flat_map(|value| vocabulary.keywords(value)).map(|word| word.term).collect();
        let (names, sources): (Vec<_>, Vec<_>) =
            named_sources(&tokens(&text, vocabulary), scope).into_iter().unzip();
        let names = names.concat();
        let expansions = abbreviations::find(&text, scope, &sources);

        let is_terse = text.split_whitespace().count() <= MOST_TERSE_WORDS;
        let mut alternatives = Alternatives::default();
        let mut part = |text: String| {
            let (aside, own): (Vec<_>, Vec<_>) = tokens(&text, vocabulary)
                .into_iter()
                .partition(|token| names.contains(&token.word.term));
            let aside = source_words(&aside, &own, scope);
            let own = abbreviations::expand(own, &expansions, scope);
            let mut part = Part::new(text, own.clone(), &aside, scope.words);
            alternatives.add(&part, &own, is_terse, scope);
            // "my" alone does not make "my receipt" a request for the caller's profile.
            let mut nouns = part.words.iter().filter(|word| word.role.is_subject());
            if !nouns.any(|it| scope.knows(it.term) || !alternatives.of(it.term).is_empty()) {
                part.words.retain(|word| word.term != Term::caller());
            }
            part
        };
        Self {
            whole: part(text.to_string()),
            clauses: clauses.into_iter().flatten().map(part).collect(),
            values,
            has_identifier: text
                .split_whitespace()
                .any(|word| is_identifier(word) || is_number(word)),
            is_terse,
            sources,
            verbatim: Term::verbatim(&text),
            alternatives,
        }
    }

    /// The terms that may stand for one of the request's, each with its worth from 0 to 1.
    pub(crate) fn alternatives(&self, term: Term) -> impl Iterator<Item = (Term, f32)> {
        self.alternatives.of(term).iter().copied()
    }

    /// Lets `meanings` stand for a word of the request, in each part that has it.
    pub(crate) fn translate(&mut self, spelling: &str, meanings: Vec<(Term, f32)>) {
        let word = Word::made_up(Term::verbatim(spelling), Role::Topic);
        for part in [&mut self.whole].into_iter().chain(&mut self.clauses) {
            if spellings(&part.text).iter().any(|own| own == spelling) {
                part.words.push(word);
            }
        }
        self.alternatives.set(word.term, meanings);
    }

    /// The whole, then each clause.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        [&self.whole].into_iter().chain(&self.clauses)
    }
}

/// The words of `text`. An identifier is a value, so its pieces are no words.
fn tokens(text: &str, vocabulary: &mut Vocabulary) -> Vec<Token> {
    let mut tokens = Vec::new();
    let is_all = !text.contains(char::is_whitespace);
    for piece in text.split_whitespace() {
        let is_address = piece
            .split_once('@')
            .is_some_and(|(name, host)| !name.is_empty() && host.contains('.'));
        let piece = match piece {
            _ if is_all => piece,
            _ if is_address => "email",
            _ if piece.contains("://") => "url",
            _ if is_identifier(piece) => "the",
            _ => piece,
        };
        vocabulary.read(piece, |spelling, word| {
            tokens.push(Token { spelling: spelling.to_owned(), word })
        });
    }
    tokens
}

/// Whether a piece of text names one thing: `#general`, `@ada`, `PROJ-123`, `cus_9f3a`.
fn is_identifier(piece: &str) -> bool {
    let has_digits = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_code = piece.split_once(['-', '_']).is_some_and(|(_, rest)| has_digits(rest));
    piece.is_ascii()
        && !piece.contains('/')
        && (is_code || (piece.starts_with(['#', '@']) && piece.len() > 1))
}

/// Whether a piece of text is a whole number, perhaps with the punctuation of its sentence.
fn is_number(piece: &str) -> bool {
    piece.trim_matches(['?', '!', '.', ',', ';', ':', '(', ')', '"', '\'']).parse::<u64>().is_ok()
}

/// The words and the ids of each visible source whose whole name is among `tokens`.
fn named_sources(tokens: &[Token], scope: &Scope<'_>) -> Vec<(Vec<Term>, Range<usize>)> {
    let said: Vec<_> =
        tokens.iter().filter(|it| it.word.role != Role::Stop).map(|it| it.word.term).collect();
    let is_named = |(name, ids): &&(Vec<Term>, Range<usize>)| {
        let is_its_own = |term: &Term| {
            scope.named_by(*term).filter(|id| !ids.contains(id)).nth(MOST_OTHER_USES).is_none()
        };
        !name.is_empty()
            && said.windows(name.len()).any(|words| words == name)
            && name.iter().any(is_its_own)
            && scope.count(ids.clone()) > 0
    };
    scope.tools().iter().filter(is_named).cloned().collect()
}

/// What is left of a source's name as words to match: a source `orders` may well have `/orders`.
fn source_words(names: &[Token], others: &[Token], scope: &Scope<'_>) -> Vec<Word> {
    let is_the_subject = !others.iter().any(|token| token.word.role.is_subject());
    let mut words: Vec<_> = names.iter().map(|token| token.word).collect();
    if !is_the_subject {
        words.retain(|word| scope.named_by(word.term).next().is_some());
        words.iter_mut().for_each(|word| word.role = Role::Vague);
    }
    words
}
