//! Asking somebody about one exact call.

use std::fmt;

use futures::future::{self, BoxFuture};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sr_model::{Effect, Endpoint, Error, ErrorCode, Fingerprint, RequestPreview, Result};
use sr_schema::ValidCall;

use crate::{BindingDigests, Decision, Principal};

/// Answers for the calls that need approval. Failing means no.
///
/// A closure `Fn(&ApprovalRequest) -> Approval` is one; [`AsyncApprover`] wraps an async closure.
pub trait Approver: Send + Sync {
    /// Answers for one call. An earlier answer never covers a later call.
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>>;
}

impl<F: Fn(&ApprovalRequest) -> Approval + Send + Sync> Approver for F {
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>> {
        Box::pin(future::ok(self(request)))
    }
}

/// Makes an [`Approver`] of a closure that returns a future.
#[derive(Clone, Copy, Debug)]
pub struct AsyncApprover<F>(pub F);

impl<F, A> Approver for AsyncApprover<F>
where
    F: Fn(ApprovalRequest) -> A + Send + Sync,
    A: Future<Output = Result<Approval>> + Send + 'static,
{
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>> {
        Box::pin((self.0)(request.clone()))
    }
}

/// An [`Approver`]'s answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Approval {
    /// This one call may run.
    Granted,
    /// The call fails with `approval_denied`.
    Refused,
    /// The call waits under this id. It fails with `approval_required` and an `approval_id`.
    Pending(String),
    /// Nobody can be asked. The call fails with `approval_required`.
    Unanswered,
    /// As `Granted`, and the audit says by whom and when.
    GrantedBy {
        /// The subject of whoever answered, if that is known. The audit shows its pseudonym.
        approver: Option<String>,
        /// When they answered, in milliseconds since the Unix epoch.
        at_ms: u64,
        /// What they wrote about it, which the audit keeps.
        comment: Option<String>,
    },
    /// As `Refused`, and the audit says by whom and when.
    RefusedBy {
        /// The subject of whoever answered, if that is known. The audit shows its pseudonym.
        approver: Option<String>,
        /// When they answered, in milliseconds since the Unix epoch.
        at_ms: u64,
        /// What they wrote about it, which the audit keeps.
        comment: Option<String>,
    },
}

impl Approval {
    pub(crate) fn into_result(self, endpoint: &Endpoint, decision: &Decision) -> Result<()> {
        match self {
            Self::Granted | Self::GrantedBy { .. } => Ok(()),
            Self::Refused | Self::RefusedBy { .. } => {
                let message = format!("approval for `{}` was refused", endpoint.route());
                Err(Error::new(ErrorCode::ApprovalDenied, message))
            }
            Self::Pending(id) => Err(decision
                .refusal(endpoint)
                .with_help(format!("once a person has granted `{id}`, make the same call again"))
                .with_detail("approval_id", id)),
            Self::Unanswered => Err(decision.refusal(endpoint)),
        }
    }
}

/// Which allowed calls need approval, besides those that an `ask` rule names.
/// It never lets a denied call run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ApprovalMode {
    /// No others.
    #[default]
    Rules,
    /// Every call that is not read-only.
    Writes,
    /// Every call.
    All,
}

impl ApprovalMode {
    pub(crate) fn covers(self, effect: Effect) -> bool {
        match self {
            Self::Rules => false,
            Self::Writes => effect != Effect::ReadOnly,
            Self::All => true,
        }
    }
}

/// The exact call that an [`Approver`] is asked about.
#[derive(Clone)]
pub struct ApprovalRequest {
    endpoint: Endpoint,
    arguments: Map<String, Value>,
    principal: Option<Principal>,
    decision: Decision,
    binding: Fingerprint,
    preview: RequestPreview,
    digest: Fingerprint,
    earlier_digest: Option<Fingerprint>,
}

impl ApprovalRequest {
    pub(crate) fn new(
        call: &ValidCall,
        principal: Option<&Principal>,
        decision: &Decision,
        binding: BindingDigests,
        preview: RequestPreview,
    ) -> Self {
        let endpoint = call.endpoint().clone();
        let arguments = crate::caller_arguments(call);
        // A preview may hold a request id or a multipart boundary, so most are left out. Another
        // media type is another variant, whose fingerprint is its own.
        let digest_through = |binding: Fingerprint| {
            let (route, contract) = (endpoint.route(), endpoint.fingerprint());
            let mut exact = json!([route, call.arguments(), principal, contract, binding]);
            if !call.files().is_empty() {
                // Names and media types are sent too.
                exact = json!([exact, arguments]);
            }
            if endpoint.sends_selection {
                // Which fields are selected, and which hidden, decides what the upstream runs.
                exact = json!([exact, call.fields(), call.field_arguments(), preview.body]);
            }
            Fingerprint::of("approval", &exact)
        };
        let BindingDigests { identity, settings, earlier_identity } = binding;
        let (first, full) = (digest_through(identity), endpoint.full_fingerprint());
        let digest = match settings.is_some() || full != endpoint.fingerprint() {
            true => Fingerprint::of("approval", &json!([first, full, settings])),
            false => first,
        };
        let earlier = earlier_identity.map_or(first, digest_through);
        Self {
            arguments,
            principal: principal.cloned(),
            decision: decision.clone(),
            digest,
            earlier_digest: Some(earlier).filter(|earlier| *earlier != digest),
            endpoint,
            binding: identity,
            preview: call.without_file_content(preview),
        }
    }

    /// The route that would be called.
    pub fn route(&self) -> &str {
        self.endpoint.route()
    }

    /// Its contract, with its effect and fingerprint.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The caller's arguments, without the pinned ones. A file is its name, size and digest.
    pub fn arguments(&self) -> &Map<String, Value> {
        &self.arguments
    }

    /// Who the call is made for.
    pub fn principal(&self) -> Option<&Principal> {
        self.principal.as_ref()
    }

    /// Why approval is needed.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// The identity of the approved destination and credentials.
    pub fn binding(&self) -> Fingerprint {
        self.binding
    }

    /// The request that would be sent: pinned values are in it, credentials are masked.
    pub fn preview(&self) -> &RequestPreview {
        &self.preview
    }

    /// The same for two calls exactly when their route, arguments (pinned ones too), media type,
    /// principal, contract, binding and its settings are, also in another process.
    pub fn digest(&self) -> Fingerprint {
        self.digest
    }

    /// The digest under which version 0.1 stored an approval of this call, if that is another.
    /// It covers less, so look for it only after [`digest`](Self::digest), and store nothing under it.
    pub fn earlier_digest(&self) -> Option<Fingerprint> {
        self.earlier_digest
    }

    pub(crate) fn failed(&self, cause: Error) -> Error {
        let message = format!("asking for approval of `{}` failed: {cause}", self.route());
        Error::new(ErrorCode::ApprovalDenied, message).with_source(cause)
    }
}

impl fmt::Debug for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ApprovalRequest({}, {})", self.route(), self.digest)
    }
}
