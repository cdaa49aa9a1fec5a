//! Fields as a view over an endpoint's output schemas.

mod listing;

use indexmap::IndexMap;
use serde_json::{Value, json};
use sr_model::{
    Endpoint, Error, ErrorCode, FieldSpec, Result, Schema, names,
    text::{closest, shorten},
};

use crate::{
    Hidden,
    field_arguments::declared,
    hidden::ANYWHERE,
    id::{self, Segment},
    lookup::{Found, look_up},
    occurrences::is_anywhere,
    place::{Place, address},
};

const LONGEST_ID: usize = 1024;
const MOST_NESTED_ARRAYS: usize = 4;
const FIELDS_COMPARED: usize = 500;

/// The selectable fields of an endpoint, found on demand from its declared and amended schemas.
#[derive(Clone, Debug)]
pub struct Fields<'a> {
    endpoint: &'a Endpoint,
    hidden: Hidden,
    /// The addresses of the [hidden declarations](Hidden::declarations).
    absent: Vec<usize>,
    pins: Vec<String>,
    /// For each field that an amendment adds, a schema of a record that has it.
    added: Vec<Value>,
}

impl<'a> Fields<'a> {
    /// All of an endpoint's fields.
    pub fn new(endpoint: &'a Endpoint) -> Self {
        let added = endpoint.fields.iter().filter(|(id, _)| id.len() <= LONGEST_ID);
        let added = added.filter_map(|(id, field)| Some(record_with(id, field.schema.as_deref()?)));
        let (hidden, absent, pins) = Default::default();
        Self { endpoint, hidden, absent, pins, added: added.collect() }
    }

    /// Makes the `hidden` fields look as if they did not exist.
    #[must_use]
    pub fn hiding(mut self, hidden: &Hidden) -> Self {
        self.hidden = hidden.clone();
        self.absent = hidden.declarations(self.endpoint).into_iter().map(address).collect();
        self
    }

    /// Leaves out the arguments of fields that these pins fix.
    #[must_use]
    pub fn pinning(mut self, pins: &[String]) -> Self {
        self.pins = pins.to_vec();
        self
    }

    /// The schema of the arguments that a caller can give the field `id`.
    pub fn arguments(&self, id: &str) -> Result<Value> {
        let (mut properties, mut required) = (serde_json::Map::new(), Vec::new());
        for (name, (schema, is_required)) in self.open_arguments(&self.find(id)?.schemas) {
            properties.insert(name.to_owned(), schema.clone());
            required.extend(is_required.then_some(name));
        }
        Ok(json!({"type": "object", "properties": properties, "required": required}))
    }

    /// The arguments of the field `id`, in each type that gives it some.
    pub(crate) fn argument_schemas(&self, id: &str) -> Result<Vec<&Value>> {
        let mut schemas: Vec<_> =
            self.find(id)?.schemas.into_iter().filter_map(Schema::arguments).collect();
        schemas.dedup();
        Ok(schemas)
    }

