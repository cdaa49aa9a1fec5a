//! A query's text, taken apart.

use rustc_hash::FxHashMap;
use sr_model::text::shorten;

use crate::index::{distinct, phrases};
use crate::language::{
    Action, Role, Term, Vocabulary, Word, alternatives, clauses, named_values, spellings,
};

const MAX_CHARS: usize = 2000;
/// The worth of a word from the thesaurus, beside the request's own.
const ALTERNATIVE: f32 = 0.65;

/// A request, whole and in clauses.
pub(crate) struct Request {
    pub(crate) whole: Part,
    /// Empty unless there are several.
    pub(crate) clauses: Vec<Part>,
    /// The terms of what looks like a value to pass, more than a word to match.
    pub(crate) values: Vec<Term>,
    /// Matches only if the whole text is an endpoint's name.
    pub(crate) verbatim: Term,
    translations: FxHashMap<Term, Vec<(Term, f32)>>,
}

/// A stretch of a request that is scored by itself.
pub(crate) struct Part {
    pub(crate) text: String,
    pub(crate) words: Vec<Word>,
    pub(crate) phrases: Vec<Term>,
    pub(crate) action: Option<Action>,
    /// It opens with a verb of unknown meaning, which more often writes than reads.
    pub(crate) is_unlisted_command: bool,
}

impl Request {
    pub(crate) fn new(text: &str) -> Self {
        let text = shorten(text.trim(), MAX_CHARS);
        let vocabulary = &mut Vocabulary::default();
        let clauses = Some(clauses(&text, vocabulary)).filter(|clauses| clauses.len() > 1);
        let values = named_values(&text).flat_map(|value| vocabulary.keywords(value));
        Self {
            values: values.map(|word| word.term).collect(),
            clauses: clauses.into_iter().flatten().map(|c| Part::new(c, vocabulary)).collect(),
            verbatim: Term::verbatim(&text),
            translations: FxHashMap::default(),
            whole: Part::new(text.into_owned(), vocabulary),
        }
    }

    /// The terms that may stand for one of the request's, each with its worth from 0 to 1.
    pub(crate) fn alternatives(&self, term: Term) -> impl Iterator<Item = (Term, f32)> {
        let translations = self.translations.get(&term).into_iter().flatten().copied();
        alternatives(term).iter().map(|other| (*other, ALTERNATIVE)).chain(translations)
    }

    /// Lets `meanings` stand for a word of the request, in each part that has it.
    pub(crate) fn translate(&mut self, spelling: &str, meanings: Vec<(Term, f32)>) {
        let word = Word { term: Term::verbatim(spelling), role: Role::Topic };
        for part in [&mut self.whole].into_iter().chain(&mut self.clauses) {
            if spellings(&part.text).iter().any(|own| own == spelling) {
                part.words.push(word);
            }
        }
        self.translations.insert(word.term, meanings);
    }

    /// The whole, then each clause.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        [&self.whole].into_iter().chain(&self.clauses)
    }
}

impl Part {
    fn new(text: String, vocabulary: &mut Vocabulary) -> Self {
        let mut words = vocabulary.words(&text);
        let is_unlisted_command = Action::is_unlisted_command(&words);
        let action = Action::asked_by(&words).filter(|_| !is_unlisted_command);
        if words.iter().any(|word| word.role != Role::Stop) {
            words.retain(|word| word.role != Role::Stop);
        }
        Self {
            text,
            action,
            is_unlisted_command,
            phrases: phrases([&words]),
            words: distinct(words),
        }
    }
}
