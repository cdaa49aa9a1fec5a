//! A view, as the planner needs it.

use std::time::Duration;

use serde_json::Value;
use sr_model::{Endpoint, Result};
use sr_plan::{Catalogue, Offer, SearchResults};
use sr_ports::BoxFuture;

use crate::{Search, View};

/// What one endpoint of a shortlist may take of a model's context.
const SCHEMA_BYTES: usize = 2_500;
/// What it may take if that is needed to show every argument, and every variant of a body.
const MOST_SCHEMA_BYTES: usize = 16_000;

pub(super) struct Visible<'a>(pub(super) &'a View);

impl Catalogue for Visible<'_> {
    fn search<'a>(&'a self, text: &'a str, limit: usize) -> BoxFuture<'a, Result<SearchResults>> {
        Box::pin(async move {
            let (found, mut results) =
                (self.0.search(Search::new(text).limit(limit)).await?, SearchResults::default());
            results.hits = found.hits.iter().map(|hit| sr_plan::Hit::clone(hit)).collect();
            results.confident = found.confident;
            Ok(results)
        })
    }

    fn offer(&self, endpoint: &Endpoint) -> Option<Offer<'_>> {
        let principal = self.0.principal();
        let target = self.0.registry.rules(endpoint)?;
        if !target.is_visible(principal) || target.is_suspended() {
            return None;
        }
        let pins = target.entry.pins_of(endpoint).map(|(name, _)| name.clone()).collect();
        let (validators, policy) = (&target.entry.contract.validators, target.best_case(principal));
        let offer = Offer::new(endpoint.clone(), validators, policy.verdict());
        Some(offer.without(pins, target.hidden(principal)))
    }

    fn amended(&self) -> Vec<Offer<'_>> {
        let endpoints = self.0.registry.entries().flat_map(|entry| entry.tool().endpoints());
        endpoints.filter(|it| !it.fields.is_empty()).filter_map(|it| self.offer(&it)).collect()
    }

    fn input_schema(&self, offer: &Offer<'_>) -> Result<Value> {
        self.0.input_schema_within(offer.route(), SCHEMA_BYTES, MOST_SCHEMA_BYTES)
    }

    fn sleep(&self, time: Duration) -> BoxFuture<'_, ()> {
        Box::pin(async move { tokio::time::sleep(time).await })
    }
}
