//! Puts the chosen drafts together.

use sr_model::{Effect, Result};

use crate::{Catalogue, Plan, PlanRequest, PlannedCall, Unserved, draft::Draft, fallbacks};

/// Adds the calls of a draft, all or none.
pub(crate) fn add(
    plan: &mut Plan,
    draft: &Draft<'_>,
    catalogue: &dyn Catalogue,
    request: &PlanRequest,
) -> Result<()> {
    for (name, value) in request.given_to(&draft.offer) {
        draft.offer.check(&name, &value)?;
    }
    let calls = draft.calls(&request.evidence);
    if plan.calls.len() + calls.len() > request.max_calls {
        plan.unserved.push(too_many(draft.offer.route().to_owned(), request));
        return Ok(());
    }
    for call in calls {
        let call =
            PlannedCall { fallbacks: fallbacks::find(catalogue, draft, &call, request), ..call };
        let is_mergeable = |last: &&mut PlannedCall| {
            let has_fallbacks = !last.fallbacks.is_empty() || !call.fallbacks.is_empty();
            last.route == call.route
                && last.arguments == call.arguments
                && call.effect == Effect::ReadOnly
                && !has_fallbacks
        };
        match plan.calls.last_mut().filter(is_mergeable) {
            Some(last) => absorb(last, call),
            None => plan.calls.push(call),
        }
    }
    Ok(())
}

pub(crate) fn too_many(text: String, request: &PlanRequest) -> Unserved {
    Unserved { text, reason: format!("the plan may have at most {} calls", request.max_calls) }
}

/// Makes one read answer for two.
fn absorb(kept: &mut PlannedCall, other: PlannedCall) {
    let wants_everything = kept.fields.is_empty() || other.fields.is_empty();
    for (own, more) in [(&mut kept.fields, other.fields), (&mut kept.reasons, other.reasons)] {
        let new: Vec<_> = more.into_iter().filter(|item| !own.contains(item)).collect();
        own.extend(new);
    }
    if wants_everything {
        kept.fields.clear();
    }
}
