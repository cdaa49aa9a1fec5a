//! Pages that hide text or exhaust a parser, models that invent, and approvals that fall short.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers")]

mod approval;
mod drafts;
mod pages;
#[path = "../support/mod.rs"]
mod support;