    /// Each argument that is not pinned, with its schema and whether it is required.
    fn open_arguments<'s>(&self, field: &[&'s Value]) -> IndexMap<&'s str, (&'s Value, bool)> {
        let mut open = IndexMap::new();
        let schemas = field.iter().filter(|_| self.endpoint.sends_selection);
        for arguments in schemas.filter_map(|it| Schema::arguments(it)) {
            let required = arguments.get("required").and_then(Value::as_array);
            for (name, schema) in declared(arguments) {
                if !self.pins.iter().any(|pin| names::same(pin, name)) {
                    open.entry(name.as_str()).or_insert((schema, false)).1 |=
                        required.is_some_and(|all| all.iter().any(|it| it == name));
                }
            }
        }
        open
    }

    /// At most `limit` fields, shallowest first. A recursive schema is listed once along a path.
    pub fn list(&self, limit: usize) -> Vec<FieldSpec> {
        self.listing(Vec::new(), self.record().0, limit)
    }

    /// Like [`Fields::list`], for the fields inside the field `id`.
    pub fn under(&self, id: &str, limit: usize) -> Result<Vec<FieldSpec>> {
        let Found { path, schemas, .. } = self.find(id)?;
        let place = Place::new(self.endpoint.definitions(), schemas).without(&self.absent);
        Ok(self.listing(path, place, limit))
    }

    /// The field `id`, however deep it lies, or a key of a map or a free-form object.
    /// Any other id is an `unknown_field` error.
    pub fn get(&self, id: &str) -> Result<FieldSpec> {
        let ((record, is_list), found) = (self.record(), self.find(id)?);
        let schema = self.schema_of(&found);
        Ok(self.spec(&record, found, schema, is_list, usize::MAX))
    }

    /// Whether there is a field `id`, however deep it lies. Like an id in `hide`, it may start
    /// with `**.` or [name a type](Hidden::declarations). A key of a map counts only below a
    /// declared field, since any name would be one.
    pub fn contains(&self, id: &str) -> bool {
        if self.endpoint.sends_selection
            && !Hidden::new([id]).declarations(self.endpoint).is_empty()
        {
            return true;
        }
        if let Some(end) = id.strip_prefix(ANYWHERE) {
            return look_up(self.record().0, end, false).is_some()
                || is_anywhere(self.endpoint, end);
        }
        let first = |found: Found<'_>| found.path.first()?.key().map(str::to_owned);
        self.look_up(id).and_then(first).is_some_and(|key| !self.record().0.member(&key).is_empty())
    }

    /// Whether these keys, through any arrays, lead to a declared field.
    pub(crate) fn declares(&self, keys: &[String]) -> bool {
        let mut place = self.record().0;
        keys.iter().all(|key| {
            let levels = std::iter::successors(Some(place.clone()), |it| Some(it.items()));
            let schemas = levels.take(MOST_NESTED_ARRAYS + 1).flat_map(|it| it.member(key));
            place = place.to(schemas.collect::<Vec<_>>());
            !place.is_empty()
        })
    }

    /// The ways that may lead to the field `id` from a record of the result.
    pub(crate) fn paths(&self, id: &str) -> Result<Vec<Vec<Segment>>> {
        Ok(self.find(id)?.paths())
    }

    /// The place whose members are the top-level fields, and whether a root array leads to it.
    pub(crate) fn record(&self) -> (Place<'_>, bool) {
        let schemas = success_schemas(self.endpoint).chain(&self.added);
        let mut root = Place::new(self.endpoint.definitions(), schemas).without(&self.absent);
        let items = root.items();
        let is_list = !items.is_empty();
        root.branches.extend(items.branches);
        (root, is_list)
    }

    fn look_up(&self, id: &str) -> Option<Found<'_>> {
        if id.len() > LONGEST_ID || self.hidden.hides(id) {
            return None;
        }
        look_up(self.record().0, id, false).or_else(|| look_up(self.record().0, id, true))
    }

    fn find(&self, id: &str) -> Result<Found<'_>> {
        self.look_up(id).ok_or_else(|| {
            let known = self.breadth_first(Vec::new(), self.record().0, FIELDS_COMPARED);
            let known: Vec<_> = known.iter().map(|found| id::of(&found.path)).collect();
            let help = match closest(id, known.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if known.is_empty() => "it declares no fields, so select none".to_owned(),
                None => "`describe` lists its fields".to_owned(),
            };
            let (route, id) = (self.endpoint.route(), shorten(id, 200));
            let message = format!("`{route}` has no field `{}`", id.escape_debug());
            Error::new(ErrorCode::UnknownField, message).with_help(help)
        })
    }
}

/// The schemas of successful results. Beside a declared success, `default` describes errors.
pub(crate) fn success_schemas(endpoint: &Endpoint) -> impl Iterator<Item = &Value> {
    let is_default = |output: &sr_model::OutputSpec| output.status.as_deref() == Some("default");
    let only_default = endpoint.outputs.iter().all(is_default);
    let outputs = endpoint.outputs.iter().filter(move |output| only_default || !is_default(output));
    outputs.filter_map(|output| output.schema.as_deref())
}

/// A schema that accepts what any of `schemas` does.
pub(crate) fn any_of(mut schemas: Vec<&Value>) -> Value {
    schemas.dedup();
    match schemas.as_slice() {
        [only] => (*only).clone(),
        several => json!({"anyOf": several}),
    }
}

/// The schema of a record whose field `id` has `schema`.
fn record_with(id: &str, schema: &Value) -> Value {
    id.rsplit('.').fold(schema.clone(), |inner, step| {
        let key = step.trim_end_matches("[]");
        let arrays = 0..(step.len() - key.len()) / 2;
        let member = arrays.fold(inner, |items, _| json!({"type": "array", "items": items}));
        json!({"type": "object", "properties": {key: member}})
    })
}
