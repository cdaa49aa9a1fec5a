//! What an operator wants to know about the tools and the rules.

use std::collections::BTreeSet;

use serde::Serialize;
use sr_model::{
    AuthRequirement, Effect, Endpoint, Error, Finding, FindingCode, Fingerprint, Result,
};

use crate::entry::{Entry, declares_field};
use crate::registry::Registry;
use crate::{Drift, Router};

const HIDDEN_ELSEWHERE: FindingCode = FindingCode::new("hidden_elsewhere");
const IMPORT_FAILED: FindingCode = FindingCode::new("import_failed");
const PIN_OUT_OF_REACH: FindingCode = FindingCode::new("pin_out_of_reach");
const UNMATCHED_COST: FindingCode = FindingCode::new("unmatched_cost");

/// Endpoints and compatibility reports, whatever any principal may see.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The tools, sorted by name.
    pub tools: Vec<ToolReport>,
    /// The sources that could not be imported.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<FailedSource>,
}

/// One tool of an [`Inspection`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolReport {
    /// The name that starts its routes.
    pub name: String,
    /// The kind of source.
    pub kind: String,
    /// Its contract.
    pub fingerprint: Fingerprint,
    /// The credentials that its document asks for, without their scopes.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub auth: BTreeSet<AuthRequirement>,
    /// A change of its source that waits to be accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Drift>,
    /// Its endpoints.
    pub endpoints: Vec<EndpointReport>,
    /// Everything that was repaired, skipped or refused.
    pub findings: Vec<Finding>,
}

/// One endpoint of an [`Inspection`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EndpointReport {
    /// `tool.endpoint`.
    pub route: String,
    /// The source's own name for it.
    pub name: String,
    /// Its HTTP method, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Its path template, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What a call does to the world.
    pub effect: Effect,
    /// Whether its validators compile, its required arguments can be encoded and its pins applied.
    pub callable: bool,
    /// Whether it has an approved destination.
    pub bound: bool,
    /// Its contract.
    pub fingerprint: Fingerprint,
}

/// A source that could not be imported.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FailedSource {
    /// Its name.
    pub name: String,
    /// Why.
    pub error: Error,
}

impl Router {
    /// Reports on one tool or on all. It compiles every validator.
    ///
    /// # Errors
    /// For a named tool: `unknown_route`, or the error of its import.
    pub fn inspect(&self, name: Option<&str>) -> Result<Inspection> {
        let registry = self.snapshot();
        if let Some(name) = name {
            return Ok(Inspection {
                tools: vec![report(&registry, registry.entry(name)?)],
                failed: vec![],
            });
        }
        let failed = self.failures().into_iter().map(|(name, error)| FailedSource { name, error });
        let tools = registry.entries().map(|entry| report(&registry, entry));
        Ok(Inspection { tools: tools.collect(), failed: failed.collect() })
    }

    /// Finds sources that failed, and rules and prices that match nothing.
    /// Each finding points into the configuration, as in `/policy/0`.
    pub fn check(&self) -> Vec<Finding> {
        let registry = self.snapshot();
        let failed = self.failures().into_iter().chain(self.unread()).map(|(name, error)| {
            Finding::new(IMPORT_FAILED, format!("/sources/{name}"), error.message())
        });
        let endpoints: Vec<_> = registry.entries().flat_map(|e| e.tool().endpoints()).collect();
        let exists = |name: &&str| registry.source(name).is_some() || registry.find(name).is_some();
        let unpriced = self.0.settings.budget.priced().filter(|name| !exists(name)).map(|name| {
            let message = format!("the budget prices `{name}`, which is no source and no route");
            Finding::new(UNMATCHED_COST, "/budget/costs", message)
        });
        failed.chain(registry.policy().lint(&endpoints, declares_field)).chain(unpriced).collect()
    }

