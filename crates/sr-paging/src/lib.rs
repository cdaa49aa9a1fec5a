//! Finds out what follows a reply, and joins pages.
//!
//! This crate promises that the arguments of a next page hold no pin and nothing hidden, that a
//! next URL only ever yields arguments, and that a result is called complete only with a reason to
//! believe it. It does no I/O.

mod envelope;
mod join;
mod link;
mod names;
mod options;
mod pager;
mod position;
mod scheme;
mod sequel;
mod slot;

pub use options::{Declared, PagingOptions};
pub use pager::Pager;
pub use scheme::Scheme;

type Arguments = serde_json::Map<String, serde_json::Value>;
