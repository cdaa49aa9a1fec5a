//! One method as OpenAPI operations: its own, and one for each way to upload to it.

use serde_json::{Map, Value, json};
use sr_model::Finding;
use sr_openapi::codes;

use crate::api::{Api, flag, member, text};
use crate::method::Method;
use crate::template::Template;
use crate::upload::{self, Upload};
use crate::{parameters, schema, scopes};

/// Joins a method's name and the kind of an upload. No name holds it.
pub(crate) const UPLOAD_MARK: char = ':';
const VERBS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

pub(crate) struct Converted {
    /// Entries of `paths`. Methods often share a path, so a key ends in `#` and its `operationId`.
    pub(crate) items: Vec<(String, Value)>,
    /// The path that the endpoint shows, for every kind of call.
    pub(crate) path: String,
}

/// The error says why the method cannot be used.
pub(crate) fn convert(
    api: &Api<'_>,
    method: &Method<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Converted, &'static str> {
    let Method { name, value, .. } = method;
    let verb = text(value, "httpMethod").to_ascii_uppercase();
    if !VERBS.contains(&verb.as_str()) {
        return Err("its `httpMethod` is missing or unknown");
    }
    let path = value.get("path").and_then(Value::as_str).ok_or("it has no `path`")?;
    let template = Template::parse(&api.full_path(path))?;
    let mut parameters = parameters::of(api, method, &template, findings)?;
    let alt = fixed_alt(api, value);
    parameters
        .extend((alt.is_none() && flag(value, "supportsMediaDownload")).then(parameters::alt));

    let request =
        |may_close| member(value, "request").map(|it| schema::of_request(api, it, may_close));
    let uploads = member(value, "mediaUpload").map(|declared| {
        upload::of(api, declared, &template, request(false).as_ref()).unwrap_or_else(|why| {
            let (pointer, message) =
                (format!("{}/mediaUpload", method.pointer), "no file is taken");
            findings.push(Finding::new(codes::SKIPPED, pointer, format!("{message}: {why}")));
            Vec::new()
        })
    });
    let uploads = uploads.unwrap_or_default();
    let request = request(true);
    let has_choice = request.is_some() && !uploads.is_empty();

    let item = |id: String, path: &str, upload_type: Option<&str>, content: Option<Value>| {
        let fixed = [("alt", alt), ("uploadType", upload_type)];
        let fixed: Vec<_> =
            fixed.iter().filter_map(|(k, v)| Some(format!("{k}={}", (*v)?))).collect();
        let query = if fixed.is_empty() { String::new() } else { format!("?{}", fixed.join("&")) };
        let operation = json!({
            "operationId": id,
            "description": description(value, has_choice),
            "tags": Vec::from_iter(method.group()),
            "deprecated": flag(value, "deprecated"),
            "security": scopes::required_by(api, value),
            "parameters": parameters,
            "requestBody": content.map(|content| json!({"required": true, "content": content})),
            "responses": {"2XX": {"content": replies(api, value)}},
        });
        (format!("{path}{query}#{id}"), json!({verb.to_ascii_lowercase(): operation}))
    };
    let mut items = Vec::new();
    // A method that takes a file and no JSON is that upload and nothing else.
    if has_choice || uploads.is_empty() {
        let content = request.map(|schema| json!({"application/json": {"schema": schema}}));
        items.push(item(name.clone(), &template.plain(), None, content));
    }
    for Upload { kind, path, content } in uploads {
        let id = if has_choice { format!("{name}{UPLOAD_MARK}{kind}") } else { name.clone() };
        items.push(item(id, &path, Some(kind), Some(content)));
    }
    Ok(Converted { items, path: template.shaped(value) })
}

/// The `alt` that every call sends: a download has no other reply, or the API's default is not JSON.
fn fixed_alt(api: &Api<'_>, method: &Value) -> Option<&'static str> {
    if flag(method, "supportsMediaDownload") {
        return member(method, "response").is_none().then_some("media");
    }
    api.root.pointer("/parameters/alt/default").filter(|it| *it != "json").map(|_| "json")
}

fn description(method: &Value, has_uploads: bool) -> String {
    let own = text(method, "description");
    match has_uploads {
        true => format!("{own}\n\nTo upload a file, choose another `content_type`."),
        false => own.to_owned(),
    }
}

fn replies(api: &Api<'_>, method: &Value) -> Map<String, Value> {
    let schema = member(method, "response").and_then(|it| schema::of_response(api, it));
    let may_be_anything = schema.is_none() || flag(method, "supportsMediaDownload");
    let json = schema.map(|schema| ("application/json".to_owned(), json!({"schema": schema})));
    json.into_iter().chain(may_be_anything.then(|| ("*/*".to_owned(), json!({})))).collect()
}
