//! Approvals as MCP's elicitation puts and answers them.

use rmcp::model::{
    ClientCapabilities, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, InputResponses,
};
use serde_json::Value;
use sr_ports::stores::Answer;
use sr_toolbox::{Consent, Question};

/// The name of the prompt, and of the one field of its form.
const APPROVE: &str = "approve";

/// Whether a host can show a form. One that names no mode predates modes, and can.
pub(crate) fn shows_forms(capabilities: &ClientCapabilities) -> bool {
    capabilities
        .elicitation
        .as_ref()
        .is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// Asks in the style of protocol 2026-07-28: by a result that the host answers with a new request.
pub(crate) fn round_trip(question: &Question, state: String) -> InputRequiredResult {
    let prompt = InputRequest::Elicitation(ElicitRequest::new(form(question)));
    InputRequiredResult::new(Some([(APPROVE.to_owned(), prompt)].into()), Some(state))
}

/// The consent of a request in which prompts are round trips.
pub(crate) fn returned(state: Option<String>, responses: Option<InputResponses>) -> Consent {
    let response = responses.and_then(|mut all| all.remove(APPROVE));
    let response = response.and_then(|response| serde_json::from_value(response).ok());
    match state.zip(response.map(answer_of)) {
        Some((state, answer)) => Consent::Returned { state, answer },
        None => Consent::Askable,
    }
}

/// The consent after a prompt. One that failed or was dismissed leaves the call to be parked.
pub(crate) fn answered(question: &Question, result: Option<ElicitResult>) -> Consent {
    match result.and_then(answer_of) {
        Some(answer) => Consent::Answered { digest: question.digest(), answer },
        None => Consent::Unavailable,
    }
}

/// The form has a field so that a host that accepts empty forms by itself approves nothing.
pub(crate) fn form(question: &Question) -> ElicitRequestParams {
    let message = question.text();
    let title = if question.calls().len() == 1 { "Run this call" } else { "Run these calls" };
    let form = ElicitationSchema::builder()
        .required_bool_with(APPROVE, |field| field.title(title))
        .build_unchecked();
    ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema: form }
}

fn answer_of(result: ElicitResult) -> Option<Answer> {
    let is_ticked =
        result.content.is_some_and(|form| form.get(APPROVE) == Some(&Value::Bool(true)));
    match result.action {
        ElicitationAction::Accept if is_ticked => Some(Answer::Granted),
        ElicitationAction::Accept | ElicitationAction::Decline => Some(Answer::Refused),
        _ => None,
    }
}
