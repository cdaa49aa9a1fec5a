//! What a person is asked to approve.

use serde_json::{Value, json};
use sr_model::text::visible;
use sr_model::{Error, ErrorCode, Fingerprint};
use sr_ports::stores::ParkedCall;
use sr_runtime::{ApprovalRequest, Verdict};

use crate::to_json;

/// The longest text of a batch that is put as a prompt. Hosts cut or hide longer ones.
const MAX_BATCH_TEXT_BYTES: usize = 24_000;

/// One call, or all the calls of a batch, which one answer covers.
#[derive(Clone, Debug)]
pub struct Question {
    calls: Vec<ApprovalRequest>,
    is_batch: bool,
    digest: Fingerprint,
}

impl Question {
    /// The `route` of a parked batch. Its `arguments` are `{"calls": […]}`, and each of those has
    /// `route`, `effect`, `arguments` and `request`.
    pub const BATCH_ROUTE: &str = "batch";

    pub(crate) fn single(call: ApprovalRequest) -> Self {
        Self { digest: call.digest(), calls: vec![call], is_batch: false }
    }

    pub(crate) fn batch(calls: Vec<ApprovalRequest>) -> Self {
        let digests: Vec<_> = calls.iter().map(ApprovalRequest::digest).collect();
        Self { digest: Fingerprint::of("batch approval", &json!(digests)), calls, is_batch: true }
    }

    /// Every call in order, also those of a batch that would need no approval by themselves.
    pub fn calls(&self) -> &[ApprovalRequest] {
        &self.calls
    }

    /// Stands for exactly these calls in this order. Give it back with the answer.
    pub fn digest(&self) -> Fingerprint {
        self.digest
    }

    /// The question in words. It shows every argument, and nothing that a source wrote about itself.
    pub fn text(&self) -> String {
        if let Some(call) = self.only_call() {
            let arguments = format!("{:#}", Value::Object(call.arguments().clone()));
            return format!("Allow one call to {}?\n\n{}", title(call), visible(&arguments));
        }
        // JSON on one line, so that no argument can pose as another call.
        let lines = self.calls.iter().zip(1..).map(|(call, number): (_, usize)| {
            format!("\n{number}. {} {}", title(call), visible(&to_json(call.arguments())))
        });
        let (count, lines) = (self.calls.len(), lines.collect::<String>());
        let calls = if count == 1 { "call" } else { "calls" };
        format!("Allow this batch of {count} {calls}, in this order?\n{lines}")
    }

    pub(crate) fn only_call(&self) -> Option<&ApprovalRequest> {
        self.calls.first().filter(|_| !self.is_batch)
    }

    /// The first call that needs approval.
    pub(crate) fn cause(&self) -> Option<&ApprovalRequest> {
        self.calls.iter().find(|call| call.decision().verdict() != Verdict::Allow)
    }

    pub(crate) fn fits_a_prompt(&self) -> bool {
        !self.is_batch || self.text().len() <= MAX_BATCH_TEXT_BYTES
    }

    pub(crate) fn route(&self) -> &str {
        self.only_call().map_or(Self::BATCH_ROUTE, ApprovalRequest::route)
    }

    pub(crate) fn subject(&self) -> Option<String> {
        Some(self.calls.first()?.principal()?.subject().to_owned())
    }

    /// The error while nobody has answered.
    pub(crate) fn unanswered(&self) -> Error {
        let error = match self.cause() {
            Some(call) => call.decision().refusal(call.endpoint()),
            None => Error::new(ErrorCode::ApprovalRequired, "approval is needed"),
        };
        if self.is_batch { error.context("the batch waits") } else { error }
    }

    /// Writes what an approver needs to see into a parked call.
    pub(crate) fn show_in(&self, parked: &mut ParkedCall) {
        parked.reason = self.cause().map(|call| call.decision().to_string());
        parked.request = self.only_call().map(|call| call.preview().clone());
        let entry = |call: &ApprovalRequest| {
            let (route, effect) = (call.route(), call.endpoint().effect);
            json!({"route": route, "effect": effect, "arguments": call.arguments(), "request": call.preview()})
        };
        parked.arguments = match self.only_call() {
            Some(call) => Value::Object(call.arguments().clone()),
            None => json!({"calls": self.calls.iter().map(entry).collect::<Vec<_>>()}),
        };
    }
}

fn title(call: &ApprovalRequest) -> String {
    let endpoint = call.endpoint();
    // Where there is a choice, the media type decides what the same arguments do.
    let media_type = endpoint.content_types().next().filter(|_| endpoint.variant() > 0);
    let chosen = media_type.map(|name| format!(" as {name:?}")).unwrap_or_default();
    format!("{} ({}){chosen}", call.route(), endpoint.effect)
}
