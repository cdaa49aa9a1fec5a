//! The grammar of one stretch of a request: what it asks to be done, and to what.

use crate::{
    WordLists,
    index::{distinct, phrases},
    language::{Action, Mark, Role, Term, Word},
};

/// How many words may stand between a verb and its particle: "log the user out".
const MOST_WORDS_TO_PARTICLE: usize = 4;

/// A stretch of a request that is scored by itself.
pub(crate) struct Part {
    pub(crate) text: String,
    pub(crate) words: Vec<Word>,
    pub(crate) phrases: Vec<Term>,
    pub(crate) intent: Intent,
    pub(crate) verb: Option<Word>,
    /// What the verb acts on: `label` in "add the bug label to an issue".
    pub(crate) object: Option<Word>,
    /// The nouns behind prepositions: `issue` there.
    pub(crate) places: Vec<Word>,
    /// Whether the object is one that exists already: "the repo", "order 5".
    pub(crate) is_definite: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Intent {
    Do(Action),
    /// A verb that asks for a change of no known kind: "close the issue".
    Command,
    Unstated,
}

impl Intent {
    pub(crate) fn is_change(self) -> bool {
        !matches!(self, Self::Do(Action::Read) | Self::Unstated)
    }
}

/// A word with its spelling in lower case. One that stands for an abbreviation has no spelling.
#[derive(Clone)]
pub(crate) struct Token {
    pub(crate) spelling: String,
    pub(crate) word: Word,
}

impl Part {
    /// Reads `tokens`. The words that stand `aside` take no part in the grammar.
    pub(crate) fn new(
        text: String,
        mut tokens: Vec<Token>,
        aside: &[Word],
        lists: &WordLists,
    ) -> Self {
        join_particle(&mut tokens, lists);
        let mut words: Vec<_> = tokens.iter().map(|token| token.word).collect();
        find_nouns(&mut words);
        let (place, intent) = intent(&words);
        if let Some(verb) =
            place.and_then(|place| words.get_mut(place)).filter(|it| it.role == Role::Stop)
        {
            verb.role = Role::Topic;
        }
        let verb = place.and_then(|place| words.get(place)).copied();

        let after_verb = words.iter().skip(place.map_or(0, |place| place + 1));
        let after_verb: Vec<_> =
            after_verb.filter(|word| word.role != Role::Extra).copied().collect();
        let mut stretches = after_verb.split(|word| word.is(Mark::Preposition));
        let first = stretches.next().unwrap_or_default();
        let mut places: Vec<_> = stretches.filter_map(head).collect();
        let mut object = head(first);
        if first.is_empty() && intent == Intent::Do(Action::Read) && !places.is_empty() {
            // "search for issues"
            object = Some(places.remove(0));
        }
        // English's indefinite determiners all start with an `a`.
        let is_definite =
            first.first().is_some_and(|it| it.is(Mark::Determiner) && it.initial != b'a')
                || first.get(1).is_some_and(|it| it.role == Role::Number);
        let (phrases, is_mine) = (phrases([&words]), speaks_of_self(&words));
        if is_mine || words.iter().any(|word| word.role != Role::Stop) {
            words.retain(|word| {
                word.role != Role::Stop || (!is_mine && lists.has_alternatives(word.term))
            });
        }
        if is_mine && !words.iter().any(|word| word.role.is_subject()) {
            // "who am I"
            object = Some(lists.word("user"));
            words.extend(object);
        }
        words.extend(is_mine.then(|| Word::made_up(Term::caller(), Role::Vague)));
        words.extend(aside);
        Self { text, words: distinct(words), phrases, intent, verb, object, places, is_definite }
    }
}

/// The last word of the first run of nouns.
fn head(words: &[Word]) -> Option<Word> {
    words.split(|word| !word.role.is_subject()).find_map(<[_]>::last).copied()
}

/// Whether a request is about whoever makes it, which "I want …" and "show me …" are not.
fn speaks_of_self(words: &[Word]) -> bool {
    let is_possessive = |word: &Word| word.is(Mark::Speaker) && word.is(Mark::Determiner);
    let is_addressed = |word: &Word| matches!(word.role, Role::Verb(_) | Role::Vague);
    let is_self = |(before, word): (&Word, &Word)| {
        let is_object = word.is(Mark::Caller) && !is_addressed(before);
        word.is(Mark::Speaker) && (before.is(Mark::Auxiliary) || is_object)
    };
    words.iter().any(is_possessive) || words.iter().zip(words.iter().skip(1)).any(is_self)
}

/// Makes one word of an opening verb and its particle, if the lists know them together.
fn join_particle(tokens: &mut Vec<Token>, lists: &WordLists) {
    let Some(place) = tokens.iter().position(|token| token.word.role != Role::Stop) else { return };
    let Some((verb, rest)) = tokens.split_at_mut(place).1.split_first_mut() else { return };
    let near = rest.iter().take(MOST_WORDS_TO_PARTICLE).enumerate();
    let joined =
        near.filter(|(_, token)| token.word.is(Mark::Particle)).find_map(|(at, particle)| {
            let spelling = format!("{}{}", verb.spelling, particle.spelling);
            let word = lists.word(&spelling);
            let is_listed = word.role != Role::Topic
                || word.is(Mark::Command)
                || lists.has_alternatives(word.term);
            is_listed.then_some((at, Token { spelling, word }))
        });
    if let Some((at, token)) = joined {
        *verb = token;
        tokens.remove(place + 1 + at);
    }
}

/// Takes the role of a verb from words that stand as nouns: "the logs", "list open issues".
fn find_nouns(words: &mut [Word]) {
    let mut in_noun_phrase = false;
    for word in words.iter_mut().filter(|word| word.initial != 0 && word.role != Role::Extra) {
        if matches!(word.role, Role::Verb(_)) && (in_noun_phrase || word.is(Mark::Plural)) {
            word.role = Role::Topic;
        }
        in_noun_phrase =
            word.is(Mark::Determiner) || matches!(word.role, Role::Topic | Role::Verb(_));
    }
}

/// What the first verb or question word asks for, and the place of that verb.
fn intent(words: &[Word]) -> (Option<usize>, Intent) {
    let mut is_opening = true;
    for (place, word) in words.iter().enumerate() {
        let next = words.iter().skip(place + 1).find(|next| next.role != Role::Extra);
        let takes_object = place == 0 && next.is_some_and(|next| next.is(Mark::Determiner));
        if (is_opening && word.is(Mark::Command) && (word.role != Role::Stop || takes_object))
            || (takes_object && word.role == Role::Topic)
        {
            return (Some(place), Intent::Command);
        } else if let Role::Verb(action) = word.role {
            return (Some(place), Intent::Do(action));
        } else if word.is(Mark::Question) || (place == 0 && word.is(Mark::Auxiliary)) {
            return (None, Intent::Do(Action::Read));
        }
        is_opening &= !word.role.is_subject() && !word.is(Mark::Determiner);
    }
    (None, Intent::Unstated)
}
