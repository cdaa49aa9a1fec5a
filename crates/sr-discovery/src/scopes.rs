//! OAuth scopes as an OpenAPI security scheme.

use serde_json::{Value, json};
use sr_model::Url;

use crate::api::{Api, strings, text};

const SCHEME: &str = "oauth2";

/// A document names no login, so Google's is filled in, and only for an API at Google. Nobody
/// should be invited to send a Google token elsewhere.
pub(crate) fn schemes(api: &Api<'_>) -> Value {
    let is_google = Url::parse(api.root_url).is_ok_and(|url| {
        url.origin().is_secure() && url.origin().host().ends_with(".googleapis.com")
    });
    let flow = json!({
        "authorizationUrl": "https://accounts.google.com/o/oauth2/v2/auth",
        "tokenUrl": "https://oauth2.googleapis.com/token",
    });
    let flows = if is_google { json!({"authorizationCode": flow}) } else { json!({}) };
    json!({SCHEME: {"type": "oauth2", "flows": flows}})
}

/// Any one of a method's scopes is enough, so each is an alternative. A login takes the first among
/// equals: that is one named after this API, and not one that opens all of Google Cloud.
pub(crate) fn required_by(api: &Api<'_>, method: &Value) -> Value {
    let name = text(api.root, "name");
    let mut scopes: Vec<_> = strings(method, "scopes").collect();
    scopes.sort_by_cached_key(|&scope| {
        let last = scope.rsplit('/').next().unwrap_or_default();
        (last.starts_with("cloud-platform"), name.len() > last.len() || !last.contains(name), scope)
    });
    scopes.into_iter().map(|scope| json!({SCHEME: [scope]})).collect()
}
