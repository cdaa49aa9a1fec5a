//! The `errors` of a response, as warnings or as a failure.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, text::shorten};
use sr_transport::excerpt;

use crate::query::{Item, Kind, Query};

const MOST_READ: usize = 100;
const MOST_WARNINGS: usize = 5;
const MAX_MESSAGE_CHARS: usize = 300;

pub(crate) struct Errors<'a> {
    text: &'a str,
    /// Bounded excerpts of the first ones.
    first: Vec<Value>,
    count: usize,
    has_path: bool,
}

#[derive(Deserialize)]
struct Placed<'a> {
    #[serde(borrow)]
    path: Option<&'a RawValue>,
}

impl<'a> Errors<'a> {
    pub(super) fn of(errors: Option<&'a RawValue>) -> Self {
        let errors = errors.filter(|errors| errors.get() != "null");
        let text = errors.map_or("[]", RawValue::get);
        // Some servers send one error, or a string, in place of the list.
        let all: Vec<&RawValue> = serde_json::from_str(text).unwrap_or(Vec::from_iter(errors));
        let is_placed = |error: &&RawValue| {
            serde_json::from_str::<Placed<'_>>(error.get())
                .is_ok_and(|it| it.path.is_some_and(|path| path.get() != "[]"))
        };
        let first = all.iter().take(MOST_READ).map(|it| excerpt(it.get().as_bytes())).collect();
        Self { text, first, count: all.len(), has_path: all.iter().any(is_placed) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Only an error of a field that ran has a path.
    pub(super) fn has_path(&self) -> bool {
        self.has_path
    }

    pub(super) fn are_about_the_request(&self) -> bool {
        let codes = ["GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED"];
        self.count <= MOST_READ && self.first.iter().all(|error| codes.contains(&code(error)))
    }

    /// A server that failed inside may leave `data` out, although it had begun.
    pub(super) fn tell_of_a_crash(&self) -> bool {
        let signs = ["internal", "timeout", "timed out", "unexpected error", "went wrong"];
        self.first.iter().any(|error| {
            // An error with a place in the query, and no path, is about the query's text.
            let about = if error.get("locations").is_some() { "" } else { message(error) };
            let said = format!("{} {about}", code(error)).to_lowercase();
            signs.iter().any(|sign| said.contains(sign))
        })
    }

    /// The first message, quoted.
    pub(crate) fn summary(&self) -> String {
        let first = self.first.first().map(message).unwrap_or_default();
        let more =
            if self.count > 1 { format!(", and {} more", self.count - 1) } else { String::new() };
        format!("{:?}{more}", shorten(first, MAX_MESSAGE_CHARS))
    }

    /// The failure of a call, with whatever `data` came too.
    pub(super) fn failure(&self, status: Option<u16>, data: Option<&[u8]>) -> Error {
        let mut said = Map::from_iter([("errors".to_owned(), excerpt(self.text.as_bytes()))]);
        said.extend(data.map(|data| ("data".to_owned(), excerpt(data))));
        let message = format!("the upstream answered with a GraphQL error: {}", self.summary());
        Error::new(ErrorCode::UpstreamError, message).with_upstream(status, said.into())
    }

    pub(super) fn warnings(&self, query: &Query<'_>) -> Vec<String> {
        let warning = |error| {
            let said = shorten(message(error), MAX_MESSAGE_CHARS);
            match place(error, query) {
                Some(id) => format!("`{id}` failed: {said:?}"),
                None => format!("the upstream reported an error: {said:?}"),
            }
        };
        let mut warnings = Vec::new();
        for warning in self.first.iter().map(warning) {
            if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        if self.count > warnings.len() {
            warnings.push(format!("the upstream reported {} errors in all", self.count));
        }
        warnings
    }
}

/// The id of the field that an error's path names, if it was asked for.
fn place(error: &Value, query: &Query<'_>) -> Option<String> {
    let (mut id, mut sets) = (String::new(), vec![&query.items[..]]);
    for step in error.get("path")?.as_array()? {
        let Some(key) = step.as_str() else {
            id.push_str("[]");
            continue;
        };
        let fields = super::restore::fields_at(&sets, key, None);
        let Item { kind: Kind::Field { name, .. }, .. } = fields.first()? else { return None };
        id.extend([".", name]);
        sets = fields.iter().map(|field| &field.inside[..]).collect();
    }
    let inside = id.strip_prefix('.')?.strip_prefix(query.root.unwrap_or_default())?;
    Some(inside.trim_start_matches(['[', ']', '.']).to_owned()).filter(|id| !id.is_empty())
}

fn message(error: &Value) -> &str {
    error.get("message").unwrap_or(error).as_str().unwrap_or_default()
}

fn code(error: &Value) -> &str {
    error.pointer("/extensions/code").and_then(Value::as_str).unwrap_or_default()
}
