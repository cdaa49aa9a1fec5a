//! The request of a dry run: the names of credentials, but none of their values.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use sr_model::wire::{self, WireRequest};
use sr_model::{RequestPreview, Result};
use sr_transport::MASK;

use super::destination::Destination;
use crate::Context;

pub(crate) fn of(cx: &Context, to: &Destination, request: &WireRequest) -> Result<RequestPreview> {
    // A preview knows no principal, so it shows the first set of credentials that a call may use.
    let credentials = cx.keyring().for_calls().next().unwrap_or(cx.discovery_credentials());
    let masker = credentials.masker();
    let url = credentials.preview_target(&to.preview(request)?);
    let mut body = body(request);
    masker.json(&mut body);

    let mut preview = RequestPreview::new(&request.method, masker.text(&url), body);
    let is_replaced = |name: &str| credentials.header_names().any(|n| n.eq_ignore_ascii_case(name));
    let own = request.headers.iter().filter(|(name, _)| !is_replaced(name));
    preview.headers.extend(own.map(|(name, value)| (name.clone(), masker.text(value).into())));
    preview.headers.extend(credentials.header_names().map(|name| (name.into(), MASK.into())));
    Ok(preview)
}

fn body(request: &WireRequest) -> Value {
    let Some(bytes) = &request.body else { return Value::Null };
    let media_type = request.header("content-type").unwrap_or("application/octet-stream");
    if wire::is_json(media_type)
        && let Ok(value) = serde_json::from_slice(bytes)
    {
        return value;
    }
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => json!({"media_type": media_type, "base64": BASE64_STANDARD.encode(bytes)}),
    }
}
