//! OpenAPI Overlay 1.0 and 1.1: local corrections to a document, applied before it is compiled.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};
use sr_model::{Error, ErrorCode, Finding, Limits, Result, text::shorten};
use sr_resolve::{Document, Meter};

use crate::load::read::{Bound, off_thread, read_file};
use crate::settings::invalid_config;
use crate::{Context, codes};

/// As deep as a parsed document can be. Repeated copies could otherwise nest without end.
const MAX_NESTING: usize = 128;

impl Context {
    /// Reads the source's overlays and applies them. [`Context::import_document`] does this; a
    /// protocol that gets its document in another way calls it itself.
    pub async fn apply_overlays(&self, mut document: Document) -> Result<Document> {
        let (paths, steps) = (self.settings().overlays.clone(), self.limits().max_compile_steps);
        if paths.is_empty() {
            return Ok(document);
        }
        off_thread(move || {
            let meter = Meter::new(steps);
            for path in paths {
                let overlay = read(&path)?;
                document.edit(|root| apply(&overlay, root, &meter))?;
            }
            Ok(document)
        })
        .await
    }
}

/// An overlay is part of the configuration, and has the limits of a local file.
fn read(path: &Path) -> Result<Document> {
    let (name, limit) = (path.display().to_string(), Limits::LARGE.max_document_bytes);
    let bytes = read_file(path, Bound { bytes: limit, setting: "max_document_bytes", limit });
    let bytes = bytes.map_err(|error| error.context(format_args!("the overlay {name}")))?;
    Document::parse(&name, bytes, &Limits::LARGE).map_err(|error| match error.code() {
        ErrorCode::InvalidDocument => error.with_code(ErrorCode::InvalidConfig),
        _ => error,
    })
}

/// Applies the actions in order. Each one that matches nothing is a finding.
///
/// The overlay's `extends` is ignored: the source's settings alone say which document is read.
fn apply(overlay: &Document, root: &mut Value, meter: &Meter) -> Result<Vec<Finding>> {
    let version = overlay.root().get("overlay").map(Value::to_string).unwrap_or_default();
    if !["1.0", "1.1"].iter().any(|known| version.trim_start_matches('"').starts_with(known)) {
        let error = invalid_config("an overlay starts with `overlay: 1.0.0` or `overlay: 1.1.0`");
        return Err(overlay.error_at("/overlay", error));
    }
    let Some(actions) = overlay.root().get("actions").and_then(Value::as_array) else {
        return Err(overlay.error_at("/actions", invalid_config("`actions` must be a list")));
    };
    let mut findings = Vec::new();
    for (index, action) in actions.iter().enumerate() {
        let at = format!("/actions/{index}");
        let matched = perform(action, root, meter).map_err(|error| overlay.error_at(&at, error))?;
        if !matched {
            let target = action.get("target").and_then(Value::as_str).unwrap_or_default();
            let message =
                format!("the overlay's target `{}` matches nothing", shorten(target, 200));
            let mut finding = Finding::new(codes::OVERLAY_UNMATCHED, &at, message);
            (finding.document, finding.line) = (Some(overlay.name().to_owned()), overlay.line(&at));
            findings.push(finding);
        }
    }
    Ok(findings)
}

/// Performs one action, and says whether it found anything to act on.
fn perform(action: &Value, root: &mut Value, meter: &Meter) -> Result<bool> {
    let is_known = |key: &str| {
        matches!(key, "target" | "description" | "update" | "copy" | "remove")
            || key.starts_with("x-")
    };
    if let Some(key) = action.as_object().and_then(|all| all.keys().find(|key| !is_known(key))) {
        return Err(invalid_config(format!("an action has no key {key:?}"))
            .with_help("its keys are `target`, `description`, `update`, `copy` and `remove`"));
    }
    let targets = select(&path(action, "target")?, root);
    let removes = action.get("remove").is_some_and(|flag| flag == true);
    let update = match (action.get("update"), action.get("copy")) {
        _ if removes => None,
        (Some(update), None) => Some(update.clone()),
        (None, Some(_)) => match *path(action, "copy")?.query(root).all() {
            [] => return Ok(false),
            [only] => Some(only.clone()),
            _ => return Err(invalid_config("`copy` must select exactly one value")),
        },
        _ => {
            return Err(invalid_config(
                "an action needs one of `update`, `copy` and `remove: true`",
            ));
        }
    };
    let depth = update.as_ref().map_or(0, nesting);
    for pointer in &targets {
        let Some(update) = &update else {
            remove(root, pointer)?;
            continue;
        };
        if pointer.matches('/').count() + depth > MAX_NESTING {
            let message = format!("the result would nest deeper than {MAX_NESTING} levels");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        meter.spend_on(update);
        meter.check()?;
        root.pointer_mut(pointer).map_or(Ok(()), |target| update_target(target, update))?;
    }
    Ok(!targets.is_empty())
}

fn path(action: &Value, key: &str) -> Result<JsonPath> {
    let written = action.get(key).and_then(Value::as_str);
    let written =
        written.ok_or_else(|| invalid_config(format!("an action's `{key}` must be text")))?;
    JsonPath::parse(written.trim()).map_err(|why| {
        invalid_config(format!("`{key}` is not a JSONPath (RFC 9535): {why}"))
            .with_help("put a name that holds `/` or `-` in brackets, as in `$.paths['/pets']`")
    })
}

/// The pointers of what a path selects. Children come before their parents, and later items before
/// earlier ones, so that acting on one moves none that is still to come.
fn select(path: &JsonPath, root: &Value) -> Vec<String> {
    let found = path.query_located(root);
    let mut places: Vec<_> = found.locations().collect();
    places.sort_by_cached_key(|place| {
        let steps = place.iter().map(|step| match step {
            PathElement::Index(index) => (*index, ""),
            PathElement::Name(name) => (0, *name),
        });
        Reverse(steps.collect::<Vec<_>>())
    });
    places.dedup();
    places.into_iter().map(|place| place.to_json_pointer()).collect()
}

fn remove(root: &mut Value, pointer: &str) -> Result<()> {
    let Some((parent, last)) = pointer.rsplit_once('/') else {
        return Err(invalid_config("the whole document cannot be removed"));
    };
    match root.pointer_mut(parent) {
        Some(Value::Object(members)) => {
            members.shift_remove(&last.replace("~1", "/").replace("~0", "~"));
        }
        Some(Value::Array(items)) => {
            if let Some(index) = last.parse().ok().filter(|index| *index < items.len()) {
                items.remove(index);
            }
        }
        _ => {}
    }
    Ok(())
}

fn update_target(target: &mut Value, update: &Value) -> Result<()> {
    match (target, update) {
        (Value::Array(items), item) if !item.is_array() => items.push(item.clone()),
        (Value::Object(_), other) if !other.is_object() => {
            return Err(invalid_config("the target is an object, so its update must be one"));
        }
        (target, _) => merge(target, update),
    }
    Ok(())
}

/// Objects merge, lists are joined, and anything else is replaced.
fn merge(target: &mut Value, update: &Value) {
    match (target, update) {
        (Value::Object(members), Value::Object(updates)) => {
            for (name, update) in updates {
                merge(members.entry(name).or_insert(Value::Null), update);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (target, _) => target.clone_from(update),
    }
}

fn nesting(value: &Value) -> usize {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    let children = members.chain(value.as_array().into_iter().flatten());
    children.map(|child| 1 + nesting(child)).max().unwrap_or(0)
}
