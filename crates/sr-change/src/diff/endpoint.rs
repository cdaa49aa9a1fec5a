//! Compares the two contracts of one endpoint.

use serde::Serialize;
use serde_json::{Value, json};
use sr_model::{BodySpec, EndpointSpec, OutputSpec, ParameterSpec};

use super::{
    Note, Severity, child,
    keyword::Direction,
    members, paired,
    schema::{ANYTHING, Pair, Schemas},
};

pub(super) fn compare<'a>(
    path: &str,
    old: &'a EndpointSpec,
    new: &'a EndpointSpec,
    with_extras: bool,
    schemas: &mut Schemas<'a>,
) -> Vec<Note> {
    let mut comparison = Comparison { schemas, notes: Vec::new(), pairs: Vec::new() };
    let parts = ["parameters", "body", "other_bodies", "outputs", "fields"];
    let [before, now] = [old, new].map(|spec| match with_extras {
        true => spec.canonical(),
        false => spec.canonical().without_extras(),
    });
    comparison.settings(path, &before, &now, &parts);
    comparison.parameters(&child(path, "parameters"), &old.parameters, &new.parameters);
    comparison.body(child(path, "body"), old.body.as_ref(), new.body.as_ref());
    if with_extras {
        comparison.other_bodies(&child(path, "other_bodies"), old, new);
    }
    comparison.outputs(&child(path, "outputs"), old, new);
    for (id, (old, new)) in paired(&old.fields, &new.fields) {
        comparison.settings(&child(&child(path, "fields"), id), &old, &new, &[]);
    }
    let Comparison { mut notes, pairs, .. } = comparison;
    notes.extend(schemas.compare(pairs));
    notes
}

struct Comparison<'s, 'a> {
    schemas: &'s Schemas<'a>,
    notes: Vec<Note>,
    pairs: Vec<Pair<'a>>,
}

impl<'a> Comparison<'_, 'a> {
    /// Compares everything but the members that are compared `elsewhere`.
    fn settings<T: Serialize>(&mut self, path: &str, old: &T, new: &T, elsewhere: &[&str]) {
        let [old, new] = [old, new].map(|part| {
            let mut value = json!(part);
            if let Value::Object(members) = &mut value {
                members.retain(|name, _| !elsewhere.contains(&name.as_str()));
            }
            value
        });
        self.notes.extend(members(path, &old, &new));
    }

    fn parameters(&mut self, path: &str, old: &'a [ParameterSpec], new: &'a [ParameterSpec]) {
        let named = |parameter: &'a ParameterSpec| (parameter.name.as_str(), parameter);
        for (name, sides) in paired(old.iter().map(named), new.iter().map(named)) {
            let path = child(path, name);
            match sides {
                (Some(old), Some(new)) => {
                    self.settings(&path, old, new, &["schema"]);
                    self.pairs.push(Pair::new(
                        child(&path, "schema"),
                        &old.schema,
                        &new.schema,
                        Direction::Input,
                    ));
                }
                (None, Some(new)) if new.required => self.breaking(path, "added as required"),
                (None, Some(new))
                    if new.description.is_empty() && !super::prose::is_prose(name) =>
                {
                    self.added(path, &new.schema)
                }
                (None, Some(_)) => self.notes.push(Note::added(path, true)),
                (_, None) => self.breaking(path, "removed"),
            }
        }
    }

    fn other_bodies(&mut self, path: &str, old: &'a EndpointSpec, new: &'a EndpointSpec) {
        let typed = |spec: &'a EndpointSpec| {
            spec.other_bodies.iter().map(|other| (other.body.media_type.as_str(), other))
        };
        for (media_type, sides) in paired(typed(old), typed(new)) {
            let path = child(path, media_type);
            match sides {
                (Some(old), Some(new)) => {
                    self.settings(&path, old, new, &["parameters", "body"]);
                    self.parameters(&child(&path, "parameters"), &old.parameters, &new.parameters);
                    self.body(child(&path, "body"), Some(&old.body), Some(&new.body));
                }
                // It is a new way to write, which the rules on arguments were not made for.
                (None, Some(_)) => self.notes.push(Note::new(Severity::Review, path, "added")),
                (_, None) => self.breaking(path, "removed"),
            }
        }
    }

    fn body(&mut self, path: String, old: Option<&'a BodySpec>, new: Option<&'a BodySpec>) {
        match (old, new) {
            (Some(old), Some(new)) => {
                self.settings(&path, old, new, &["schema"]);
                self.pairs.push(Pair::new(
                    child(&path, "schema"),
                    &old.schema,
                    &new.schema,
                    Direction::Input,
                ));
            }
            (None, Some(new)) if new.required => self.breaking(path, "added as required"),
            (None, Some(new)) => self.added(path, &new.schema),
            (Some(_), None) => self.breaking(path, "removed"),
            (None, None) => {}
        }
    }

    fn outputs(&mut self, path: &str, old: &'a EndpointSpec, new: &'a EndpointSpec) {
        let keyed = |output: &'a OutputSpec| {
            let key = [&output.status, &output.media_type].map(|part| part.as_deref());
            (key, output.schema.as_deref().unwrap_or(&ANYTHING))
        };
        for (key, sides) in paired(old.outputs.iter().map(keyed), new.outputs.iter().map(keyed)) {
            let path =
                key.into_iter().flatten().fold(path.to_owned(), |path, key| child(&path, key));
            match sides {
                (Some(old), Some(new)) => {
                    self.pairs.push(Pair::new(path, old, new, Direction::Output))
                }
                (None, Some(new)) => self.added(path, new),
                (_, None) => self.breaking(path, "removed"),
            }
        }
    }

    fn added(&mut self, path: String, schema: &Value) {
        self.notes.push(Note::added(path, self.schemas.brings_text(schema)));
    }

    fn breaking(&mut self, path: String, message: &str) {
        self.notes.push(Note::new(Severity::Breaking, path, message));
    }
}
