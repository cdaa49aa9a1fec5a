//! Words as the index stores them.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Arc, LazyLock},
};

use rust_stemmers::{Algorithm, Stemmer};

use super::{
    Action, WordLists,
    split::{Cut, split},
};

/// Reads text into words, and stems each spelling once.
#[derive(Default)]
pub struct Vocabulary {
    lists: WordLists,
    seen: HashMap<Box<str>, Word>,
    labels: HashMap<Box<str>, Arc<[Word]>>,
}

impl Vocabulary {
    pub(crate) fn new(lists: &WordLists) -> Self {
        Self { lists: lists.clone(), seen: HashMap::new(), labels: HashMap::new() }
    }

    /// Every word of `text`, in order.
    pub fn words(&mut self, text: &str) -> Vec<Word> {
        let mut words = Vec::new();
        self.read(text, |_, word| words.push(word));
        words
    }

    /// Calls `emit` with every word of `text` and its spelling in lower case.
    pub(crate) fn read(&mut self, text: &str, mut emit: impl FnMut(&str, Word)) {
        split(text, |piece, cut| {
            let mut word = self.word(piece);
            match (cut, word.role) {
                (Cut::Extra, Role::Topic | Role::Vague | Role::Stop) => word.role = Role::Extra,
                (Cut::Fragment, Role::Topic) => word.role = Role::Fragment,
                _ => {}
            }
            emit(piece, word);
        });
    }

    /// The words of `text` that say something.
    pub(crate) fn keywords(&mut self, text: &str) -> Vec<Word> {
        let mut words = self.words(text);
        words.retain(|word| word.role != Role::Stop);
        words
    }

    /// The [`Self::keywords`] of a short text that is likely to come again.
    pub(crate) fn recurring(&mut self, label: &str) -> Arc<[Word]> {
        if let Some(words) = self.labels.get(label) {
            return Arc::clone(words);
        }
        let words = Arc::from(self.keywords(label));
        self.labels.insert(label.into(), Arc::clone(&words));
        words
    }

    fn word(&mut self, piece: &str) -> Word {
        if let Some(word) = self.seen.get(piece) {
            return *word;
        }
        let word = self.lists.word(piece);
        self.seen.insert(piece.into(), word);
        word
    }
}

/// One word of a text.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub term: Term,
    pub role: Role,
    /// Its first letter, or zero if that is not in ASCII.
    pub(crate) initial: u8,
    marks: u16,
}

/// What a word's spelling shows. But for `Plural`, each is the word list of the same name.
#[derive(Clone, Copy)]
pub(crate) enum Mark {
    Plural,
    Stop,
    Determiner,
    Question,
    Auxiliary,
    Preposition,
    Particle,
    Command,
    Searching,
    Speaker,
    Caller,
    Current,
    Marginal,
}

impl Mark {
    pub(super) fn bit(self) -> u16 {
        1 << self as u16
    }
}

impl Word {
    pub(super) fn new(spelling: &str, term: Term, marks: u16) -> Self {
        let rest = spelling.strip_suffix('s').filter(|rest| rest.len() > 1);
        let is_plural = rest.is_some_and(|rest| !rest.ends_with(['s', 'u', 'i']));
        let marks = marks | if is_plural { Mark::Plural.bit() } else { 0 };
        let initial = spelling.bytes().next().filter(u8::is_ascii).unwrap_or(0);
        Self { term, role: Role::Topic, initial, marks }
    }

    /// A word that no text spells.
    pub(crate) fn made_up(term: Term, role: Role) -> Self {
        Self { term, role, initial: 0, marks: 0 }
    }

    /// The same form of another word.
    pub(crate) fn with_term(self, term: Term) -> Self {
        Self { term, ..self }
    }

    pub(crate) fn is(&self, mark: Mark) -> bool {
        self.marks & mark.bit() != 0
    }
}

/// What a word contributes to a sentence.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Role {
    /// It says what the text is about.
    Topic,
    /// A part of such a word, in a script without word breaks.
    Fragment,
    /// Another cut of a word that is already counted.
    Extra,
    /// It says what to do.
    Verb(Action),
    /// It turns up in requests about anything: `information`, `help`.
    Vague,
    Number,
    /// Grammar: `the`, `of`.
    Stop,
}

impl Role {
    /// Whether the word helps to say what a text is about.
    pub fn is_subject(self) -> bool {
        matches!(self, Self::Topic | Self::Fragment)
    }
}

/// The hash of a stem. Its key is random, so that no document can choose colliding words.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Term(u64);

impl Term {
    /// The term of one lower-case word.
    pub(super) fn stem(word: &str) -> Self {
        let algorithm = match word.chars().next() {
            Some('а'..='я') => Algorithm::Russian,
            _ => Algorithm::English,
        };
        Self::hashed(Stemmer::create(algorithm).stem(word))
    }

    /// The term of a whole name, which only that very name matches.
    pub(crate) fn verbatim(name: &str) -> Self {
        Self::hashed(("verbatim", name.to_lowercase()))
    }

    /// What "my" has in common with an endpoint about whoever calls it.
    pub(crate) fn caller() -> Self {
        Self(0)
    }

    /// The term of this one directly followed by `next`.
    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self(self.0.rotate_left(23).wrapping_add(next.0))
    }

    fn hashed(value: impl Hash) -> Self {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(KEY.hash_one(value))
    }
}
