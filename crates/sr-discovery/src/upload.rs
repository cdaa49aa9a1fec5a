//! The two simple ways to send a file: alone, or after JSON about it.

use serde_json::{Map, Value, json};

use crate::api::{Api, flag, strings, text};
use crate::template::Template;

pub(crate) const BYTES: &str = "application/octet-stream";
/// The `uploadType` of JSON with a file, and the media type by which a caller chooses it.
pub(crate) const MULTIPART: &str = "multipart";
pub(crate) const RELATED: &str = "multipart/related";
/// The file of such an upload. Google's own members are in camel case, so none has this name.
pub(crate) const FILE_ARGUMENT: &str = "media_body";

/// A way to call a method with a file.
pub(crate) struct Upload {
    /// The value of `uploadType`.
    pub(crate) kind: &'static str,
    /// The path, as OpenAPI writes it.
    pub(crate) path: String,
    /// An OpenAPI `content` map.
    pub(crate) content: Value,
}

/// `metadata` is the schema of the method's JSON request. The error says why it takes no file.
pub(crate) fn of(
    api: &Api<'_>,
    declared: &Value,
    plain: &Template,
    metadata: Option<&Value>,
) -> Result<Vec<Upload>, &'static str> {
    let simple = declared.pointer("/protocols/simple").filter(|it| !text(it, "path").is_empty());
    let simple = simple.ok_or("only the `simple` protocol is supported")?;
    let template = Template::parse(&api.full_path(text(simple, "path")))?;
    if (template.names(), template.spanning()) != (plain.names(), plain.spanning()) {
        return Err("its path has other variables than the method's");
    }
    let (path, types) = (template.plain(), media_types(declared));
    let file = json!({"type": "string", "format": "binary"});
    let alone: Map<_, _> = types.iter().map(|&it| (it.into(), json!({"schema": file}))).collect();
    let mut uploads = vec![Upload { kind: "media", path: path.clone(), content: alone.into() }];
    if let Some(metadata) = metadata.filter(|_| flag(simple, "multipart")) {
        // It is compiled as the same JSON with one more member. So the members keep their names
        // as arguments, and a pin or a rule on one of them holds for an upload too.
        let file = json!({
            "type": "string",
            "format": "binary",
            "contentMediaType": types.first(),
            "description": "The file to upload.",
        });
        let with_file = json!({"properties": {FILE_ARGUMENT: file}, "required": [FILE_ARGUMENT]});
        let content = json!({"application/json": {"schema": {"allOf": [metadata, with_file]}}});
        uploads.push(Upload { kind: MULTIPART, path, content });
    }
    Ok(uploads)
}

/// The types in which a file alone can be sent. A body has one of a fixed list, so a range stands
/// for its usual types. JSON is left to the method's own request.
fn media_types(declared: &Value) -> Vec<&str> {
    let concrete = |accepted| match accepted {
        "image/*" => vec!["image/png", "image/jpeg", "image/gif", "image/webp"],
        "message/*" => vec!["message/rfc822"],
        "video/*" => vec!["video/mp4"],
        other if other.contains('*') || other.ends_with("json") => vec![BYTES],
        other if other.starts_with("multipart/") => vec![BYTES],
        other => vec![other],
    };
    let types: Vec<_> = strings(declared, "accept").flat_map(concrete).collect();
    if types.is_empty() { vec![BYTES] } else { types }
}
