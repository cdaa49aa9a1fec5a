//! Integers beyond 64 bits, which must be refused rather than rounded.
//!
//! Only a request's text shows them, so a transport marks the request before it is parsed.

use bytes::Bytes;
use rmcp::model::RequestMetaObject;
use serde_json::json;
use sr_model::{Error, ErrorCode, Result};
use sr_resolve::parse_json;

const MARK: &str = "schemarouter/oversizedInteger";
const LEAST_DIGITS: usize = 19;

/// The same message, marked if it holds such an integer.
pub(crate) fn screen(message: Bytes) -> Bytes {
    let is_suspect =
        message.split(|byte| !byte.is_ascii_digit()).any(|run| run.len() >= LEAST_DIGITS);
    is_suspect.then(|| marked(&message)).flatten().unwrap_or(message)
}

fn marked(message: &[u8]) -> Option<Bytes> {
    let mut parsed = parse_json(message).ok().filter(|parsed| parsed.warning().is_some())?;
    let params = parsed.value.get_mut("params")?.as_object_mut()?;
    let meta = params.entry("_meta").or_insert(json!(null));
    if meta.is_null() {
        *meta = json!({});
    }
    meta.as_object_mut()?.insert(MARK.to_owned(), true.into());
    Some(format!("{}\n", parsed.value).into())
}

pub(crate) fn check(meta: Option<&RequestMetaObject>) -> Result<()> {
    match meta.is_some_and(|meta| meta.contains_key(MARK)) {
        true => Err(Error::new(ErrorCode::InvalidArguments, "an integer is beyond 64 bits")
            .with_help("it cannot be sent exactly; give it as a string if the schema allows one")),
        false => Ok(()),
    }
}
