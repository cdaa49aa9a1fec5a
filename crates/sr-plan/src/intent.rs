//! Whether a clause asks or commands.

use sr_search::language::{Action, Role, Term};

use crate::token::Token;

/// What a clause wants done, by its opening words.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Intent {
    /// It opens with a question word, or a verb such as `list`.
    Question,
    /// It opens with a verb that writes, or with one of unknown meaning: `close the issue`.
    Command(Term, Option<Action>),
    /// It has no verb that can be told: `status of order 7`, `refund charge ch_1`.
    Unstated(Option<Term>),
}

impl Intent {
    pub(crate) fn of(tokens: &[Token]) -> Self {
        let is_filler = |token: &&Token| token.is_grammar() && !token.is("question");
        let mut rest = tokens.iter().skip_while(is_filler);
        let (Some(first), next) = (rest.next(), rest.next()) else { return Self::Unstated(None) };
        let opens_question = |token: &Token| token.is("question") || token.is("auxiliary");
        if first.is("question") || tokens.first().is_some_and(opens_question) {
            return Self::Question;
        }
        // Korean and Japanese put the verb last.
        let stretch = tokens.chunk_by(|_, next| !next.after_break).next().unwrap_or_default();
        let wide = stretch.iter().rev().filter(|token| !token.text.is_ascii());
        let mut verbs = first.words.iter().take(1).chain(wide.flat_map(|token| &token.words));
        let verb = verbs.find_map(|word| match word.role {
            Role::Verb(action) => Some((word.term, action)),
            _ => None,
        });
        let is_plural = |token: &Token| !token.is_grammar() && is_plural(&token.text);
        let is_object = |token: &Token| !token.is_grammar() && !is_plural(token);
        match (verb, first.subjects().next()) {
            (Some((_, Action::Read)), _) => Self::Question,
            // `open orders`, `new issues` and `deleted files` name things.
            (Some((_, Action::Create)), _) if next.is_some_and(is_plural) => Self::Unstated(None),
            (Some(_), _) if is_inflected(&first.text) => Self::Unstated(None),
            (Some((verb, action)), _) => Self::Command(verb, Some(action)),
            (None, Some(verb)) if next.is_some_and(|next| next.is("article")) => {
                Self::Command(verb, None)
            }
            (None, Some(verb)) if first.is("command") && next.is_some_and(is_object) => {
                Self::Command(verb, None)
            }
            (None, opening) => Self::Unstated(opening.filter(|_| !is_inflected(&first.text))),
        }
    }

    pub(crate) fn is_stated(self) -> bool {
        !matches!(self, Self::Unstated(_))
    }

    pub(crate) fn is_write(self) -> bool {
        matches!(self, Self::Command(..))
    }

    /// The verb of a command, or what may be one.
    pub(crate) fn verb(self) -> Option<Term> {
        match self {
            Self::Question => None,
            Self::Command(verb, _) => Some(verb),
            Self::Unstated(opening) => opening,
        }
    }
}

pub(crate) fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending))
}

/// A command has the bare form of its verb.
fn is_inflected(word: &str) -> bool {
    is_plural(word) || word.ends_with("ed") || (word.len() > 5 && word.ends_with("ing"))
}
