//! What the root of a document says about all its methods.

use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, Result};
use sr_resolve::Document;

/// Whether a document's root claims to be a Discovery document, of whatever version.
pub fn recognises(root: &Value) -> bool {
    root.get("discoveryVersion").is_some() || text(root, "kind").starts_with("discovery#")
}

pub(crate) struct Api<'d> {
    pub(crate) root: &'d Value,
    /// The only server. Paths start from it, since those of uploads lie outside the service's.
    pub(crate) root_url: &'d str,
    /// Without a slash at either end.
    pub(crate) service_path: &'d str,
    /// Whether every JSON request and reply is wrapped in `{"data": …}`.
    pub(crate) wraps_data: bool,
}

impl<'d> Api<'d> {
    /// Refuses a document whose outline is unsound.
    pub(crate) fn of(document: &'d Document) -> Result<Self> {
        let root = document.root();
        let refuse = |key: &str, message: &str, help: &str| {
            let error = Error::new(ErrorCode::InvalidDocument, message).with_help(help);
            Err(document.error_at(&format!("/{key}"), error))
        };
        let help = "give the Discovery document of one API";
        if text(root, "kind") == "discovery#directoryList" {
            let help = "give the `discoveryRestUrl` of one of its `items`";
            return refuse("kind", "this is the directory of APIs", help);
        }
        let version = root.get("discoveryVersion");
        if !recognises(root) || version.is_some_and(|version| version != "v1") {
            return refuse("discoveryVersion", "`discoveryVersion` is not \"v1\"", help);
        }
        let is_other =
            |key, is_it: fn(&Value) -> bool| member(root, key).is_some_and(|v| !is_it(v));
        for key in ["resources", "methods", "schemas", "parameters"] {
            if is_other(key, Value::is_object) {
                return refuse(key, &format!("`{key}` is not an object"), help);
            }
        }
        for key in ["rootUrl", "servicePath", "basePath"] {
            if is_other(key, Value::is_string) {
                return refuse(key, &format!("`{key}` is not a string"), help);
            }
        }
        let path_key =
            if member(root, "servicePath").is_some() { "servicePath" } else { "basePath" };
        Ok(Self {
            root,
            root_url: text(root, "rootUrl"),
            service_path: text(root, path_key).trim_matches('/'),
            wraps_data: strings(root, "features").any(|feature| feature == "dataWrapper"),
        })
    }

    /// A method's `path` from the root URL.
    pub(crate) fn full_path(&self, path: &str) -> String {
        match (path.starts_with('/'), self.service_path) {
            (true, _) => path.to_owned(),
            (false, "") => format!("/{path}"),
            (false, service) => format!("/{service}/{path}"),
        }
    }
}

/// A member that is there and is not null.
pub(crate) fn member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    object.get(key).filter(|value| !value.is_null())
}

pub(crate) fn text<'v>(object: &'v Value, key: &str) -> &'v str {
    object.get(key).and_then(Value::as_str).unwrap_or_default()
}

pub(crate) fn flag(object: &Value, key: &str) -> bool {
    object.get(key) == Some(&Value::Bool(true))
}

pub(crate) fn strings<'v>(object: &'v Value, key: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    object.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

pub(crate) fn entries<'v>(
    object: &'v Value,
    key: &str,
) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
    object.get(key).and_then(Value::as_object).into_iter().flat_map(Map::iter)
}
