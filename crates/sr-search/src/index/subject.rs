//! What an endpoint is about, and what it does to that, as far as its path and names tell.

use sr_model::Endpoint;

use super::distinct;
use crate::language::{Action, Mark, Role, Term, Word, path_segments};

const MAX_HEADLINE_WORDS: usize = 12;
/// A description that calls its endpoint deprecated does so in its first words.
const OPENING_WORDS: usize = 3;

pub(crate) struct Subject {
    pub(crate) kind: Option<Kind>,
    /// The nouns of the last segment of its path that has any; without a path, those of its name.
    pub(crate) resource: Box<[Term]>,
    /// The nouns of the segments before that.
    pub(crate) parents: Box<[Term]>,
    /// The nouns that only its own name has.
    pub(crate) name: Box<[Term]>,
    /// The first keywords of its headline.
    pub(crate) headline: Box<[Word]>,
    /// The word that its headline or else its name opens with, unless that is a common verb.
    pub(crate) own_verb: Option<Term>,
    /// A term for each collection that it lies in, outermost first: `/repos`, `/repos/issues`.
    pub(crate) collections: Box<[Term]>,
    /// Whether its path ends in a variable, and so names one record.
    pub(crate) is_record: bool,
    pub(crate) is_about_caller: bool,
    /// The word that sets it apart from everyday use, such as `admin`.
    pub(crate) marginal: Option<Term>,
}

/// A finer [`Action`].
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Kind {
    List,
    Get,
    Create,
    Update,
    Delete,
    /// A write with a verb of its own, such as `reboot`.
    Special,
}

/// The words of an endpoint.
pub(super) struct Wording<'a> {
    /// Of its path, by segment.
    pub(super) segments: &'a [Vec<Word>],
    pub(super) name: &'a [Word],
    pub(super) headline: &'a [Word],
    pub(super) description: &'a [Word],
}

impl Subject {
    /// `user` is the term of that word.
    pub(super) fn new(
        endpoint: &Endpoint,
        action: Option<Action>,
        wording: &Wording<'_>,
        user: Term,
    ) -> Self {
        let Wording { segments, name, headline, description } = *wording;
        let path = segments.iter().map(|words| nouns(words, action));
        let mut path: Vec<_> = path.filter(|words| !words.is_empty()).collect();
        let mut above = Term::verbatim(endpoint.tool().name());
        let collection = |words: &Vec<Word>| {
            above = words.iter().fold(above, |above, word| above.followed_by(word.term));
            above
        };
        let collections = path.iter().map(collection).collect();
        let resource = path.pop().unwrap_or_else(|| nouns(name, action));
        let parents = distinct(path.concat());
        let is_new = |word: &&Word| !resource.iter().chain(&parents).any(|it| it.term == word.term);
        let own = name.iter().filter(|word| word.role.is_subject()).filter(is_new);

        let template = endpoint.http.as_ref().map_or("", |http| &http.path);
        let is_record = path_segments(template).last().is_some_and(|last| last.ends_with('}'));
        let names = || segments.iter().flatten().chain(name);
        let is_list = names().any(|word| word.is(Mark::Searching))
            || names().last().into_iter().chain(resource.last()).any(|it| it.is(Mark::Plural))
            || endpoint.source_name.to_lowercase().contains("list");
        let own_verb = headline.first().or(name.first()).filter(|word| word.role == Role::Topic);
        let kind = action.map(|action| match action {
            Action::Read if is_list && !is_record => Kind::List,
            Action::Read => Kind::Get,
            Action::Delete => Kind::Delete,
            Action::Create | Action::Update if own_verb.is_some() && !is_record => Kind::Special,
            Action::Create => Kind::Create,
            Action::Update => Kind::Update,
        });
        let terms = |words: &[Word]| words.iter().map(|word| word.term).collect();
        let spoken = headline.iter().filter(|word| word.role != Role::Extra);
        let opening = description.iter().take(OPENING_WORDS);
        let mut prominent = segments.iter().flatten().chain(headline).chain(opening);
        Self {
            kind,
            name: own.map(|word| word.term).collect(),
            resource: terms(&resource),
            parents: terms(&parents),
            headline: spoken.take(MAX_HEADLINE_WORDS).copied().collect(),
            own_verb: own_verb.map(|word| word.term),
            collections,
            is_record,
            is_about_caller: is_about_caller(template, wording, user),
            marginal: prominent.find(|word| word.is(Mark::Marginal)).map(|word| word.term),
        }
    }
}

fn nouns(words: &[Word], action: Option<Action>) -> Vec<Word> {
    // In `GET /posts` and `GET /log`, the word is no verb.
    let is_noun = |word: &&Word| match word.role {
        Role::Verb(said) => word.is(Mark::Plural) || Some(said) != action,
        role => role.is_subject() || role == Role::Vague,
    };
    words.iter().filter(is_noun).copied().collect()
}

/// Whether it has `/me`, "the current user", or `/user` with no identifier behind it.
fn is_about_caller(path: &str, wording: &Wording<'_>, user: Term) -> bool {
    let Wording { segments, name, headline, .. } = *wording;
    let has_current_user = |words: &[Word]| {
        let mut pairs = words.iter().zip(words.iter().skip(1));
        pairs.any(|(first, next)| first.is(Mark::Current) && next.term == user)
    };
    let mut path = path_segments(path);
    segments.iter().flatten().chain(name).any(|word| word.is(Mark::Caller))
        || has_current_user(name)
        || has_current_user(headline)
        || (path.next() == Some("user") && path.next().is_none_or(|next| !next.contains('{')))
}
