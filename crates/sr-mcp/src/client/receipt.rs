//! What a transport records about one request.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::{ClientJsonRpcMessage, GetExtensions};
use sr_model::{Error, Outcome};
use tokio::sync::SetOnce;

/// Travels with a request, so that its transport can say what became of it. A server could forge
/// anything that rode in a message, and rmcp's errors do not say whether a request was written.
#[derive(Clone, Default)]
pub(super) struct Receipt(Arc<State>);

#[derive(Default)]
struct State {
    may_write: bool,
    is_sent: AtomicBool,
    failure: SetOnce<Error>,
}

impl Receipt {
    /// For a request that may change something at the server, or for one that cannot.
    pub(super) fn new(may_write: bool) -> Self {
        Self(Arc::new(State { may_write, ..State::default() }))
    }

    /// The receipt of a message that is about to be written.
    pub(super) fn sending(message: &ClientJsonRpcMessage) -> Self {
        let receipt = match message {
            ClientJsonRpcMessage::Request(request) => request.request.extensions().get::<Self>(),
            _ => None,
        };
        let receipt = receipt.cloned().unwrap_or_default();
        receipt.0.is_sent.store(true, Ordering::SeqCst);
        receipt
    }

    pub(super) fn may_write(&self) -> bool {
        self.0.may_write
    }

    pub(super) fn outcome(&self) -> Outcome {
        if self.0.is_sent.load(Ordering::SeqCst) { Outcome::Unknown } else { Outcome::NotSent }
    }

    pub(super) fn fail(&self, error: Error) -> Error {
        let _ = self.0.failure.set(error.clone());
        error
    }

    pub(super) async fn failure(&self) -> Error {
        self.0.failure.wait().await.clone()
    }
}
