//! Getting a person's answer: from a prompt, or from a parked call.
//!
//! Nobody waits inside a call. One that needs an answer stops, the question is put, and the call
//! starts again from the top, so that it meets whatever rules and contract are in force by then.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use sr_model::{Fingerprint, Result};
use sr_ports::stores::{Answer, ParkedCall, SignedAnswer};
use sr_runtime::{Approval, ApprovalRequest, Approver, BoxFuture};

use crate::dispatch::Context;
use crate::{Question, Toolbox, random_token, seconds, short_hash};

/// What a request brings to an approval. Never make one from anything that a model wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Consent {
    /// Nobody can be asked, so the call is parked.
    Unavailable,
    /// The user can be asked, so the call stops with [`Step::Ask`](crate::Step::Ask).
    Askable,
    /// The user answered a question that this process put.
    Answered {
        /// The [digest](Question::digest) of what they were asked about.
        digest: Fingerprint,
        /// What they said.
        answer: Answer,
    },
    /// A host came back with its user's answer to [`Toolbox::open_prompt`].
    Returned {
        /// What that method returned.
        state: String,
        /// `None` if the user dismissed the prompt, and the call is then parked.
        answer: Option<Answer>,
    },
}

impl Toolbox {
    /// Notes a question whose answer will come with a new request, perhaps to another replica.
    /// The secret that it returns makes the answer fit this one call, and count once.
    ///
    /// # Errors
    /// `storage_failed`.
    pub async fn open_prompt(&self, question: &Question) -> Result<String> {
        let state = random_token()?;
        let digest = prompt_digest(question, &state);
        let mut prompt = self.parked(question, id_of(&digest), digest);
        prompt.is_prompt = true;
        self.approvals().park(prompt).await.map(|_| state)
    }

    async fn park(&self, question: &Question) -> Result<String> {
        let mut call =
            self.parked(question, id_of(&random_token()?), question.digest().to_string());
        question.show_in(&mut call);
        let new_id = call.id.clone();
        let parked = self.approvals().park(call).await;
        let parked = parked.inspect_err(|cause| tracing::warn!(%cause, "a call was not parked"))?;
        tracing::info!(route = parked.route, approval_id = parked.id, "call awaits approval");
        if let Some(listener) =
            self.0.settings.parking_listener.as_ref().filter(|_| parked.id == new_id)
        {
            listener.tell(&parked);
        }
        Ok(parked.id)
    }

    fn parked(&self, question: &Question, id: String, digest: String) -> ParkedCall {
        let lifetime = seconds(self.0.settings.approval_seconds);
        let mut call = ParkedCall::new(id, digest, question.route(), Value::Null, lifetime);
        call.subject = question.subject();
        call
    }
}

/// Answers for one start of one call or batch, from its consent and the store.
pub(crate) struct StoredApprovals {
    toolbox: Toolbox,
    consent: Consent,
    /// Set when the call stopped so that the user can be asked.
    pub(crate) question: Arc<OnceLock<Question>>,
}

impl StoredApprovals {
    pub(crate) fn new(context: &Context) -> Self {
        let (toolbox, consent) = (context.toolbox.clone(), context.consent.clone());
        Self { toolbox, consent, question: Arc::default() }
    }

    pub(crate) async fn decide(&self, question: &Question) -> Result<Approval> {
        if let Some(signed) = self.answer(question).await? {
            return Ok(approval_of(signed));
        }
        let can_ask =
            matches!(self.consent, Consent::Askable | Consent::Returned { answer: Some(_), .. });
        if can_ask && question.fits_a_prompt() {
            self.question.get_or_init(|| question.clone());
            return Ok(Approval::Unanswered);
        }
        self.toolbox.park(question).await.map(Approval::Pending)
    }

    async fn answer(&self, question: &Question) -> Result<Option<SignedAnswer>> {
        let store = self.toolbox.approvals();
        let by_caller = |answer| SignedAnswer::new(answer, question.subject());
        match &self.consent {
            // A no holds even if the contract changed while the user was asked.
            Consent::Answered { digest, answer }
                if *digest == question.digest() || *answer == Answer::Refused =>
            {
                Ok(Some(by_caller(*answer)))
            }
            Consent::Returned { state, answer } => {
                let digest = prompt_digest(question, state);
                let signed = by_caller(answer.unwrap_or(Answer::Refused));
                store.sign(&id_of(&digest), signed.clone()).await?;
                // Somebody else may have answered first. Their no counts, and their yes does not.
                let spent = store.spend_signed(&digest).await?.filter(|_| answer.is_some());
                Ok(spent.map(|first| if first.answer == Answer::Refused { first } else { signed }))
            }
            Consent::Unavailable | Consent::Askable | Consent::Answered { .. } => {
                let answer = store.spend_signed(&question.digest().to_string()).await?;
                let earlier = question.only_call().and_then(ApprovalRequest::earlier_digest);
                match earlier.filter(|_| answer.is_none()) {
                    Some(earlier) => store.spend_signed(&earlier.to_string()).await,
                    None => Ok(answer),
                }
            }
        }
    }
}

impl Approver for StoredApprovals {
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>> {
        Box::pin(async { self.decide(&Question::single(request.clone())).await })
    }
}

fn approval_of(signed: SignedAnswer) -> Approval {
    let (approver, comment) = (signed.answered_by, signed.comment);
    match (signed.answer, signed.answered_at_ms) {
        (Answer::Granted, Some(at_ms)) => Approval::GrantedBy { approver, at_ms, comment },
        (Answer::Refused, Some(at_ms)) => Approval::RefusedBy { approver, at_ms, comment },
        (Answer::Granted, None) => Approval::Granted,
        (Answer::Refused, None) => Approval::Refused,
    }
}

fn prompt_digest(question: &Question, state: &str) -> String {
    short_hash(&format!("{} {state}", question.digest()), 64)
}

/// Short enough to type.
fn id_of(secret: &str) -> String {
    short_hash(secret, 12)
}
