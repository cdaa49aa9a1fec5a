//! What search knows about words: where they start and end, their stems, and their roles.

mod action;
mod clauses;
mod lists;
mod split;
mod vocabulary;

pub(crate) use action::Action;
pub(crate) use clauses::{clauses, named_values};
pub(crate) use lists::{alternatives, is_listed};
pub(crate) use split::{spelled_out, spellings};
pub(crate) use vocabulary::{Role, Term, Vocabulary, Word};
