//! Words as the index stores them.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Arc, LazyLock},
};

use rust_stemmers::{Algorithm, Stemmer};

use super::{
    Action, lists,
    split::{Cut, split},
};

/// Reads text into words, and stems each spelling once.
#[derive(Default)]
pub struct Vocabulary {
    seen: HashMap<Box<str>, Word>,
    labels: HashMap<Box<str>, Arc<[Word]>>,
}

impl Vocabulary {
    /// Every word of `text`, in order.
    pub fn words(&mut self, text: &str) -> Vec<Word> {
        let mut words = Vec::new();
        split(text, |piece, cut| {
            let mut word = self.word(piece);
            match (cut, word.role) {
                (Cut::Extra, Role::Topic | Role::Vague | Role::Stop) => word.role = Role::Extra,
                (Cut::Fragment, Role::Topic) => word.role = Role::Fragment,
                _ => {}
            }
            words.push(word);
        });
        words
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
        let term = lists::term_of(piece);
        let word = Word { term, role: lists::role(piece, term) };
        self.seen.insert(piece.into(), word);
        word
    }
}

/// One word of a text.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub term: Term,
    pub role: Role,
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

    /// The term of this one directly followed by `next`.
    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self(self.0.rotate_left(23).wrapping_add(next.0))
    }

    fn hashed(value: impl Hash) -> Self {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(KEY.hash_one(value))
    }
}
