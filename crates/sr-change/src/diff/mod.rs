//! What changed between two contracts, and how much it matters.

mod endpoint;
mod keyword;
mod prose;
mod schema;
mod structure;

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sr_model::{
    Effect, Endpoint, Fingerprint, ToolSpec,
    text::{pointer_token, shorten},
};

use self::schema::Schemas;

const LONGEST_QUOTATION: usize = 120;

/// The changes from one contract to another, gravest first.
///
/// It is empty exactly when the two have the same full fingerprint.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Diff(Vec<Change>);

/// One difference. A change in a shared definition is one change, however many routes use it.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// How much it matters to the worst-affected route.
    pub severity: Severity,
    /// Where it is, as a pointer such as `/definitions/Order/properties/total`.
    pub path: String,
    /// What happened there.
    pub message: String,
    /// The routes that it affects; none for a change to the tool's own text or kind.
    pub routes: Vec<String>,
}

/// How much a change matters, in rising order.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// No caller can be harmed by it.
    Compatible,
    /// Text that a model reads is new or changed, or there is a new read-only endpoint.
    Review,
    /// A caller may fail or be misled, or the change is not understood.
    Breaking,
    /// An effect, destination or credential changed, or a new endpoint is not read-only.
    Security,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Diff {
    /// Compares two contracts of one source.
    pub fn between(old: &ToolSpec, new: &ToolSpec) -> Self {
        let mut ledger = Ledger::default();
        // A contract that is older than full fingerprints says nothing of what only they cover.
        let is_full = !old.predates_full_fingerprint() && !new.predates_full_fingerprint();
        let identity = if is_full { Endpoint::full_fingerprint } else { Endpoint::fingerprint };
        if old.fingerprint() == new.fingerprint()
            && (!is_full || old.full_fingerprint() == new.full_fingerprint())
        {
            return Self::default();
        }
        let about = |t: &ToolSpec| json!({"kind": t.kind(), "title": t.title(), "description": t.description()});
        ledger.record(None, &members("", &about(old), &about(new)));
        for gone in old.endpoints().filter(|endpoint| new.endpoint(&endpoint.name).is_none()) {
            let path = child("/endpoints", &gone.name);
            ledger.record(Some(gone.route()), &[Note::new(Severity::Breaking, path, "removed")]);
        }
        let mut schemas = Schemas::new(old.definitions(), new.definitions());
        let endpoints: Vec<_> = new.endpoints().map(|now| (old.endpoint(&now.name), now)).collect();
        for (before, now) in &endpoints {
            let path = child("/endpoints", &now.name);
            let mut notes = match before {
                Some(before) if identity(before) == identity(now) => continue,
                Some(before) => endpoint::compare(&path, before, now, is_full, &mut schemas),
                None => {
                    let is_read = now.effect == Effect::ReadOnly;
                    let severity = if is_read { Severity::Review } else { Severity::Security };
                    vec![Note::new(
                        severity,
                        &path,
                        format!("added, with the effect {}", now.effect),
                    )]
                }
            };
            if notes.is_empty() && old.kind() == new.kind() {
                notes.push(Note::new(
                    Severity::Breaking,
                    path,
                    "changed in a way that is not understood",
                ));
            }
            ledger.record(Some(now.route()), &notes);
        }
        let mut changes: Vec<_> = ledger.0.into_values().collect();
        changes.sort_by(|a, b| (b.severity, &a.path).cmp(&(a.severity, &b.path)));
        Self(changes)
    }

    /// The changes, gravest first.
    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The gravest severity, unless nothing changed.
    pub fn severity(&self) -> Option<Severity> {
        self.0.first().map(|change| change.severity)
    }
}

/// A change as one route sees it.
#[derive(Clone)]
struct Note {
    severity: Severity,
    path: String,
    message: String,
}

impl Note {
    fn new(severity: Severity, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity, path: path.into(), message: message.into() }
    }

    /// Something optional that appeared. Only the text that comes with it can do harm.
    fn added(path: String, brings_text: bool) -> Self {
        if brings_text {
            Self::new(Severity::Review, path, "added, with text that a model reads")
        } else {
            Self::new(Severity::Compatible, path, "added")
        }
    }

    /// A value that appeared, went or became another.
    fn of_values(
        severity: Severity,
        path: String,
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Self {
        let quote = |value: &Value| shorten(&value.to_string(), LONGEST_QUOTATION).into_owned();
        let message = match (old.map(quote), new.map(quote)) {
            (Some(old), Some(new)) => format!("changed from {old} to {new}"),
            (None, Some(new)) => format!("set to {new}"),
            (_, None) => "removed".to_owned(),
        };
        Self::new(severity, path, message)
    }
}

/// The changes so far, by path and message.
#[derive(Default)]
struct Ledger(IndexMap<(String, String), Change>);

impl Ledger {
    fn record(&mut self, route: Option<&str>, notes: &[Note]) {
        for Note { severity, path, message } in notes.iter().cloned() {
            let key = (path.clone(), message.clone());
            let change =
                self.0.entry(key).or_insert(Change { severity, path, message, routes: Vec::new() });
            change.severity = change.severity.max(severity);
            if change.routes.last().map(String::as_str) != route {
                change.routes.extend(route.map(str::to_owned));
            }
        }
    }
}

/// The differences between two serialised parts of a contract that hold no schema.
///
/// A member that is added to the model later is `breaking` until it is listed here.
fn members(path: &str, old: &Value, new: &Value) -> Vec<Note> {
    let severity = |name: &str, now: Option<&Value>| match name {
        "kind" | "effect" | "http" | "source_name" | "servers" | "auth" => Severity::Security,
        "spanning_variables" if now.is_some() => Severity::Security,
        "response_headers" => Severity::Review,
        "title" | "summary" | "description" | "aliases" | "tags" => Severity::Review,
        "deprecated" | "annotations" => Severity::Review,
        "blocked" if now.is_none() => Severity::Review,
        "required" if now == Some(&Value::Bool(false)) => Severity::Compatible,
        _ => Severity::Breaking,
    };
    let changed = paired_members(old, new).filter(|(_, (old, new))| !same(*old, *new));
    changed
        .map(|(name, (old, new))| Note::of_values(severity(name, new), child(path, name), old, new))
        .collect()
}

/// What stands under one key before and after.
type Sides<T> = (Option<T>, Option<T>);

fn paired<K: std::hash::Hash + Eq, T>(
    old: impl IntoIterator<Item = (K, T)>,
    new: impl IntoIterator<Item = (K, T)>,
) -> impl Iterator<Item = (K, Sides<T>)> {
    let mut pairs: IndexMap<_, _> =
        old.into_iter().map(|(key, item)| (key, (Some(item), None))).collect();
    for (key, item) in new {
        pairs.entry(key).or_insert((None, None)).1 = Some(item);
    }
    pairs.into_iter()
}

fn paired_members<'a>(
    old: &'a Value,
    new: &'a Value,
) -> impl Iterator<Item = (&'a str, Sides<&'a Value>)> {
    let members =
        |value: &'a Value| value.as_object().into_iter().flatten().map(|(k, v)| (k.as_str(), v));
    paired(members(old), members(new))
}

/// Equality as fingerprints see it, where `1` is `1.0`.
fn same(old: Option<&Value>, new: Option<&Value>) -> bool {
    old == new || old.map(identity) == new.map(identity)
}

fn identity(value: &Value) -> Fingerprint {
    Fingerprint::of("diff", value)
}

fn child(path: &str, key: &str) -> String {
    format!("{path}/{}", pointer_token(key))
}
