//! A server's messages on their way from a transport to rmcp.

use std::collections::HashMap;
use std::fmt;

use rmcp::ErrorData;
use rmcp::model::ServerResult;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sr_model::wire::Bytes;
use sr_resolve::parse_json;

/// How many requests of a server may wait for their answers. Further ones are ignored.
pub(super) const MAX_SERVER_REQUESTS: usize = 64;
/// This client only ever answers a ping, or refuses.
const MAX_SERVER_REQUEST_BYTES: usize = 64 << 10;
/// Holds a result as JSON text, which rmcp passes on without reading it into lossy types.
const VERBATIM: &str = "schemarouter/verbatim";

/// The members of an object, unread.
pub(super) type Members<'a> = HashMap<String, &'a RawValue>;

/// Reads one message. `None` means that the bytes are no JSON-RPC message, or one that this client
/// has no use for, as with every notification.
///
/// An answer that cannot be read still ends its request, with a result that is not JSON.
pub(super) fn read(bytes: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(bytes);
    let mut members = Members::new();
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let is_whole = json.deserialize_map(Collector(&mut members)).is_ok();
    members.get("jsonrpc")?;
    let member = |name| members.get(name).and_then(|raw| parse(raw)).filter(|v| !v.is_null());
    let id = member("id");
    if members.contains_key("method") {
        let is_wanted = id.is_some() && bytes.len() <= MAX_SERVER_REQUEST_BYTES;
        return is_wanted.then(|| parse_json(text.as_bytes()).ok())?.map(|parsed| parsed.value);
    }
    let result = match (member("error"), members.get("result").filter(|_| is_whole)) {
        (Some(error), _) => return Some(json!({"jsonrpc": "2.0", "id": id, "error": tidy(error)})),
        (None, Some(result)) if is_tool_result(result) => json!({VERBATIM: result.get()}),
        (None, result) => result.and_then(|raw| parse(raw)).unwrap_or(json!({VERBATIM: ""})),
    };
    let message = [("jsonrpc", "2.0".into()), ("id", id?), ("result", result)];
    Some(Value::from_iter(message))
}

/// The JSON text of a result that went through [`read`] and rmcp.
pub(super) fn result(mut result: ServerResult) -> Bytes {
    if let ServerResult::CustomResult(custom) = &mut result
        && let Some(Value::String(text)) = custom.0.get_mut(VERBATIM).map(Value::take)
    {
        return text.into();
    }
    serde_json::to_vec(&result).unwrap_or_default().into()
}

/// `None` if it nests too deeply.
pub(super) fn parse(raw: &RawValue) -> Option<Value> {
    parse_json(raw.get().as_bytes()).ok().map(|parsed| parsed.value)
}

fn is_tool_result(result: &RawValue) -> bool {
    serde_json::from_str(result.get()).is_ok_and(|members: Members<'_>| {
        ["content", "structuredContent", "isError"].iter().any(|key| members.contains_key(*key))
    })
}

/// An error that lacks its code or message is still an error.
fn tidy(error: Value) -> ErrorData {
    serde_json::from_value(error.clone())
        .unwrap_or_else(|_| ErrorData::internal_error("a malformed error", Some(error)))
}

/// Keeps the members that precede a syntax error, such as Python's `NaN`.
struct Collector<'m, 'a>(&'m mut Members<'a>);

impl<'a> Visitor<'a> for Collector<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some((name, value)) = object.next_entry::<String, _>()? {
            if matches!(&*name, "jsonrpc" | "id" | "method" | "result" | "error") {
                self.0.insert(name, value);
            }
        }
        Ok(())
    }
}
