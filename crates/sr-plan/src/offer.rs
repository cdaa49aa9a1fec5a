//! The catalogue as the planner is shown it.

use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::{Map, Value};
use sr_model::{Endpoint, ParameterSpec, Result};
use sr_policy::Verdict;
use sr_schema::{Fields, Hidden, Validators};

use crate::PlannedCall;
use crate::SearchResults;

/// What one principal may see. The planner learns of endpoints in no other way.
pub trait Catalogue: Sync {
    /// The visible endpoints that fit `text` best.
    fn search<'a>(&'a self, text: &'a str, limit: usize) -> BoxFuture<'a, Result<SearchResults>>;

    /// An endpoint, unless it is hidden or suspended.
    fn offer(&self, endpoint: &Endpoint) -> Option<Offer<'_>>;

    /// The endpoints about whose fields trusted code has said something.
    fn amended(&self) -> Vec<Offer<'_>>;

    /// The self-contained schema of an offer's arguments, cut to a size that a model can read.
    fn input_schema(&self, offer: &Offer<'_>) -> Result<Value>;

    /// Ends after `time`. It bounds the wait for a model, since this crate has no clock.
    fn sleep(&self, time: Duration) -> BoxFuture<'_, ()>;
}

/// An endpoint without its pinned arguments and hidden fields.
#[derive(Clone, Debug)]
pub struct Offer<'a> {
    pub(crate) endpoint: Endpoint,
    validators: &'a Validators,
    pub(crate) policy: Verdict,
    pins: Vec<String>,
    hidden: Hidden,
}

impl<'a> Offer<'a> {
    /// An endpoint with its tool's validators, and the most that policy would grant.
    pub fn new(endpoint: Endpoint, validators: &'a Validators, policy: Verdict) -> Self {
        Self { endpoint, validators, policy, pins: Vec::new(), hidden: Hidden::default() }
    }

    /// Takes out the arguments that `pins` name, and the `hidden` fields.
    #[must_use]
    pub fn without(self, pins: Vec<String>, hidden: Hidden) -> Self {
        Self { pins, hidden, ..self }
    }

    /// `tool.endpoint`.
    pub fn route(&self) -> &str {
        self.endpoint.route()
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = &ParameterSpec> {
        let is_pinned =
            |p: &ParameterSpec| self.pins.iter().any(|pin| sr_schema::pin_covers(pin, p));
        self.endpoint.parameters.iter().filter(move |parameter| !is_pinned(parameter))
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&ParameterSpec> {
        self.parameters().find(|parameter| parameter.name == name)
    }

    pub(crate) fn fields(&self) -> Fields<'_> {
        Fields::new(&self.endpoint).hiding(&self.hidden)
    }

    pub(crate) fn parse(&self, name: &str, text: &str) -> Value {
        sr_schema::parse_argument(&self.endpoint, name, text)
    }

    /// Holds one argument to its schema. The call path validates them all together, again.
    pub(crate) fn check(&self, name: &str, value: &Value) -> Result<()> {
        self.validators.validate_argument(&self.endpoint, name, value)
    }

    /// A call with these arguments, all fields and no reasons.
    pub(crate) fn call(&self, arguments: Map<String, Value>) -> PlannedCall {
        let missing = self.parameters().filter(|p| p.required && !arguments.contains_key(&p.name));
        PlannedCall {
            route: self.route().to_owned(),
            effect: self.endpoint.effect,
            policy: self.policy,
            missing: missing.map(|parameter| parameter.name.clone()).collect(),
            arguments,
            fields: Vec::new(),
            fingerprint: self.endpoint.fingerprint(),
            reasons: Vec::new(),
            fallbacks: Vec::new(),
        }
    }
}
