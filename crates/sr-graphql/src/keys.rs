//! The names under which a contract keeps what its queries are written from. Locks store them.

/// In an endpoint's `wire`: `query` or `mutation`.
pub(crate) const OPERATION: &str = "operation";
/// In a parameter's `wire`: how a saved operation declares the variable.
pub(crate) const DECLARATION: &str = "declaration";
/// In the schemas of a saved operation: the `text` of that part of it, the `variables` that the
/// text uses, and what it `passes` for each argument and input field.
pub(crate) const SAVED: &str = "x-graphql";
/// The `format` that tells an `ID` from a `String`.
pub(crate) const ID_FORMAT: &str = "id";
/// The field that says which type an object has.
pub(crate) const TYPENAME: &str = "__typename";
