//! Approvals as MCP's elicitation puts and answers them.

use rmcp::model::{
    ClientCapabilities, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, InputResponses,
};
use serde_json::Value;
use sr_model::text::visible;
use sr_ports::stores::Answer;
use sr_runtime::ApprovalRequest;
use sr_toolbox::Consent;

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
pub(crate) fn round_trip(request: &ApprovalRequest, state: String) -> InputRequiredResult {
    let prompt = InputRequest::Elicitation(ElicitRequest::new(form(request)));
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
pub(crate) fn answered(request: &ApprovalRequest, result: Option<ElicitResult>) -> Consent {
    match result.and_then(answer_of) {
        Some(answer) => Consent::Answered { digest: request.digest(), answer },
        None => Consent::Unavailable,
    }
}

/// Shows every argument, and nothing that the source wrote about itself. The form has a field so
/// that a host that accepts empty forms by itself approves nothing.
pub(crate) fn form(request: &ApprovalRequest) -> ElicitRequestParams {
    let (route, effect) = (request.route(), request.endpoint().effect);
    let arguments = format!("{:#}", Value::Object(request.arguments().clone()));
    // Where there is a choice, the media type decides what the same arguments do.
    let media_type = request.endpoint().content_types().next();
    let media_type = media_type.filter(|_| request.endpoint().variant() > 0);
    let chosen = media_type.map(|name| format!(" as {name:?}")).unwrap_or_default();
    let message =
        format!("Allow one call to {route} ({effect}){chosen}?\n\n{}", visible(&arguments));
    let form = ElicitationSchema::builder()
        .required_bool_with(APPROVE, |field| field.title("Run this call"))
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
