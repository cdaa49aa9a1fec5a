//! Getting a person's answer: from the host's prompt, or from a parked call.
//!
//! Nobody waits inside a call. One that needs an answer stops, the question is put, and the call
//! starts again from the top, so that it meets whatever rules and contract are in force by then.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::model::{
    ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputRequest, InputRequiredResult, InputResponses,
};
use serde_json::Value;
use sr_model::{Fingerprint, Result, text::visible};
use sr_ports::stores::{Answer, ApprovalStore, ParkedCall};
use sr_runtime::{Approval, ApprovalRequest, Approver, BoxFuture};

use crate::{random_token, short_hash};

/// The name of the prompt, and of the one field of its form.
const APPROVE: &str = "approve";

/// What a request brings to an approval. Tool arguments can never make one of these.
#[derive(Clone)]
pub(crate) enum Consent {
    /// Nobody can be asked, so the call is parked.
    Unavailable,
    /// The host can put a question to its user.
    Askable,
    /// The user answered a prompt that this process put for the call with this digest.
    Prompted { digest: Fingerprint, answer: Answer },
    /// The host came back with an answer, and with the state of a [`Desk::round_trip`].
    /// There is no answer if the user dismissed the prompt.
    Returned { state: String, answer: Option<Answer> },
}

impl Consent {
    /// The consent of a request in which prompts are round trips.
    pub(crate) fn returned(state: Option<String>, responses: Option<InputResponses>) -> Self {
        let response = responses.and_then(|mut all| all.remove(APPROVE));
        let response = response.and_then(|response| serde_json::from_value(response).ok());
        match state.zip(response.map(answer_of)) {
            Some((state, answer)) => Self::Returned { state, answer },
            None => Self::Askable,
        }
    }

    /// The consent after a prompt. One that failed or was dismissed leaves the call to be parked.
    pub(crate) fn prompted(request: &ApprovalRequest, result: Option<ElicitResult>) -> Self {
        match result.and_then(answer_of) {
            Some(answer) => Self::Prompted { digest: request.digest(), answer },
            None => Self::Unavailable,
        }
    }
}

/// Answers for one start of one call.
#[derive(Clone)]
pub(crate) struct Desk {
    pub(crate) store: Arc<dyn ApprovalStore>,
    pub(crate) lifetime: Duration,
    pub(crate) consent: Consent,
    /// Set when the call stopped so that the host can ask.
    pub(crate) question: Arc<OnceLock<ApprovalRequest>>,
}

impl Approver for Desk {
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>> {
        Box::pin(async {
            Ok(match (self.answer(request).await?, &self.consent) {
                (Some(Answer::Granted), _) => Approval::Granted,
                (Some(Answer::Refused), _) => Approval::Refused,
                (None, Consent::Askable | Consent::Returned { answer: Some(_), .. }) => {
                    self.question.get_or_init(|| request.clone());
                    Approval::Unanswered
                }
                (
                    None,
                    Consent::Unavailable | Consent::Prompted { .. } | Consent::Returned { .. },
                ) => {
                    let id = id_of(&random_token()?);
                    Approval::Pending(self.park(request, id, request.digest().to_string()).await?)
                }
            })
        })
    }
}

impl Desk {
    /// Asks by a result that the host answers with a new request, perhaps to another replica.
    /// The question is parked under a secret, so that its answer fits one call and counts once.
    pub(crate) async fn round_trip(
        &self,
        request: &ApprovalRequest,
    ) -> Result<InputRequiredResult> {
        let state = random_token()?;
        let digest = sealed(request, &state);
        self.park(request, id_of(&digest), digest).await?;
        let prompt = InputRequest::Elicitation(ElicitRequest::new(prompt(request)));
        Ok(InputRequiredResult::new(Some([(APPROVE.to_owned(), prompt)].into()), Some(state)))
    }

    async fn answer(&self, request: &ApprovalRequest) -> Result<Option<Answer>> {
        match &self.consent {
            Consent::Prompted { digest, answer } if *digest == request.digest() => {
                Ok(Some(*answer))
            }
            Consent::Returned { state, answer } => {
                let digest = sealed(request, state);
                // A dismissed prompt is closed too, so that the call is not listed twice.
                self.store.answer(&id_of(&digest), answer.unwrap_or(Answer::Refused)).await?;
                Ok(self.store.spend(&digest).await?.filter(|_| answer.is_some()))
            }
            Consent::Unavailable | Consent::Askable | Consent::Prompted { .. } => {
                self.store.spend(&request.digest().to_string()).await
            }
        }
    }

    async fn park(&self, request: &ApprovalRequest, id: String, digest: String) -> Result<String> {
        let arguments = Value::Object(request.arguments().clone());
        let mut call = ParkedCall::new(id, digest, request.route(), arguments, self.lifetime);
        call.subject = request.principal().map(|principal| principal.subject().to_owned());
        let parked = self.store.park(call).await?;
        tracing::info!(route = parked.route, approval_id = parked.id, "call awaits approval");
        Ok(parked.id)
    }
}

fn sealed(request: &ApprovalRequest, state: &str) -> String {
    short_hash(&format!("{} {state}", request.digest()), 64)
}

/// Short enough to type.
fn id_of(secret: &str) -> String {
    short_hash(secret, 12)
}

/// Shows every argument, and nothing that the source wrote about itself. The form has a field so
/// that a host that accepts empty forms by itself approves nothing.
pub(crate) fn prompt(request: &ApprovalRequest) -> ElicitRequestParams {
    let (route, effect) = (request.route(), request.endpoint().effect);
    let arguments = format!("{:#}", Value::Object(request.arguments().clone()));
    let message = format!("Allow one call to {route} ({effect})?\n\n{}", visible(&arguments));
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
