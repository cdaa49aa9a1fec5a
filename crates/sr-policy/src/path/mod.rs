//! The path that a call requests, as the server's router may read it.
//!
//! A value stays inside its segment as it is sent. But routers ignore case, decode `%2F` before
//! they match, and drop suffixes and `;parameters`, so a value can still reach another operation.

mod index;
mod pattern;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use sr_model::{Endpoint, EndpointSpec, Location, ParameterSpec, Style};

pub use self::index::{PathIndex, Reached};
pub(crate) use self::pattern::Pattern;
use crate::spelling::caseless;

/// Stands for a slash that is sent as `%2F`, and so parts no segments.
const ENCODED_SLASH: &str = "\u{3}";

/// The most segments of a base URL that a value is taken to climb out of and back into.
const DEEPEST_BASE: usize = 16;
/// A longer URL cannot be sent.
const LONGEST_PATH: usize = u16::MAX as usize;

/// What Rails, Spring and Django REST framework take for a format rather than for a part of a name.
const FORMATS: [&str; 16] = [
    "json", "xml", "html", "htm", "csv", "tsv", "yaml", "yml", "txt", "text", "js", "api", "atom",
    "rss", "pdf", "xlsx",
];

/// Each reading of one call's path, in lower case; first as it is sent. An endpoint without
/// variables has none.
pub(crate) type Readings = Vec<String>;

pub(crate) fn readings(endpoint: &Endpoint, arguments: &Map<String, Value>) -> Readings {
    let Some(http) = endpoint.http.as_ref().filter(|http| http.path.contains('{')) else {
        return Vec::new();
    };
    let value = |variable: &str| {
        let bare = bare_name(variable);
        let in_path = endpoint.parameters.iter().filter(|it| it.location == Location::Path);
        let mut named = in_path.filter(|it| it.wire_name == variable || it.wire_name == bare);
        named.find_map(|it| Some(written(it, arguments.get(&it.name)?))).unwrap_or_default()
    };
    let mut is_plain = true;
    let (sent, _) = fill(&http.path, |variable| {
        let text = value(variable);
        is_plain &= text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if keeps_slashes(endpoint, variable) { text } else { text.replace('/', ENCODED_SLASH) }
    });
    let mut all = vec![sent.trim_end_matches('/').to_owned()];
    if !is_plain {
        all.extend(decoded(&sent.replace(ENCODED_SLASH, "/")));
        // Elsewhere the suffix is the document's own, and no value's doing.
        if fill(&http.path, |_| ENCODED_SLASH.into())
            .0
            .trim_end_matches('/')
            .ends_with(ENCODED_SLASH)
        {
            let bare: Vec<_> = all.iter().filter_map(|path| without_format(path)).collect();
            all.extend(bare);
        }
    }
    let mut distinct = Vec::with_capacity(all.len());
    for path in all.iter().map(|path| caseless(path)) {
        if !distinct.contains(&path) {
            distinct.push(path);
        }
    }
    distinct
}

/// Whether the value of a template's variable is sent with its slashes.
fn keeps_slashes(endpoint: &EndpointSpec, variable: &str) -> bool {
    endpoint.spanning_variables.iter().any(|it| it == variable || it == bare_name(variable))
}

/// Whether a value of the path, once decoded, can remove segments or end the path. Any variable may
/// then hold other text than it was given.
fn shifts_segments(endpoint: &Endpoint, arguments: &Map<String, Value>) -> bool {
    let in_path = endpoint.parameters.iter().filter(|it| it.location == Location::Path);
    in_path.filter_map(|it| Some(written(it, arguments.get(&it.name)?))).any(|text| {
        let text = percent_decode_str(&text).decode_utf8_lossy();
        let mut segments = text.split(['/', '\\']).map(trim);
        let is_cut = text.contains(['?', '#', '\0']) && text.contains(['/', '\\']);
        is_cut || segments.clone().all(str::is_empty) || segments.any(|name| name == "..")
    })
}

/// What else the value of one variable may be read as.
pub(crate) fn value_readings(text: &str) -> Vec<String> {
    let relative = |path: String| path.trim_start_matches('/').to_owned();
    let mut all: Vec<_> = decoded(text).into_iter().map(relative).collect();
    all.extend(without_format(text));
    all.retain(|other| other != text);
    all
}

