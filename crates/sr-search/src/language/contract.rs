//! The texts in which a contract speaks of an endpoint.

use std::borrow::Cow;

use serde_json::Value;
use sr_model::{Endpoint, EndpointSpec, ParameterSpec, text::shorten};

const MAX_LABEL_CHARS: usize = 120;

/// An endpoint's one line, and the rest of its text.
pub fn headline(endpoint: &EndpointSpec) -> (&str, &str) {
    let (summary, description) = (endpoint.summary.trim(), endpoint.description.trim());
    if !summary.is_empty() {
        return (summary, description.strip_prefix(summary).unwrap_or(description));
    }
    let ends = [". ", "! ", "? ", "。", "\n"].into_iter();
    let end = ends.filter_map(|mark| Some(description.find(mark)? + mark.len())).min();
    description.split_at(end.unwrap_or(description.len()))
}

/// Each way to name an endpoint outright.
pub(crate) fn full_names(endpoint: &Endpoint) -> impl Iterator<Item = String> {
    let request_line = endpoint.http.iter().map(|http| format!("{} {}", http.method, http.path));
    let names = [endpoint.route(), &endpoint.name, &endpoint.source_name].map(str::to_owned);
    names.into_iter().chain(request_line).chain(endpoint.aliases.iter().cloned())
}

/// A path without its `{variables}`.
pub fn literal_path(path: &str) -> String {
    let literals = path.split('{').map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
    literals.collect::<Vec<_>>().join(" ")
}

/// As much of a name or a short text as is read.
pub fn label(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_LABEL_CHARS { text.into() } else { shorten(text, MAX_LABEL_CHARS) }
}

/// The values that a parameter's `enum` allows for it, or for its items.
pub fn choices<'a>(parameter: &'a ParameterSpec, endpoint: &'a Endpoint) -> &'a [Value] {
    let resolve = |schema| endpoint.definitions().target(schema).map_or(schema, |target| &**target);
    let schema = resolve(&parameter.schema);
    let schema = schema.get("items").map_or(schema, resolve);
    schema.get("enum").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The segments of a path, without file extensions and those that only say "API" or its version.
pub fn path_segments(path: &str) -> impl Iterator<Item = &str> {
    let is_filler = |segment: &str| {
        segment.trim_start_matches(['v', 'V']).starts_with(|c: char| c.is_ascii_digit())
            || ["", "api", "apis", "rest"].contains(&segment)
    };
    let segments = path.split(['?', '#']).next().unwrap_or_default().split('/');
    segments.map(|segment| segment.trim_end_matches(".json")).filter(move |it| !is_filler(it))
}
