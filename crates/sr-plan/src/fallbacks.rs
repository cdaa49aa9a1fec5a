//! Reads that can stand in for another, fixed when the plan is made.
//!
//! Only trusted code gives a field a semantic id, so no source can make itself a fallback.

use serde_json::{Map, Value};
use sr_model::{Effect, FieldSpec};
use sr_policy::Verdict;

use crate::{Catalogue, Offer, PlanRequest, PlannedCall, draft::Draft, fields::FieldPool};

/// The calls that would answer the same question as `call`, which was made from `draft`.
pub(crate) fn find(
    catalogue: &dyn Catalogue,
    draft: &Draft<'_>,
    call: &PlannedCall,
    request: &PlanRequest,
) -> Vec<PlannedCall> {
    let wanted: Vec<_> = draft.answering.iter().filter(|field| !field.identifier).collect();
    let has_meanings = !wanted.is_empty() && wanted.iter().all(|field| field.semantic_id.is_some());
    if call.effect != Effect::ReadOnly || !has_meanings || !call.missing.is_empty() {
        return Vec::new();
    }
    let offers = catalogue.amended().into_iter().filter(|offer| {
        let endpoint = &offer.endpoint;
        endpoint.effect == Effect::ReadOnly
            && endpoint.blocker().is_none()
            && offer.policy != Verdict::Deny
            && offer.route() != call.route
    });
    let fallbacks = offers.filter_map(|offer| {
        let arguments = carry_over(&draft.offer, &call.arguments, &offer)?;
        let pool = FieldPool::of(&offer);
        let same =
            wanted.iter().map(|field| pool.all().find(|own| means_same(own, field)).cloned());
        let same: Vec<_> = same.collect::<Option<_>>()?;
        request.evidence.check(&same).ok()?;
        let reason = |(own, field): (&FieldSpec, &&FieldSpec)| {
            format!("`{}` stands for `{}`", own.id, field.id)
        };
        let fallback = PlannedCall {
            fields: pool.with_identifiers(&same),
            reasons: same.iter().zip(&wanted).map(reason).collect(),
            ..offer.call(arguments)
        };
        fallback.missing.is_empty().then_some(fallback)
    });
    fallbacks.take(request.max_fallbacks).collect()
}

fn means_same(a: &FieldSpec, b: &FieldSpec) -> bool {
    (&a.semantic_id, &a.unit, &a.qualifiers) == (&b.semantic_id, &b.unit, &b.qualifiers)
}

/// Every argument must carry over under its name; without one, the question would be another.
fn carry_over(
    from: &Offer<'_>,
    arguments: &Map<String, Value>,
    to: &Offer<'_>,
) -> Option<Map<String, Value>> {
    let carried = arguments.iter().map(|(name, value)| {
        let wire_name = &from.parameter(name)?.wire_name;
        let parameter = to.parameter(name).or_else(|| to.parameter(wire_name))?;
        to.check(&parameter.name, value).ok()?;
        Some((parameter.name.clone(), value.clone()))
    });
    carried.collect()
}
