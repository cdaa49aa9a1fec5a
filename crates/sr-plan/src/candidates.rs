//! The endpoints that are considered for a clause.

use sr_model::{Effect, Endpoint, Result};

use crate::{
    Catalogue, Offer, PlanRequest, clause::Clause, draft::Draft, intent::Intent, words::Wording,
};

/// How many hits are weighed. Search gives a field's name little weight.
const WEIGHED: usize = 40;
/// How many of the best hits bring along the record that they lie under.
const WITH_RECORD: usize = 3;
/// The part of a hit's score that passes to that record.
const TO_RECORD: f64 = 0.6;

/// A draft for each candidate with its score, and whether search is confident.
pub(crate) async fn drafts<'a>(
    catalogue: &'a dyn Catalogue,
    clause: &Clause,
    request: &PlanRequest,
) -> Result<(Vec<(f64, Draft<'a>)>, bool)> {
    let found = catalogue.search(&clause.topic(), WEIGHED).await?;
    let mut scored: Vec<_> =
        found.hits.iter().map(|hit| (hit.score, hit.endpoint.clone())).collect();
    for hit in found.hits.iter().take(WITH_RECORD) {
        let Some(record) = record_above(&hit.endpoint) else { continue };
        match scored.iter_mut().find(|(_, known)| known.route() == record.route()) {
            Some((score, _)) => *score = score.max(TO_RECORD * hit.score),
            None => scored.push((TO_RECORD * hit.score, record)),
        }
    }
    let offers = scored.iter().filter_map(|(score, endpoint)| {
        Some((*score, offered(catalogue, endpoint, std::slice::from_ref(clause))?))
    });
    let offers: Vec<_> = offers.collect();
    let other_names: Vec<_> =
        offers.iter().flat_map(|(_, offer)| Wording::of(offer).name).collect();
    let draft = |(score, offer)| (score, Draft::new(offer, clause, request, &other_names));
    Ok((offers.into_iter().map(draft).collect(), found.confident))
}

/// An endpoint that can be called. Whoever chooses, a request that only asks removes nothing.
pub(crate) fn offered<'a>(
    catalogue: &'a dyn Catalogue,
    endpoint: &Endpoint,
    clauses: &[Clause],
) -> Option<Offer<'a>> {
    let only_asks = clauses.iter().all(|clause| clause.intent == Intent::Question);
    let is_out =
        endpoint.blocker().is_some() || (only_asks && endpoint.effect == Effect::Destructive);
    catalogue.offer(endpoint).filter(|_| !is_out)
}

/// `GET /repos/{id}` for `/repos/{id}/stars`: one of its fields may answer, such as a count.
fn record_above(endpoint: &Endpoint) -> Option<Endpoint> {
    let path = &endpoint.http.as_ref()?.path;
    let above = path.get(..=path.rfind("}/")?)?;
    let is_record = |other: &Endpoint| other.http.as_ref().is_some_and(|http| http.path == above);
    endpoint.tool().endpoints().find(|other| other.effect == Effect::ReadOnly && is_record(other))
}