    /// Advice about a configuration that works as written, but may not do what was meant.
    /// Unlike a finding of [`Router::check`], a note is no reason to fail.
    pub fn notes(&self) -> Vec<Finding> {
        let registry = self.snapshot();
        let endpoints: Vec<_> = registry.entries().flat_map(|e| e.tool().endpoints()).collect();
        let pins = endpoints.iter().filter_map(|endpoint| pin_out_of_reach(&registry, endpoint));
        let hidden = registry.entries().flat_map(|entry| hidden_elsewhere(entry));
        registry.policy().notes(&endpoints).into_iter().chain(pins).chain(hidden).collect()
    }
}

/// For each id in a source's `hide`, the other places where a field of that name is returned.
fn hidden_elsewhere(entry: &Entry) -> impl Iterator<Item = Finding> {
    const MOST_LISTED: usize = 10;
    let (tool, hidden) = (entry.tool(), &entry.contract.hidden);
    hidden.ids().filter_map(move |id| {
        let places = tool.endpoints().flat_map(|endpoint| {
            let places = hidden.other_places(&endpoint, id).into_iter();
            places.map(move |place| format!("`{place}` of `{}`", endpoint.route()))
        });
        let mut places: Vec<_> = places.take(MOST_LISTED + 1).collect();
        if let Some(last) = places.get_mut(MOST_LISTED) {
            "and more".clone_into(last);
        }
        let name = id.rsplit('.').next().filter(|_| !places.is_empty())?;
        let message = format!(
            "`{id}` is hidden, but `{name}` is still returned as {}; `**.{name}` hides it everywhere",
            places.join(", ")
        );
        let pointer = format!("/sources/{}/hide", tool.name());
        Some(Finding::new(HIDDEN_ELSEWHERE, pointer, message))
    })
}

fn pin_out_of_reach(registry: &Registry, endpoint: &Endpoint) -> Option<Finding> {
    let error = registry.rules(endpoint)?.check_pin_reach().err()?;
    let pointer = format!("/sources/{}/pin", endpoint.tool().name());
    Some(Finding::new(PIN_OUT_OF_REACH, pointer, error.message()).on_route(endpoint.route()))
}

fn report(registry: &Registry, entry: &Entry) -> ToolReport {
    let tool = entry.tool();
    let (mut findings, mut auth) = (entry.contract.findings.clone(), BTreeSet::new());
    let mut inspect = |endpoint: Endpoint| {
        let checked = entry.contract.validators.check(&endpoint);
        let pin = pin_out_of_reach(registry, &endpoint);
        let callable = checked.callable && endpoint.blocker().is_none() && pin.is_none();
        findings.extend(checked.findings.into_iter().chain(pin));
        let asked = endpoint.auth.iter().flatten();
        auth.extend(asked.map(|asked| AuthRequirement::new(&asked.name, asked.scheme.clone())));
        EndpointReport {
            route: endpoint.route().to_owned(),
            name: endpoint.source_name.clone(),
            method: endpoint.http.as_ref().map(|http| http.method.clone()),
            path: endpoint.http.as_ref().map(|http| http.path.clone()),
            effect: endpoint.effect,
            callable,
            bound: entry.binding.invoker().ready(&endpoint).is_ok(),
            fingerprint: endpoint.fingerprint(),
        }
    };
    let endpoints = tool.endpoints().map(&mut inspect).collect();
    let (name, kind) = (tool.name().to_owned(), tool.kind().to_owned());
    let drift = entry.pending.as_ref().map(|pending| pending.drift.clone());
    ToolReport { name, kind, fingerprint: tool.fingerprint(), auth, drift, endpoints, findings }
}

impl EndpointReport {
    /// `callable` and `bound` in words: `ready`, `unbound` or `not callable`.
    pub fn state(&self) -> &'static str {
        match (self.callable, self.bound) {
            (false, _) => "not callable",
            (true, false) => "unbound",
            (true, true) => "ready",
        }
    }
}
