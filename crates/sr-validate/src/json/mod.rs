//! JSON as text: reading it, and copying parts of it. Nothing here knows a schema.

mod edit;
pub(crate) mod reader;
mod select;
pub(crate) mod string;
pub(crate) mod text;
mod tidy;

pub(crate) use self::tidy::Layout;
pub use self::{
    edit::{Editor, Visit},
    select::Shape,
    text::{JsonPart, JsonText},
    tidy::Parsed,
};
