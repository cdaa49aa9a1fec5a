//! A method's parameters as OpenAPI's.

use serde_json::{Value, json};
use sr_model::{Finding, FindingCode, names, text::pointer_token};
use sr_openapi::codes;

use crate::api::{Api, entries, flag, member, text};
use crate::method::Method;
use crate::schema;
use crate::template::Template;

/// Google reads these on every request, as a credential or to choose a wire format.
const SYSTEM: [&str; 9] = [
    "key",
    "access_token",
    "oauth_token",
    "bearer_token",
    "alt",
    "callback",
    "uploadType",
    "upload_protocol",
    "upload_id",
];
/// Harmless, but offered on every method they would only cost a model's attention.
const NEEDLESS: [&str; 4] = ["prettyPrint", "pp", "quotaUser", "userIp"];

/// The method's own parameters, and those of the API that a caller has a use for.
/// The error says why the method cannot be used.
pub(crate) fn of(
    api: &Api<'_>,
    method: &Method<'_>,
    template: &Template,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Value>, &'static str> {
    let own = member(method.value, "parameters");
    if own.is_some_and(|own| !own.is_object()) {
        return Err("its `parameters` are not an object");
    }
    let (mut undeclared, spanning) = (template.names(), template.spanning());
    let mut all = Vec::new();
    let mut note = |code: FindingCode, name: &str, message: String| {
        let pointer = format!("{}/parameters/{}", method.pointer, pointer_token(name));
        findings.push(Finding::new(code, pointer, message));
    };
    for (name, declared) in entries(method.value, "parameters") {
        if undeclared.remove(name.as_str()) {
            all.push(in_path(name, declared, spanning.contains(name.as_str())));
        } else if is_system(name) {
            let message = format!("the query parameter `{name}` is not for a caller to set");
            note(codes::RESERVED_PARAMETER, name, message);
        } else if let Some(parameter) = in_query(name, declared) {
            all.push(parameter);
        } else if flag(declared, "required") {
            return Err("a required parameter is neither in its path nor a scalar of its query");
        } else {
            let message = format!("`{name}` is neither in the path nor a scalar of the query");
            note(codes::SKIPPED, name, message + ", and is left out");
        }
    }
    for name in undeclared {
        let message = format!("`{{{name}}}` is not declared, and is taken as a required string");
        note(codes::DOCUMENT_REPAIRED, name, message);
        all.push(in_path(name, &json!({"type": "string"}), spanning.contains(name)));
    }
    let is_offered = |name: &str| {
        !is_system(name) && !NEEDLESS.contains(&name) && own.and_then(|it| it.get(name)).is_none()
    };
    let shared = entries(api.root, "parameters").filter(|(name, _)| is_offered(name));
    let is_paged = schema::has_next_page(api, method.value);
    all.extend(shared.filter_map(|(name, declared)| match name.as_str() {
        "fields" if is_paged => in_query(name, &paged_fields()),
        _ => in_query(name, declared),
    }));
    Ok(all)
}

/// Without its token, the first page of a list would pass for all of it.
fn paged_fields() -> Value {
    json!({
        "type": "string",
        "location": "query",
        "description": "The fields that the server sends: `*`, or a list with `nextPageToken`.",
        "pattern": r"nextPageToken|^\*$",
    })
}

/// The argument that turns a read of a file's description into a download.
pub(crate) fn alt() -> Value {
    json!({
        "name": "alt",
        "in": "query",
        "description": "`media` downloads the content itself instead of JSON about it.",
        "schema": {"type": "string", "enum": ["json", "media"]},
    })
}

/// Each also has a form that starts with `$`, and `$httpMethod` and others have only that.
fn is_system(name: &str) -> bool {
    name.starts_with('$') || SYSTEM.iter().any(|system| names::same(name, system))
}

fn in_path(name: &str, declared: &Value, spans: bool) -> Value {
    json!({
        "name": name,
        "in": "path",
        "required": true,
        "description": text(declared, "description"),
        "schema": value_schema(declared),
        "x-multi-segment": spans,
    })
}

/// An object is refused, since its members would be names of the caller's choosing.
/// A repeated value repeats its name, which is OpenAPI's default for an array.
fn in_query(name: &str, declared: &Value) -> Option<Value> {
    let is_scalar = matches!(text(declared, "type"), "string" | "integer" | "number" | "boolean");
    (is_scalar && text(declared, "location") == "query").then(|| {
        json!({
            "name": name,
            "in": "query",
            "required": flag(declared, "required"),
            "description": text(declared, "description"),
            "schema": value_schema(declared),
        })
    })
}

/// The description belongs to the parameter, and is not said twice.
fn value_schema(declared: &Value) -> Value {
    let keywords = declared.as_object().into_iter().flatten();
    let keywords = keywords.filter(|(key, _)| *key != "description");
    schema::convert(&keywords.map(|(key, value)| (key.clone(), value.clone())).collect())
}