/// A template with each variable replaced, and the template's own query. A fragment is not sent.
fn fill(template: &str, mut replace: impl FnMut(&str) -> String) -> (String, &str) {
    let mut path = String::from(if template.starts_with('/') { "" } else { "/" });
    let mut rest = template;
    loop {
        let (literal, marked) = rest.split_at(rest.find(['{', '?', '#']).unwrap_or(rest.len()));
        path.push_str(&percent_decode_str(literal).decode_utf8_lossy());
        let Some((variable, after)) = variable_at(marked) else {
            let query = marked.strip_prefix('?').and_then(|query| query.split('#').next());
            return (path, query.unwrap_or_default());
        };
        if !variable.starts_with(['?', '&']) {
            path.push_str(&replace(variable));
        }
        rest = after;
    }
}

/// What is inside the braces that `text` starts with, and what follows them. A pattern inside may
/// have braces of its own: `{id:[0-9]{4}}`.
fn variable_at(text: &str) -> Option<(&str, &str)> {
    let (text, mut depth) = (text.strip_prefix('{')?, 1);
    text.split_once(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })
}

/// A variable's name without what documents add to it: `+name`, `name=users/*`, `name:[0-9]+`.
fn bare_name(variable: &str) -> &str {
    variable.split(['=', ':']).next().unwrap_or_default().trim_matches(['+', '*', ' '])
}

/// A value in its style (RFC 6570), before it is percent-encoded.
fn written(parameter: &ParameterSpec, value: &Value) -> String {
    let text = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Number(n) if n.is_f64() => n.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    };
    let (prefix, exploded) = match parameter.style {
        Some(Style::Label) => (".".to_owned(), "."),
        Some(Style::Matrix) if value.is_object() && parameter.explode => (";".to_owned(), ";"),
        Some(Style::Matrix) => (format!(";{}=", parameter.wire_name), ";"),
        _ => (String::new(), ","),
    };
    let (between, assign) = if parameter.explode { (exploded, '=') } else { (",", ',') };
    let items: Vec<_> = match value {
        Value::Array(items) => items.iter().map(text).collect(),
        Value::Object(members) => (members.iter().filter(|(_, it)| !it.is_null()))
            .map(|(key, it)| format!("{key}{assign}{}", text(it)))
            .collect(),
        scalar => vec![text(scalar)],
    };
    prefix + &items.join(between)
}

/// A decoded path as it is; with its dots resolved; trimmed too; and decoded again, as it is behind
/// some proxies.
fn decoded(path: &str) -> Vec<String> {
    let again = percent_decode_str(path).decode_utf8_lossy();
    let before_query = again.split(['?', '#', '\0']).next().unwrap_or_default();
    let as_it_is = vec![path.trim_end_matches('/').to_owned()];
    [as_it_is, resolve(path, |name| name), resolve(path, trim), resolve(before_query, trim)]
        .concat()
}

/// Resolves `.` and `..`, and drops empty segments. A path that climbs out of the base URL may come
/// back into it, as `/../v1/admin` does, so it is also given without the segments that could do so.
fn resolve(path: &str, name_of: fn(&str) -> &str) -> Vec<String> {
    let (mut segments, mut climbed) = (Vec::new(), 0_usize);
    for name in path.split(['/', '\\']).map(name_of) {
        match name {
            "" | "." => {}
            ".." => climbed += usize::from(segments.pop().is_none()),
            name => segments.push(name),
        }
    }
    let is_sendable = segments.iter().map(|it| it.len() + 1).sum::<usize>() <= LONGEST_PATH;
    let in_base = if is_sendable { climbed.min(segments.len()).min(DEEPEST_BASE) } else { 0 };
    let after = |count| segments.iter().skip(count).flat_map(|&segment| ["/", segment]).collect();
    (0..=in_base).map(after).collect()
}

/// Servlet containers drop a segment's `;parameters`, and Windows the dots and spaces that end it.
fn trim(segment: &str) -> &str {
    match segment.split(';').next().unwrap_or_default().trim() {
        ".." => "..",
        name => name.trim_end_matches(['.', ' ']),
    }
}

fn without_format(path: &str) -> Option<String> {
    let (bare, suffix) = path.rsplit_once('.')?;
    FORMATS.iter().any(|format| suffix.eq_ignore_ascii_case(format)).then(|| bare.to_owned())
}
