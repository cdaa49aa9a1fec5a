//! The arguments of output fields, which a caller gives by field id in one parameter.
//!
//! Recursive types have no end of ids, so that parameter's schema cannot list them. Each field that
//! a call names is looked up, and held to its own schema and to the pins.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use sr_model::text::shorten;
use sr_model::{
    Call, Endpoint, Error, ErrorCode, Location, ParameterSpec, Result, Schema, ToolSpec, names,
};
use sr_validate::{Deadline, Engine, JsonText, Options, Piece, summarize, within};

use crate::lookup::look_up;
use crate::{Fields, Hidden, Selection, ValidCall, ValidationSettings, id, input, pins};

/// How many keys the id of a field that is asked for may have.
const DEEPEST: usize = 16;

/// What each field is given, pins included, by its id.
pub(crate) type ByField = BTreeMap<String, Map<String, Value>>;

/// Refuses a call that names a hidden, undeclared or too deep field, if its request is made from
/// its fields. Do it before validation, whose messages would tell a hidden field from none.
///
/// # Errors
/// `unknown_field`, `limit_exceeded` or `invalid_arguments`.
pub fn check_named_fields(endpoint: &Endpoint, call: &Call, hidden: &Hidden) -> Result<()> {
    if !endpoint.sends_selection {
        return Ok(());
    }
    let given = given(endpoint, &call.arguments).into_iter().flat_map(Map::keys);
    let ids: Vec<_> = call.fields.iter().chain(given).cloned().collect();
    if let Some(id) = ids.iter().find(|id| id.split('.').count() > DEEPEST) {
        let message = format!("{:?} is more than {DEEPEST} fields deep", shorten(id, 200));
        return Err(Error::new(ErrorCode::LimitExceeded, message)
            .with_help("select an id on the way, and go on from it in another call"));
    }
    Selection::new(endpoint, &ids, hidden).map(drop)
}

/// Whether an output field of `tool` has an argument that a pin called `name` fixes.
pub fn is_field_argument(tool: &ToolSpec, name: &str) -> bool {
    let objects = tool.definitions().iter().filter_map(|(_, it)| it.get("properties")?.as_object());
    let mut taken = objects.flat_map(Map::values).filter_map(Schema::arguments).flat_map(declared);
    tool.endpoints().any(|it| it.field_arguments().is_some())
        && taken.any(|(argument, _)| names::same(argument, name))
}

/// The arguments that a schema of arguments declares.
pub(crate) fn declared(arguments: &Value) -> impl Iterator<Item = (&String, &Value)> {
    arguments.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn given<'a>(
    endpoint: &Endpoint,
    arguments: &'a Map<String, Value>,
) -> Option<&'a Map<String, Value>> {
    arguments.get(&endpoint.field_arguments()?.name)?.as_object()
}

/// Completes the field arguments of one call.
pub(crate) struct Completer<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) settings: &'a ValidationSettings,
    pub(crate) call: &'a ValidCall,
    /// `null` stands for a pin that has no value for this caller.
    pub(crate) pins: &'a Map<String, Value>,
    pub(crate) deadline: &'a Deadline,
}

