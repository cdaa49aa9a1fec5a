//! The word lists that ship with the crate.

use std::{collections::HashSet, sync::LazyLock};

use rustc_hash::FxHashMap;

use super::{Action, Role, Term};

/// The term of a lower-case word: its stem's, or that of the usual spelling of the same word.
pub(super) fn term_of(word: &str) -> Term {
    static USUAL: LazyLock<FxHashMap<Term, Term>> = LazyLock::new(|| {
        let groups = lines("same").filter_map(|words| words.trim().split_once(' '));
        let pairs = groups.flat_map(|(usual, rest)| rest.split(' ').map(move |word| (word, usual)));
        pairs.map(|(word, usual)| (Term::stem(word), Term::stem(usual))).collect()
    });
    let term = Term::stem(word);
    USUAL.get(&term).copied().unwrap_or(term)
}

/// The role of a lower-case word whose stem is `term`.
pub(super) fn role(word: &str, term: Term) -> Role {
    // Stop words go by spelling: `us` is one, while `use` is not.
    static STOP: LazyLock<HashSet<&str>> = LazyLock::new(|| listed("stop").collect());
    static BY_STEM: LazyLock<FxHashMap<Term, Role>> = LazyLock::new(|| {
        [
            ("vague", Role::Vague),
            ("read", Role::Verb(Action::Read)),
            ("create", Role::Verb(Action::Create)),
            ("update", Role::Verb(Action::Update)),
            ("delete", Role::Verb(Action::Delete)),
        ]
        .into_iter()
        .flat_map(|(name, role)| listed(name).map(move |word| (term_of(word), role)))
        .collect()
    });
    if STOP.contains(word) {
        Role::Stop
    } else if word.bytes().all(|byte| byte.is_ascii_digit()) {
        Role::Number
    } else {
        BY_STEM.get(&term).copied().unwrap_or(Role::Topic)
    }
}

/// Whether `term` opens a question, which asks for something to be read.
pub(super) fn is_question_word(term: Term) -> bool {
    static WORDS: LazyLock<Vec<Term>> = LazyLock::new(|| listed("question").map(term_of).collect());
    WORDS.contains(&term)
}

/// Whether `term` shows, in second place, that a sentence opens with a verb: `close the issue`.
pub(super) fn is_determiner(term: Term) -> bool {
    static WORDS: LazyLock<Vec<Term>> =
        LazyLock::new(|| listed("determiner").map(term_of).collect());
    WORDS.contains(&term)
}

/// The terms that a contract may use where a request says `term`.
pub fn alternatives(term: Term) -> &'static [Term] {
    static THESAURUS: LazyLock<FxHashMap<Term, Vec<Term>>> = LazyLock::new(|| {
        let mut thesaurus = FxHashMap::<_, Vec<_>>::default();
        for line in include_str!("thesaurus.txt").lines().filter(|line| !line.starts_with('#')) {
            let (said, meant) = line.split_once("->").unwrap_or((line, line));
            let meant: Vec<_> = meant.split_whitespace().map(term_of).collect();
            for term in said.split_whitespace().map(term_of) {
                thesaurus.entry(term).or_default().extend(meant.iter().filter(|m| **m != term));
            }
        }
        thesaurus
    });
    THESAURUS.get(&term).map_or(&[], Vec::as_slice)
}

fn listed(role: &str) -> impl Iterator<Item = &'static str> {
    lines(role).flat_map(str::split_whitespace)
}

fn lines(role: &str) -> impl Iterator<Item = &'static str> {
    include_str!("roles.txt")
        .lines()
        .filter_map(move |line| line.strip_prefix(role)?.strip_prefix(':'))
}
