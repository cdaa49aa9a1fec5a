//! From an authorised call to its projected result.

use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_ports::BoxFuture;

use super::ActiveCall;
use super::gate::Cleared;
use crate::Output;

impl ActiveCall<'_> {
    pub(super) async fn send(&self, cleared: &Cleared) -> Result<Output> {
        for hook in &self.settings().hooks {
            self.hook(hook.before(&cleared.call)).await?;
        }
        let raw = self.attempts(cleared).await?;
        self.finish(cleared, raw).await.map_err(|error| error.with_outcome(Outcome::Applied))
    }

    async fn finish(&self, cleared: &Cleared, raw: RawOutput) -> Result<Output> {
        let entry = self.target.entry;
        let mode = entry.options().responses;
        let RawOutput { data, warnings, headers, opaque, .. } =
            entry.contract.validators.validate_output(&cleared.selection, raw, mode)?;
        let output = Output { data, warnings, headers, opaque };
        for hook in &self.settings().hooks {
            self.hook(hook.after(&cleared.call, &output)).await?;
        }
        Ok(output)
    }

    async fn hook(&self, hook: BoxFuture<'_, Result<()>>) -> Result<()> {
        self.within_time(hook).await?.map_err(|cause| {
            let route = self.target.endpoint.route();
            Error::new(ErrorCode::HookFailed, format!("a hook stopped `{route}`: {cause}"))
                .with_source(cause)
        })
    }

    /// Sends the call once.
    pub(super) async fn invoke(&self, cleared: &Cleared) -> Result<RawOutput> {
        self.target.invoker().invoke(&cleared.call).await
    }

    /// Takes hidden fields out of what the upstream said, which the message may repeat.
    pub(super) fn scrub(&self, mut error: Error) -> Error {
        let in_body = error.upstream_mut().is_some_and(|said| self.hidden.scrub(&mut said.body));
        let quotes_upstream =
            error.upstream().is_some() || error.code() == ErrorCode::UpstreamError;
        let in_message = quotes_upstream && self.hidden.scrub(&mut Value::from(error.message()));
        if !in_body && !in_message {
            return error;
        }
        let route = self.target.endpoint.route();
        error.map_text(|_| format!("`{route}` failed; part of the upstream's answer is withheld"))
    }
}