impl Completer<'_> {
    /// The valid arguments of each field that the call names, and of those on the way to it.
    pub(crate) fn complete(&self) -> Result<ByField> {
        let (endpoint, selected) = (self.call.endpoint(), self.call.fields());
        let (fields, mut complete) = (Fields::new(endpoint), ByField::new());
        let Some(parameter) = endpoint.field_arguments() else { return Ok(complete) };
        let given = given(endpoint, self.call.arguments());
        let keys = || given.into_iter().flat_map(Map::keys);
        let ids: BTreeSet<_> = selected.iter().chain(keys()).flat_map(|id| way_to(id)).collect();
        for id in ids {
            let own = given.and_then(|all| all.get(id)?.as_object());
            let overlaps = |it: &String| id::is_within(id, it) || id::is_within(it, id);
            let completed = match selected.is_empty() || selected.iter().any(overlaps) {
                true => self.field(&fields, id, own.cloned().unwrap_or_default()),
                false => Err(invalid("the field is not selected")),
            };
            let place = || format!("`{}` for `{}`", parameter.name, id.escape_debug());
            let completed = completed.map_err(|error| error.context(place()))?;
            complete.extend((!completed.is_empty()).then(|| (id.to_owned(), completed)));
        }
        Ok(complete)
    }

    /// An id can name a field of several types. Each takes those of the arguments that it declares.
    fn field(
        &self,
        fields: &Fields<'_>,
        id: &str,
        own: Map<String, Value>,
    ) -> Result<Map<String, Value>> {
        let schemas = self.meant(fields, id, &own)?;
        if let Some(name) = own.keys().find(|name| !takes(&schemas, name)) {
            return Err(invalid(format!("there is no argument {:?}", shorten(name, 80))));
        }
        let mut all = own.clone();
        for schema in schemas {
            let parameters: Vec<_> = declared(schema)
                .map(|(name, schema)| ParameterSpec::new(name, Location::Variable, schema.clone()))
                .collect();
            pins::check_field_members(self.call.endpoint(), &parameters, &own, self.pins)?;
            let mut taken = Map::new();
            for parameter @ ParameterSpec { name, .. } in &parameters {
                let value = match pins::pin_for(parameter, self.pins) {
                    Some(pin) => Some(self.pinned(parameter, pin, &own)?),
                    None => own.get(name),
                };
                taken.extend(value.map(|value| (name.clone(), value.clone())));
            }
            if let Some(faults) = self.faults(&Value::clone(schema).into(), &json!(taken))? {
                return Err(invalid(faults));
            }
            all.append(&mut taken);
        }
        Ok(all)
    }

    /// The arguments of the field `id` in the types that it is asked of. A type that requires more
    /// than is given is passed over, if the others will do.
    fn meant<'f>(
        &self,
        fields: &'f Fields<'_>,
        id: &str,
        own: &Map<String, Value>,
    ) -> Result<Vec<&'f Value>> {
        let all = fields.argument_schemas(id)?;
        let is_set = |name: &str| {
            own.contains_key(name) || self.pins.keys().any(|pin| names::same(pin, name))
        };
        let is_met = |schema: &&Value| {
            let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
            required.filter_map(Value::as_str).all(is_set)
        };
        let met: Vec<_> = all.iter().copied().filter(is_met).collect();
        let some_take_none = || {
            let found = look_up(fields.record().0, id, false);
            found.is_some_and(|it| it.schemas.iter().any(|it| Schema::arguments(it).is_none()))
        };
        let will_do =
            own.keys().all(|name| takes(&met, name)) && (!met.is_empty() || some_take_none());
        Ok(if will_do { met } else { all })
    }

    /// The pin's value, if it can be sent. No message says anything of it.
    fn pinned<'v>(
        &self,
        ParameterSpec { name, schema, .. }: &ParameterSpec,
        pin: &'v Value,
        own: &Map<String, Value>,
    ) -> Result<&'v Value> {
        if own.contains_key(name) {
            let message = format!("`{name}` is set by the configuration and cannot be given");
            return Err(invalid(message).with_help("leave it out"));
        }
        if pin.is_null() {
            let message = format!("`{name}` is pinned, and the pin has no value for this caller");
            return Err(Error::new(ErrorCode::PolicyDenied, message));
        }
        match self.faults(schema, pin)? {
            Some(_) => {
                Err(invalid(format!("`{name}` is pinned to a value that cannot be accepted")))
            }
            None => Ok(pin),
        }
    }

    fn faults(&self, schema: &Schema, value: &Value) -> Result<Option<String>> {
        within("an argument's nesting", input::depth(value), self.settings.max_depth, "max_depth")?;
        let (piece, json) = (Piece::new(String::new(), schema), JsonText::from(value));
        let mut report = self.engine.check(&piece, json.as_str(), &Options::new(self.deadline))?;
        report.violations.append(&mut report.unenforced);
        Ok((!report.violations.is_empty()).then(|| summarize(&report.violations).join("; ")))
    }
}

fn takes(schemas: &[&Value], name: &str) -> bool {
    schemas.iter().flat_map(|it| declared(it)).any(|(declared, _)| declared == name)
}

/// The ids of the fields that lead to `id`, and that id.
fn way_to(id: &str) -> impl Iterator<Item = &str> {
    let parents = id.match_indices('.').map(|(dot, _)| id.split_at(dot).0.trim_end_matches("[]"));
    parents.chain([id])
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
        .with_help("`describe` lists the arguments of each field")
}
