//! Asks an analyzer, and projects its answer onto the contracts.
//!
//! One fault refuses the whole answer: the rest of it may depend on the faulty part.

use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, Result, text::shorten};
use sr_ports::models::{AnalysisRequest, EndpointOffer, ProposedCall};
use sr_search::language::spellings;

use crate::{Catalogue, Offer, PlanRequest, clause::Clause, decision::describe, draft::Draft};

const FIELDS_OFFERED: usize = 40;
const MOST_FIELDS: usize = 100;

/// All that the analyzer is shown. The caller's own arguments are no part of it.
pub(crate) fn question(
    catalogue: &dyn Catalogue,
    offers: &[Offer<'_>],
    request: &PlanRequest,
) -> Result<AnalysisRequest> {
    let mut question = AnalysisRequest::default();
    question.query.clone_from(&request.query);
    question.max_calls = request.max_calls;
    for offer in offers {
        let mut shown = EndpointOffer::default();
        shown.route = offer.route().to_owned();
        shown.description = describe(&offer.endpoint);
        shown.effect = offer.endpoint.effect;
        shown.input_schema = catalogue.input_schema(offer)?;
        shown.fields = offer.fields().list(FIELDS_OFFERED).into_iter().map(|f| f.id).collect();
        question.endpoints.push(shown);
    }
    Ok(question)
}

/// A draft for each proposed call.
pub(crate) fn project<'a>(
    proposed: Vec<ProposedCall>,
    offers: &[Offer<'a>],
    request: &PlanRequest,
) -> Result<Vec<Draft<'a>>> {
    if proposed.len() > request.max_calls {
        let most = request.max_calls;
        return Err(malformed(format!("it has {} calls, of at most {most}", proposed.len())));
    }
    let clause = Clause::whole(&request.query);
    let mut drafts = Vec::<Draft<'_>>::new();
    for call in proposed {
        let offer = offers.iter().find(|offer| offer.route() == call.route).ok_or_else(|| {
            let message = format!("the route {:?} was not offered", shorten(&call.route, 200));
            Error::new(ErrorCode::UnknownRoute, message)
        })?;
        let reasons = reasons(&call.arguments, request);
        let arguments = arguments(offer, call.arguments, request)?;
        let mut draft =
            Draft::new(offer.clone(), &clause, request, &[]).with_arguments(arguments, reasons);
        if call.fields.len() > MOST_FIELDS {
            return Err(malformed(format!("it selects more than {MOST_FIELDS} fields")));
        }
        if !call.fields.is_empty() {
            draft.answering.clear();
        }
        for id in &call.fields {
            let field = offer.fields().get(id)?;
            draft.answering.extend((!draft.answering.contains(&field)).then_some(field));
        }
        let is_same =
            |d: &Draft<'_>| d.offer.route() == call.route && d.arguments == draft.arguments;
        if drafts.iter().any(is_same) {
            return Err(malformed(format!("it has the same call to `{}` twice", call.route)));
        }
        drafts.push(draft);
    }
    Ok(drafts)
}

/// The proposed arguments, each declared and valid, under the caller's own.
fn arguments(
    offer: &Offer<'_>,
    mut proposed: Map<String, Value>,
    request: &PlanRequest,
) -> Result<Map<String, Value>> {
    let given = request.given_to(offer);
    for (name, value) in proposed.iter().filter(|(name, _)| !given.contains_key(*name)) {
        if offer.parameter(name).is_none() {
            let message = format!("`{}` has no argument {:?}", offer.route(), shorten(name, 80));
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        offer.check(name, value)?;
    }
    proposed.extend(given);
    Ok(proposed)
}

/// Points out the values that the request does not spell. They may be worked out, or made up.
fn reasons(proposed: &Map<String, Value>, request: &PlanRequest) -> Vec<String> {
    let said = spellings(&request.query);
    let is_said = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        spellings(&text).iter().all(|word| said.contains(word))
    };
    let own = proposed.iter().filter(|(name, _)| request.given_names().all(|given| given != *name));
    let unsaid =
        own.filter(|(_, value)| (value.is_string() || value.is_number()) && !is_said(value));
    let unsaid = unsaid.map(|(name, _)| format!("the value of `{name}` is not in the request"));
    ["the analyzer proposed it".to_owned()].into_iter().chain(unsaid).collect()
}

fn malformed(message: String) -> Error {
    Error::new(ErrorCode::InvalidResponse, message)
}
