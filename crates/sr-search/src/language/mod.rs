//! What search knows about words: where they start and end, their stems, and their roles.
//!
//! It is public so that `sr-plan` reads a request as search does. It may change in any release.

mod action;
mod clauses;
mod contract;
mod lists;
mod split;
mod vocabulary;

pub use action::Action;
pub(crate) use clauses::{clauses, named_values};
pub(crate) use contract::full_names;
pub use contract::{choices, headline, label, literal_path, path_segments};
pub use lists::WordLists;
pub use split::{spelled_out, spellings};
pub(crate) use vocabulary::Mark;
pub use vocabulary::{Role, Term, Vocabulary, Word};
