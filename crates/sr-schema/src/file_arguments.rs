//! File values among a call's arguments. They count only where the contract takes bytes, so an
//! API's own `$text` or `$path` is never mistaken for one.

use serde_json::{Map, Value};
use sr_model::text::{pointer_token, shorten};
use sr_model::{Call, Endpoint, Error, ErrorCode, ParameterSpec, Result};

use crate::place::Place;
use crate::{File, FileOrigin, FileValue};

const MOST_LEVELS: usize = 32;

/// A file that a valid call sends. Its argument holds the content in base64.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SentFile {
    /// The name that the caller gave it.
    pub name: Option<String>,
    /// The media type that the caller gave it.
    pub media_type: Option<String>,
    pub(crate) at: Position,
    /// What people are shown in place of the content.
    pub(crate) summary: Value,
}

/// A file value whose content is a handle or a path, and its place in a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileReference {
    /// What the caller wrote.
    pub value: FileValue,
    at: Position,
}

#[derive(Clone, Debug)]
pub(crate) struct Position {
    argument: String,
    /// A JSON Pointer into the argument.
    pointer: String,
}

impl Position {
    pub(crate) fn get<'a>(&self, arguments: &'a Map<String, Value>) -> Option<&'a Value> {
        arguments.get(&self.argument)?.pointer(&self.pointer)
    }

    pub(crate) fn set(&self, arguments: &mut Map<String, Value>, value: Value) {
        let argument = arguments.get_mut(&self.argument);
        if let Some(place) = argument.and_then(|it| it.pointer_mut(&self.pointer)) {
            *place = value;
        }
    }

    fn locate(&self, error: Error) -> Error {
        let path = format!("{}{}", self.argument, self.pointer);
        error.context(format_args!("`{}`", shorten(&path, 200).escape_debug()))
    }
}

impl FileReference {
    /// Whether a call may have any. Finding out needs no contract.
    pub fn may_be_in(call: &Call) -> bool {
        call.arguments.values().any(|value| holds_file(value, MOST_LEVELS))
    }

    /// Those of a call to `endpoint`.
    ///
    /// # Errors
    /// `invalid_arguments` for a malformed file value, or a media type that is not taken.
    pub fn all_in(call: &Call, endpoint: &Endpoint) -> Result<Vec<Self>> {
        let chosen = call.content_type.as_deref().map(|it| endpoint.with_content_type(it));
        let mut all = find(chosen.transpose()?.as_ref().unwrap_or(endpoint), &call.arguments)?;
        all.retain(|it| !matches!(it.value.origin, FileOrigin::Inline(_)));
        Ok(all)
    }

    /// Puts the content that it stands for into the call.
    pub fn fill(&self, call: &mut Call, file: File) {
        self.at.set(&mut call.arguments, self.value.label(file).into());
    }
}

/// How `file` is given as the argument `name`: by itself or as a list of one. It is `None`, and
/// `file` is not asked, if the argument takes no bytes.
pub fn file_argument(
    endpoint: &Endpoint,
    name: &str,
    file: impl FnOnce() -> Result<File>,
) -> Option<Result<Value>> {
    let (place, is_said) = start(endpoint, endpoint.parameter(name)?);
    let is_list = place.types().contains("array");
    let takes = takes_bytes(&if is_list { place.items() } else { place }, is_said);
    takes.then(|| file().map(|file| if is_list { vec![file].into() } else { file.into() }))
}

/// Replaces each file value by its content in base64.
pub(crate) fn unpack(
    endpoint: &Endpoint,
    arguments: &mut Map<String, Value>,
) -> Result<Vec<SentFile>> {
    let mut sent = Vec::new();
    for FileReference { value, at } in find(endpoint, arguments)? {
        let file = value.inline().map_err(|error| at.locate(error))?;
        at.set(arguments, file.base64().into());
        let mut summary = file.about();
        summary.insert("blake3".to_owned(), blake3::hash(&file.bytes).to_hex().as_str().into());
        let File { name, media_type, .. } = file;
        sent.push(SentFile { name, media_type, at, summary: summary.into() });
    }
    Ok(sent)
}

fn find(endpoint: &Endpoint, arguments: &Map<String, Value>) -> Result<Vec<FileReference>> {
    let mut found = Vec::new();
    for (name, value) in arguments.iter().filter(|(_, value)| holds_file(value, MOST_LEVELS)) {
        let Some(parameter) = endpoint.parameter(name) else { continue };
        let (place, is_said) = start(endpoint, parameter);
        let at = Position { argument: name.clone(), pointer: String::new() };
        let mut pending = vec![(value, place, is_said, at)];
        while let Some((value, place, is_said, at)) = pending.pop() {
            let is_file = FileValue::is_one(value);
            if is_file && takes_bytes(&place, is_said) {
                let value = FileValue::read(value).map_err(|error| at.locate(error))?;
                found.push(FileReference { value, at });
                continue;
            }
            if is_file && place.types().contains("string") && !place.types().contains("object") {
                let error = Error::new(ErrorCode::InvalidArguments, "it takes text, not a file");
                return Err(at.locate(error).with_help("give the text itself"));
            }
            let below = |step: &str| Position {
                argument: name.clone(),
                pointer: format!("{}/{}", at.pointer, pointer_token(step)),
            };
            let items = value.as_array().into_iter().flatten().enumerate();
            for (index, item) in items.filter(|(_, it)| holds_file(it, MOST_LEVELS)) {
                pending.push((item, place.items(), is_said, below(&index.to_string())));
            }
            let members = value.as_object().into_iter().flatten();
            for (key, member) in members.filter(|(_, it)| holds_file(it, MOST_LEVELS)) {
                let declared = Some(place.member(key)).filter(|schemas| !schemas.is_empty());
                let inner = place.to(declared.unwrap_or_else(|| place.map_values()));
                pending.push((member, inner, speaks_of_base64(key), below(key)));
            }
        }
    }
    Ok(found)
}

fn holds_file(value: &Value, levels: usize) -> bool {
    let inside = |part: &Value| levels > 0 && holds_file(part, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(inside),
        Value::Object(members) => FileValue::is_one(value) || members.values().any(inside),
        _ => false,
    }
}

/// A parameter's place, and whether its own words say that it holds base64.
fn start<'a>(endpoint: &'a Endpoint, parameter: &'a ParameterSpec) -> (Place<'a>, bool) {
    let is_said = speaks_of_base64(&parameter.description) || speaks_of_base64(&parameter.name);
    (Place::new(endpoint.definitions(), [&*parameter.schema]), is_said)
}

/// Many documents say so only in a description.
fn takes_bytes(place: &Place<'_>, is_said: bool) -> bool {
    let types = place.types();
    let declares = |branch: &&Value| {
        let text = |keyword| branch.get(keyword).and_then(Value::as_str);
        matches!(text("format"), Some("binary" | "byte" | "base64"))
            || text("contentEncoding") == Some("base64")
            || (types.is_empty() && text("contentMediaType").is_some())
            || text("description").is_some_and(speaks_of_base64)
    };
    (types.is_empty() || types.contains("string"))
        && (is_said || place.branches.iter().any(declares))
}

fn speaks_of_base64(text: &str) -> bool {
    let text = text.to_ascii_lowercase().replace([' ', '-', '_'], "");
    text.contains("base64") && !text.contains("base64url")
}
