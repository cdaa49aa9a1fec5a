//! Validates JSON text against JSON Schema 2020-12 while it reads it, and builds no tree.
//!
//! [`Engine::read`] checks syntax and schema in one pass and gives a [`JsonText`], from which
//! members are removed or selected by copying slices. The pass can tell that two arrays or objects
//! differ, but not that they are equal: `const`, `enum` and `uniqueItems` leave that to boon.
//!
//! Values are never coerced, no keyword is dropped silently, and no schema or value can overflow
//! the stack or cost exponential time. This crate knows no endpoints and does no I/O.
//!
//! ```
//! use serde_json::json;
//! use sr_model::Definitions;
//! use sr_validate::{Deadline, Engine, Options, Piece, Shape, ValidationSettings};
//!
//! let engine = Engine::new(&Definitions::default(), ValidationSettings::default());
//! let schema = Piece::new(String::new(), &json!({"items": {"required": ["id"]}}).into());
//! let deadline = Deadline::default();
//! let mut text = r#"[{"id": 1, "name": "a"}, {"name": "b"}]"#.to_owned();
//!
//! let (parsed, report) = engine.read(&schema, &mut text, &Options::new(&deadline))?;
//! assert_eq!(report?.violations[0].to_string(), "`[1].id` is missing (required)");
//!
//! let mut shape = Shape::default();
//! shape.member("name", &["name"]).keep_whole();
//! assert_eq!(parsed.text.select(&shape, &deadline)?.as_str(), r#"[{"name":"a"},{"name":"b"}]"#);
//! # Ok::<(), sr_model::Error>(())
//! ```

mod deadline;
mod engine;
mod json;
mod run;
mod schema;
mod settings;
mod violation;

pub use deadline::Deadline;
pub use engine::{Engine, Options};
pub use json::{Editor, JsonPart, JsonText, Parsed, Shape, Visit};
pub use schema::keyword::{applies_in_place, is_well_formed};
pub use schema::{Piece, number::compare as compare_numbers, within};
pub use settings::ValidationSettings;
pub use violation::{Report, Token, Violation, summarize};

/// Runs `work`, which recurses up to 128 levels deep, on a stack that is large enough.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const NEEDED: usize = if cfg!(debug_assertions) { 768 << 10 } else { 192 << 10 };
    stacker::maybe_grow(NEEDED, NEEDED * 4, work)
}
