//! Which other operations a server may hand a call to.

use std::collections::HashMap;

use serde_json::{Map, Value};
use sr_model::{Endpoint, Location, ToolSpec, names, wire};

use super::pattern::count_slashes;
use super::{Pattern, readings};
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
    /// The pairs of the template's own query. An empty value stands for any.
    query: Vec<(String, String)>,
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
    /// specific, and is left out.
    pub fn also_reached(
        &self,
        endpoint: &Endpoint,
        arguments: &Map<String, Value>,
    ) -> Vec<Endpoint> {
        let Some(http) = &endpoint.http else { return Vec::new() };
        let others = self.by_method.get(&http.method).filter(|all| all.len() > 1);
        let Some(others) = others.filter(|_| self.has_queries || http.path.contains('{')) else {
            return Vec::new();
        };
        let mut paths = readings(endpoint, arguments);
        if paths.is_empty() {
            paths.push(caseless(super::fill(&http.path, str::to_owned).0.trim_end_matches('/')));
        }
        let paths: Vec<_> = paths.iter().map(|path| (path, count_slashes(path))).collect();
        let effort = Effort::new();
        let fitting = others.iter().filter(|other| {
            let fit = |&(path, slashes): &(&String, _)| {
                other.path.matches_counted(path, slashes, &effort)
            };
            other.endpoint.name != endpoint.name && paths.iter().any(|path| fit(path) != Truth::No)
        });
        let reached = fitting.filter_map(|other| {
            let own = Operation::new(endpoint.clone())?;
            let mut added = other.query.iter().filter(|pair| !own.query.contains(pair)).peekable();
            let is_general = added.peek().is_none() && other.path.includes(&own.path);
            let is_reached = !is_general && added.all(|pair| sends(endpoint, arguments, pair));
            is_reached.then(|| other.endpoint.clone())
        });
        reached.collect()
    }
}

impl Operation {
    fn new(endpoint: Endpoint) -> Option<Self> {
        let (path, query) = Pattern::of_template(&endpoint.http.as_ref()?.path);
        let fixed = query.split('&').filter(|pair| !pair.ends_with('}')).filter_map(|pair| {
            let name = wire::pair_names(pair.as_bytes()).next()?.into_owned();
            Some((name, caseless(pair.split_once('=').unwrap_or_default().1)))
        });
        let query = fixed.collect();
        Some(Self { endpoint, path, query })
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
