//! An approved way to send a contract's calls.

use std::{fmt, sync::Arc};

use serde_json::json;
use sr_model::{Endpoint, Fingerprint, RawOutput, RequestPreview, Result, ToolSpec};
use sr_policy::{Authorized, BindingDigests, Principal};
use sr_schema::{Deadline, Hidden, Reply, Selection, ValidCall};

use crate::{BoxFuture, CallContext};

/// An approved destination with its credentials, issued for one contract.
#[derive(Clone)]
pub struct Binding {
    tool: ToolSpec,
    digests: BindingDigests,
    invoker: Arc<dyn Invoker>,
}

impl Binding {
    /// Binds `tool` to `invoker`. `identity` tells destinations apart and holds no secret.
    pub fn new(tool: &ToolSpec, identity: Fingerprint, invoker: Arc<dyn Invoker>) -> Self {
        Self { tool: tool.clone(), digests: BindingDigests::new(identity), invoker }
    }

    /// The same destination and credentials, issued for another contract.
    #[must_use]
    pub fn reissued(&self, tool: &ToolSpec) -> Self {
        Self { tool: tool.clone(), ..self.clone() }
    }

    /// Names the identity that version 0.1 gave it, so that approvals stored then are found.
    #[must_use]
    pub fn with_earlier_identity(mut self, earlier: Fingerprint) -> Self {
        self.digests.earlier_identity = Some(earlier).filter(|it| *it != self.identity());
        self
    }

    /// Names the values that steer its calls and that its identity leaves out, such as the header
    /// `X-Env: staging`. An approval is void once one of them changes. Those whose names suggest
    /// a credential are skipped, so that an approval outlives a rotation.
    #[must_use]
    pub fn with_settings<'a>(
        mut self,
        settings: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        const CREDENTIALS: [&str; 11] = [
            "auth",
            "bearer",
            "cookie",
            "credential",
            "jwt",
            "key",
            "pass",
            "secret",
            "session",
            "signature",
            "token",
        ];
        let named = settings.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value));
        let steering =
            named.filter(|(name, _)| !CREDENTIALS.iter().any(|word| name.contains(word)));
        let steering: Vec<_> = steering.collect();
        self.digests.settings =
            (!steering.is_empty()).then(|| Fingerprint::of("settings", &json!(steering)));
        self
    }

    /// What an approval covers of it.
    pub fn digests(&self) -> BindingDigests {
        self.digests
    }

    /// The contract that it was issued for. It is stale for any other.
    pub fn tool(&self) -> &ToolSpec {
        &self.tool
    }

    /// The identity of the destination and credentials.
    pub fn identity(&self) -> Fingerprint {
        self.digests.identity
    }

    /// What sends the calls.
    pub fn invoker(&self) -> &Arc<dyn Invoker> {
        &self.invoker
    }
}

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Binding({}, {})", self.tool.name(), self.identity())
    }
}

/// Sends calls to one destination.
///
/// Everything that it returns is free of secrets. It makes one attempt and never retries: it marks
/// an error [`transient`](sr_model::Error::transient) when the router may, and gives each error
/// the [`Outcome`](sr_model::Outcome) of the call.
pub trait Invoker: Send + Sync {
    /// Makes one attempt.
    fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>>;

    /// Makes one attempt. This is what the router calls, and by default it is [`Invoker::invoke`].
    ///
    /// Implement it to use the context, or to answer with bytes or a next page. `invoke` can then
    /// be [`invoke_without_context`].
    fn invoke_with<'a>(
        &'a self,
        call: &'a Authorized,
        _context: CallContext<'a>,
    ) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(async { self.invoke(call).await.map(Reply::from) })
    }

    /// Fails with `unbound` if this endpoint has no approved destination.
    fn ready(&self, _endpoint: &Endpoint) -> Result<()> {
        Ok(())
    }

    /// Fails with `policy_denied` if it has no credentials for this principal.
    fn serves(&self, _principal: Option<&Principal>) -> Result<()> {
        Ok(())
    }

    /// Fails as a call would if the login that it needs is missing or has ended.
    ///
    /// The router runs it only before it asks for an approval, which such a call would waste.
    fn check_credentials<'a>(
        &'a self,
        _endpoint: &'a Endpoint,
        _principal: Option<&'a Principal>,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    /// What [`Invoker::invoke`] would send.
    fn preview(&self, call: &ValidCall) -> Result<RequestPreview> {
        Ok(RequestPreview::new("call", call.endpoint().route(), call.arguments().clone().into()))
    }

    /// What [`Invoker::invoke_with`] would send, where that depends on the selection.
    fn preview_with(&self, call: &ValidCall, _selection: &Selection) -> Result<RequestPreview> {
        self.preview(call)
    }

    /// Whether an attempt leaves this process, and so counts as a remote one.
    fn is_remote(&self) -> bool {
        true
    }

    /// Ends its connections and child processes.
    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// [`Invoker::invoke`] for an invoker that implements [`Invoker::invoke_with`].
pub fn invoke_without_context<'a>(
    invoker: &'a dyn Invoker,
    call: &'a Authorized,
) -> BoxFuture<'a, Result<RawOutput>> {
    Box::pin(async {
        let (valid, deadline) = (call.call(), Deadline::default());
        let selection = Selection::new(valid.endpoint(), valid.fields(), &Hidden::default())?;
        invoker.invoke_with(call, CallContext::new(&selection, &deadline)).await?.into_raw()
    })
}
