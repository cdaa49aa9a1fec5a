//! Which other operations a server may hand a call to.

use std::collections::HashMap;

use serde_json::{Map, Value};
use sr_model::{Endpoint, Location, ToolSpec, names, wire};

use super::pattern::{Narrowed, count_slashes};
use super::{Pattern, readings, shifts_segments};
use crate::spelling::caseless;
use crate::truth::{Effort, Truth};

/// The path templates of one tool's HTTP operations.
#[derive(Debug)]
pub struct PathIndex {
    by_method: HashMap<String, Vec<Operation>>,
    /// Whether a query alone can tell two operations apart, as in `/{bucket}?acl`.
    has_queries: bool,
}

#[derive(Debug)]
struct Operation {
    endpoint: Endpoint,
    path: Pattern,
    narrowed: Narrowed,
    /// The pairs of the template's own query. An empty value stands for any.
    query: Vec<(String, String)>,
}

/// An operation that a call's URL fits.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reached {
    /// Its contract, as the index has it.
    pub endpoint: Endpoint,
    /// The variables of its path that hold what the call gave for them.
    pub kept_variables: Vec<String>,
}

impl Reached {
    fn new(endpoint: &Endpoint, called_path: &str) -> Self {
        let segments = endpoint.http.iter().flat_map(|http| http.path.split('/'));
        let shared = segments.zip(called_path.split('/')).take_while(|(own, called)| own == called);
        let variables = shared.filter_map(|(own, _)| own.strip_prefix('{')?.strip_suffix('}'));
        Self { endpoint: endpoint.clone(), kept_variables: variables.map(String::from).collect() }
    }
}

impl PathIndex {
    /// Indexes every endpoint that has a method and a path.
    pub fn new(tool: &ToolSpec) -> Self {
        let mut by_method = HashMap::<_, Vec<_>>::new();
        for operation in tool.endpoints().filter_map(Operation::new) {
            let method = operation.endpoint.http.as_ref().map(|http| http.method.clone());
            by_method.entry(method.unwrap_or_default()).or_default().push(operation);
        }
        let has_queries = by_method.values().flatten().any(|it| !it.query.is_empty());
        Self { by_method, has_queries }
    }

    /// The operations with the same method that these arguments make the URL fit, as `id: export`
    /// makes `/users/{id}` fit `/users/export`. One that every call of `endpoint` fits is less
    /// specific, and is left out; so is `endpoint` itself, unless a value such as `../7` shifts
    /// the segments of its path.
    pub fn also_reached(
        &self,
        endpoint: &Endpoint,
        arguments: &Map<String, Value>,
    ) -> Vec<Reached> {
        let Some(http) = &endpoint.http else { return Vec::new() };
        let others = self.by_method.get(&http.method);
        let Some(others) = others.filter(|_| self.has_queries || http.path.contains('{')) else {
            return Vec::new();
        };
        let mut paths = readings(endpoint, arguments);
        if paths.is_empty() {
            paths.push(caseless(super::fill(&http.path, str::to_owned).0.trim_end_matches('/')));
        }
        // The path as it is sent always fits its own template, and says nothing new then.
        let is_shifted = paths.len() > 1 && shifts_segments(endpoint, arguments);
        let paths: Vec<_> = paths.iter().map(|path| (path, count_slashes(path))).collect();
        let effort = Effort::new();
        let reached = others.iter().filter_map(|other| {
            if other.endpoint.name == endpoint.name && !is_shifted {
                return None;
            }
            let fits = |&(path, slashes): &(&String, _)| {
                other.path.matches_counted(path, slashes, &effort) != Truth::No
            };
            let last_fitting = paths.iter().rposition(fits)?;
            let own = Operation::new(endpoint.clone())?;
            let mut added = other.query.iter().filter(|pair| !own.query.contains(pair)).peekable();
            let is_narrower = || {
                other.narrowed.is_within(&own.path)
                    && !other.narrowed.includes(&own.narrowed)
                    && paths.iter().any(|(path, _)| other.narrowed.may_match(path, &effort))
            };
            let is_general =
                added.peek().is_none() && other.path.includes(&own.path) && !is_narrower();
            let is_new = !is_general || (is_shifted && last_fitting > 0);
            (is_new && added.all(|pair| sends(endpoint, arguments, pair)))
                .then(|| Reached::new(&other.endpoint, if is_shifted { "" } else { &http.path }))
        });
        reached.collect()
    }
}

impl Operation {
    fn new(endpoint: Endpoint) -> Option<Self> {
        let (path, query) = Pattern::of_template(&endpoint)?;
        let fixed = query.split('&').filter(|pair| !pair.ends_with('}')).filter_map(|pair| {
            let name = wire::pair_names(pair.as_bytes()).next()?.into_owned();
            Some((name, caseless(pair.split_once('=').unwrap_or_default().1)))
        });
        let (query, narrowed) = (fixed.collect(), Narrowed::new(&endpoint)?);
        Some(Self { endpoint, path, narrowed, query })
    }
}

/// Whether the arguments put this pair into the query.
fn sends(
    endpoint: &Endpoint,
    arguments: &Map<String, Value>,
    (name, wanted): &(String, String),
) -> bool {
    let is_wanted = |value: &Value| {
        let mut items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
        items.any(|item| wanted.is_empty() || crate::spelling::of_argument(item).contains(wanted))
    };
    let in_query = endpoint
        .parameters
        .iter()
        .filter(|it| matches!(it.location, Location::Query | Location::QueryString));
    let given = in_query.filter_map(|it| Some((&it.wire_name, arguments.get(&it.name)?)));
    let mut pairs = given
        .flat_map(|(own, value)| value.as_object().into_iter().flatten().chain([(own, value)]));
    pairs.any(|(key, value)| names::sets(key, name) && is_wanted(value))
}
