//! The query for one call, written from the contract alone.

mod choice;
mod defaults;
mod saved;
mod selected;
mod types;
mod variables;

use apollo_compiler::Name;
use serde_json::{Map, Value};
use sr_model::{EndpointSpec, Error, ErrorCode, Result};
use sr_schema::{Selection, ValidCall};

use crate::keys::{OPERATION, SAVED, TYPENAME};

pub(crate) struct Query<'a> {
    /// What precedes the selections, such as `query($id: ID!)`.
    head: String,
    pub(crate) items: Vec<Item<'a>>,
    pub(crate) variables: Map<String, Value>,
    /// The root field whose value is the result. A saved operation's is all of `data`.
    pub(crate) root: Option<&'a str>,
    /// Those whose next page a later call could ask for.
    pub(crate) connections: Vec<Connection>,
    /// Whether the reply has keys that the result must not have.
    pub(crate) has_aliases: bool,
}

/// A field or a fragment that is asked for.
pub(crate) struct Item<'a> {
    pub(crate) kind: Kind<'a>,
    /// How it is written, without what is inside it.
    text: String,
    pub(crate) inside: Vec<Item<'a>>,
}

pub(crate) enum Kind<'a> {
    /// The result has it under `name`, and the reply under `key`.
    Field { name: &'a str, key: String },
    /// It applies to objects of this type, or, if there is none, perhaps to any.
    Fragment(Option<&'a str>),
}

#[derive(PartialEq)]
pub(crate) struct Connection {
    /// The id of its field, which is empty for the root field.
    pub(crate) id: String,
    pub(crate) direction: &'static Direction,
}

/// The names for going through a connection one way.
#[derive(PartialEq)]
pub(crate) struct Direction {
    pub(crate) argument: &'static str,
    pub(crate) has_more: &'static str,
    pub(crate) cursor: &'static str,
}

const FORWARDS: Direction =
    Direction { argument: "after", has_more: "pageInfo.hasNextPage", cursor: "pageInfo.endCursor" };
const BACKWARDS: Direction = Direction {
    argument: "before",
    has_more: "pageInfo.hasPreviousPage",
    cursor: "pageInfo.startCursor",
};

impl<'a> Query<'a> {
    pub(crate) fn new(call: &'a ValidCall, selection: &'a Selection) -> Result<Self> {
        let endpoint = selection.endpoint();
        let result = endpoint.output_schemas().next().ok_or_else(damaged)?;
        match result.get(SAVED) {
            Some(_) => saved::query(call, selection, result),
            None => selected::query(call, selection, result),
        }
    }

    pub(crate) fn text(&self) -> String {
        let mut text = self.head.clone();
        write(&self.items, &mut text);
        text
    }
}

impl<'a> Item<'a> {
    /// Every object has this field, so it also fills a selection that would be empty.
    fn typename() -> Self {
        let kind = Kind::Field { name: TYPENAME, key: TYPENAME.to_owned() };
        Self { kind, text: TYPENAME.to_owned(), inside: Vec::new() }
    }
}

/// The effect and the query both follow from this, so that no edit of a lock can part them.
pub(crate) fn is_mutation(endpoint: &EndpointSpec) -> bool {
    endpoint.wire.get(OPERATION).is_none_or(|operation| operation != "query")
}

/// The keyword of an operation with its name, if it has one, and its variables.
fn head(endpoint: &EndpointSpec, name: &str, declarations: &[String]) -> String {
    let keyword = if is_mutation(endpoint) { "mutation" } else { "query" };
    let named = format!("{keyword} {name}");
    match declarations {
        [] => named.trim_end().to_owned(),
        _ => format!("{}({})", named.trim_end(), declarations.join(", ")),
    }
}

fn write(items: &[Item<'_>], text: &mut String) {
    text.push_str(" {");
    for item in items {
        text.extend([" ", &item.text]);
        if !item.inside.is_empty() {
            write(&item.inside, text);
        }
    }
    text.push_str(" }");
}

/// A name from the contract that may go into a query. Compiling lets no other through, but a
/// contract may come from a file.
fn checked(name: &str) -> Result<&str> {
    Name::is_valid_syntax(name).then_some(name).ok_or_else(damaged)
}

fn damaged() -> Error {
    Error::new(ErrorCode::Unsupported, "no GraphQL query can be written from this contract")
        .with_help("if it came from the lock file, run `schemarouter sync`")
}
