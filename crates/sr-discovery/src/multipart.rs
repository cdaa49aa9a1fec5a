//! The body of an upload that has two parts: the method's JSON, then the file (RFC 2387).

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};
use sr_model::wire::WireRequest;
use sr_model::{Error, ErrorCode, Result};
use sr_schema::ValidCall;

use crate::api::text;
use crate::upload::{BYTES, FILE_ARGUMENT, RELATED};

/// Takes the file out of the JSON body that `request` has, and makes it a part of its own.
pub(crate) fn split(call: &ValidCall, request: &mut WireRequest) -> Result<()> {
    let json = request.body.as_deref().unwrap_or_default();
    let mut members: Map<String, Value> =
        serde_json::from_slice(json).map_err(|_| invalid("must be beside a JSON object"))?;
    let file = members.shift_remove(FILE_ARGUMENT);
    let file = file.and_then(|file| BASE64_STANDARD.decode(file.as_str()?).ok());
    let file = file.ok_or_else(|| invalid("must be a file, or standard base64 with padding"))?;
    let (json, media_type) = (Value::from(members).to_string(), media_type(call)?);

    // A hash of the parts: neither can hold it, and a dry run shows the bytes that a call sends.
    let hash = blake3::Hasher::new().update(json.as_bytes()).update(&file).finalize().to_hex();
    let boundary = format!("{:.40}", hash.as_str());
    let head = |media_type| format!("--{boundary}\r\nContent-Type: {media_type}\r\n\r\n");
    let before = format!("{}{json}\r\n{}", head("application/json"), head(media_type));
    let after = format!("\r\n--{boundary}--\r\n");
    request.body = Some([before.as_bytes(), &file, after.as_bytes()].concat().into());
    request.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
    request.headers.push(("Content-Type".to_owned(), format!("{RELATED}; boundary={boundary}")));
    Ok(())
}

/// The file's own type if it has one, or else the first that the method accepts.
fn media_type(call: &ValidCall) -> Result<&str> {
    let file = call.arguments().get(FILE_ARGUMENT).and_then(|value| call.file_at(value));
    let given = file.and_then(|file| file.media_type.as_deref()).filter(|it| *it != BYTES);
    let declared = call.endpoint().parameter(FILE_ARGUMENT);
    let chosen = given.or(declared.map(|it| text(&it.schema, "contentMediaType"))).unwrap_or(BYTES);
    if chosen.contains(char::is_control) {
        return Err(invalid("has a media type with a control character"));
    }
    Ok(chosen)
}

fn invalid(why: &str) -> Error {
    Error::new(ErrorCode::InvalidArguments, format!("the argument `{FILE_ARGUMENT}` {why}"))
}
