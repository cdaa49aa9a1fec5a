//! An argument, or a member inside one, that may steer paging.

use serde_json::{Value, json};
use sr_model::{Endpoint, Location, ParameterSpec};

use crate::Arguments;
use crate::names::{self, fold};

const MOST_LEVELS: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub(crate) argument: String,
    members: Vec<String>,
    /// Folded: its own name, and that name after its parent's, as in `page[size]`.
    pub(crate) names: [String; 2],
    /// Its key in a URL, if it is sent in the query.
    pub(crate) query_key: Option<String>,
    pub(crate) takes_text: bool,
    pub(crate) takes_number: bool,
    pub(crate) default: Option<u64>,
    pub(crate) minimum: Option<u64>,
    /// Where its description says that counting starts.
    pub(crate) described_start: Option<u64>,
}

impl Slot {
    /// The parameter itself, or what lies in it if it is a body or an object such as `page`.
    pub(crate) fn all_of(endpoint: &Endpoint, parameter: &ParameterSpec) -> Vec<Self> {
        let mut found = Vec::new();
        let mut pending = vec![(Vec::new(), &*parameter.schema)];
        while let Some((path, schema)) = pending.pop() {
            let branches = endpoint.definitions().branches(schema);
            let slot = Self::new(parameter, path.clone(), &branches);
            let [own, _] = &slot.names;
            let is_body = path.is_empty() && parameter.location == Location::Body;
            if path.len() < MOST_LEVELS && (is_body || names::CONTAINER.has(own)) {
                let members = branches.iter().filter_map(|&it| it.get("properties")?.as_object());
                for (key, member) in members.flatten() {
                    pending.push(([&path[..], std::slice::from_ref(key)].concat(), member));
                }
            }
            found.extend((slot.takes_text || slot.takes_number).then_some(slot));
        }
        found
    }

    /// The one that a declaration names.
    pub(crate) fn named(endpoint: &Endpoint, path: &str) -> Option<Self> {
        let (parameter, members) = match endpoint.parameter(path) {
            Some(parameter) => (parameter, Vec::new()),
            None => {
                let (name, rest) = path.split_once('.')?;
                (endpoint.parameter(name)?, rest.split('.').map(str::to_owned).collect())
            }
        };
        let definitions = endpoint.definitions();
        let mut branches = definitions.branches(&parameter.schema);
        for key in &members {
            let member = branches.iter().find_map(|&it| it.get("properties")?.get(key));
            branches = member.map(|it| definitions.branches(it)).unwrap_or_default();
        }
        Some(Self::new(parameter, members, &branches))
    }

    fn new(parameter: &ParameterSpec, members: Vec<String>, branches: &[&Value]) -> Self {
        let all = |keyword: &'static str| branches.iter().filter_map(move |it| it.get(keyword));
        let is_type = |name: &str| {
            all("type")
                .any(|it| it == name || it.as_array().is_some_and(|it| it.contains(&json!(name))))
        };
        let is_untyped = all("type").chain(all("properties")).next().is_none();
        let is_other = all("enum").next().is_some()
            || all("format").any(|it| it == "date" || it == "date-time");
        let own_prose = members.is_empty().then_some(parameter.description.as_str());
        let prose = || all("description").filter_map(Value::as_str).chain(own_prose);
        let starts = [(names::FROM_ZERO, 0), (names::FROM_ONE, 1)];
        let start = starts.into_iter().find(|(said, _)| prose().any(|it| said.occur_in(it)));

        let mut steps = members.iter().rev().chain(Some(&parameter.wire_name)).map(|it| fold(it));
        let (own, parent) = (steps.next().unwrap_or_default(), steps.next().unwrap_or_default());
        let brackets: String = members.iter().map(|key| format!("[{key}]")).collect();
        Self {
            argument: parameter.name.clone(),
            names: [own.clone(), format!("{parent}{own}")],
            query_key: (parameter.location == Location::Query)
                .then(|| format!("{}{brackets}", parameter.wire_name)),
            takes_text: (is_type("string") || is_untyped) && !is_other,
            takes_number: is_type("integer") || is_type("number") || is_untyped,
            default: all("default").find_map(number),
            minimum: all("minimum").find_map(number),
            described_start: start.map(|(_, start)| start),
            members,
        }
    }

    pub(crate) fn rank(&self, among: names::Names) -> Option<usize> {
        self.names.iter().filter_map(|name| among.rank(name)).min()
    }

    /// Whether a member of a reply has its name.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    pub(crate) fn get<'a>(&self, arguments: &'a Arguments) -> Option<&'a Value> {
        let argument = arguments.get(&self.argument)?;
        self.members
            .iter()
            .try_fold(argument, |value, key| value.get(key))
            .filter(|it| !it.is_null())
    }

    /// Gives it `value`, as a number or as text, whichever it takes.
    pub(crate) fn set(&self, arguments: &mut Arguments, value: Value) {
        let mut place = arguments.entry(&self.argument).or_insert(Value::Null);
        for key in &self.members {
            if !place.is_object() {
                *place = json!({});
            }
            let Some(members) = place.as_object_mut() else { return };
            place = members.entry(key).or_insert(Value::Null);
        }
        *place = match number(&value) {
            Some(number) if !self.takes_text => number.into(),
            _ if value.is_number() && !self.takes_number => value.to_string().into(),
            _ => value,
        };
    }

    pub(crate) fn remove(&self, arguments: &mut Arguments) {
        let Some((last, parents)) = self.members.split_last() else {
            arguments.shift_remove(&self.argument);
            return;
        };
        let argument = arguments.get_mut(&self.argument);
        let parent = argument.and_then(|it| parents.iter().try_fold(it, |it, key| it.get_mut(key)));
        if let Some(members) = parent.and_then(Value::as_object_mut) {
            members.shift_remove(last);
        }
    }
}

/// A count, however it is written.
pub(crate) fn number(value: &Value) -> Option<u64> {
    let whole = || value.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| it as u64);
    value.as_u64().or_else(whole).or_else(|| value.as_str()?.parse().ok())
}
