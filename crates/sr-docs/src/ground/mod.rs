//! Keeps the items of a draft that the page bears out.

mod evidence;
mod names;
mod route;

use serde::Deserialize;
use serde_json::Value;
use sr_model::{Error, ErrorCode, Result, text::shorten};

use self::evidence::Evidence;
pub(crate) use self::route::{METHODS, variables};
use crate::page::one_line;
use crate::{DraftEndpoint, DraftField, DraftParameter, Grounding, Page, Place, Reason, Rejection};

pub(crate) const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
const MAX_ITEMS: usize = 5000;
const MAX_LABEL_CHARS: usize = 80;

/// What became of a draft.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grounded {
    pub(crate) endpoints: Vec<DraftEndpoint>,
    pub(crate) rejected: Vec<Rejection>,
    pub(crate) grounding: Grounding,
}

pub(crate) fn ground(page: &Page, draft: &Value) -> Result<Grounded> {
    let endpoints = draft.get("endpoints").and_then(Value::as_array).ok_or_else(|| {
        Error::new(ErrorCode::InvalidResponse, "the model's draft has no `endpoints` list")
    })?;
    if endpoints.iter().map(items_in).sum::<usize>() > MAX_ITEMS {
        let message = format!("the model's draft has over {MAX_ITEMS} items");
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    let (evidence, mut grounded) = (Evidence::new(page), Grounded::default());
    for drafted in endpoints {
        grounded.add(&evidence, drafted);
    }
    Ok(grounded)
}

impl Grounded {
    fn add(&mut self, evidence: &Evidence, drafted: &Value) {
        let route = format!("{} {}", label(drafted, "method"), label(drafted, "path"));
        let checked = endpoint(evidence, drafted, &self.endpoints);
        // What belongs to an endpoint falls with it.
        let Some(mut endpoint) = self.judge(checked, route.clone(), items_in(drafted)) else {
            return;
        };
        for drafted in list(drafted, "parameters") {
            let checked = parameter(evidence, drafted, &endpoint);
            let item = format!("{route}: parameter {}", label(drafted, "name"));
            endpoint.parameters.extend(self.judge(checked, item, 1));
        }
        for drafted in list(drafted, "fields") {
            let checked = field(evidence, drafted, &endpoint);
            let item = format!("{route}: field {}", label(drafted, "name"));
            endpoint.fields.extend(self.judge(checked, item, 1));
        }
        self.endpoints.push(endpoint);
    }

    /// A repeat, or a credential that the page does mention, counts neither for nor against.
    fn judge<T>(&mut self, checked: Result<T, Reason>, item: String, weight: usize) -> Option<T> {
        match checked {
            Ok(_) => self.grounding.count(1, 1),
            Err(Reason::Duplicate | Reason::Credential) => {}
            Err(_) => self.grounding.count(0, weight),
        }
        checked.map_err(|reason| self.rejected.push(Rejection { item, reason })).ok()
    }
}

fn endpoint(
    evidence: &Evidence,
    drafted: &Value,
    earlier: &[DraftEndpoint],
) -> Result<DraftEndpoint, Reason> {
    let method = text(drafted, "method").to_ascii_uppercase();
    let (path, quote) = (route::template(text(drafted, "path")), text(drafted, "quote"));
    require(METHODS.contains(&&*method) && route::is_safe(&path), Reason::Malformed)?;
    evidence.check(quote, |passage| route::is_mentioned(passage, &method, &path))?;
    require(
        !variables(&path).any(|name| names::is_credential(name, Place::Path)),
        Reason::Credential,
    )?;
    let is_same = |other: &DraftEndpoint| other.method == method && other.path == path;
    require(!earlier.iter().any(is_same), Reason::Duplicate)?;
    let summary = text(drafted, "summary");
    Ok(DraftEndpoint {
        method,
        path,
        summary: evidence.check(summary, |_| true).map(|()| one_line(summary)).unwrap_or_default(),
        quote: one_line(quote),
        parameters: Vec::new(),
        returns_array: text(drafted, "returns") == "array",
        fields: Vec::new(),
    })
}

fn parameter(
    evidence: &Evidence,
    drafted: &Value,
    endpoint: &DraftEndpoint,
) -> Result<DraftParameter, Reason> {
    let mut parameter = DraftParameter::deserialize(drafted).map_err(|_| Reason::Malformed)?;
    let DraftParameter { name, place, quote, .. } = &parameter;
    let has_a_place = match place {
        Place::Path => variables(&endpoint.path).any(|variable| variable == name),
        Place::Body => endpoint.writes(),
        Place::Query | Place::Header => true,
    };
    require(has_a_place && names::is_parameter(name, *place), Reason::Malformed)?;
    evidence.check(quote, |passage| names::is_mentioned(passage, name))?;
    require(!names::is_credential(name, *place), Reason::Credential)?;
    let is_same = |other: &DraftParameter| match place {
        Place::Header => other.place == *place && other.name.eq_ignore_ascii_case(name),
        _ => other.place == *place && other.name == *name,
    };
    require(!endpoint.parameters.iter().any(is_same), Reason::Duplicate)?;
    parameter.required |= parameter.place == Place::Path;
    parameter.json_type.take_if(|name| !TYPES.contains(&name.as_str()));
    Ok(DraftParameter { quote: one_line(&parameter.quote), ..parameter })
}

fn field(
    evidence: &Evidence,
    drafted: &Value,
    endpoint: &DraftEndpoint,
) -> Result<DraftField, Reason> {
    let mut field = DraftField::deserialize(drafted).map_err(|_| Reason::Malformed)?;
    let keys = names::keys_of_field(&field.name).ok_or(Reason::Malformed)?;
    let (last, parents) = keys.split_last().ok_or(Reason::Malformed)?;
    evidence.check(&field.quote, |passage| names::is_mentioned(passage, last))?;
    let is_in_page = |key: &&str| names::is_mentioned(evidence.whole(), key);
    require(parents.iter().all(is_in_page), Reason::NotMentioned)?;
    require(!endpoint.fields.iter().any(|other| other.name == field.name), Reason::Duplicate)?;
    field.json_type.take_if(|name| !TYPES.contains(&name.as_str()));
    Ok(DraftField { quote: one_line(&field.quote), ..field })
}

fn require(holds: bool, otherwise: Reason) -> Result<(), Reason> {
    holds.then_some(()).ok_or(otherwise)
}

fn items_in(endpoint: &Value) -> usize {
    1 + list(endpoint, "parameters").len() + list(endpoint, "fields").len()
}

fn list<'a>(item: &'a Value, key: &str) -> &'a [Value] {
    item.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn text<'a>(item: &'a Value, key: &str) -> &'a str {
    item.get(key).and_then(Value::as_str).unwrap_or_default().trim()
}

fn label(item: &Value, key: &str) -> String {
    one_line(&shorten(text(item, key), MAX_LABEL_CHARS))
}
