//! From an authorised call to its projected result.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_ports::{BoxFuture, CallContext};
use sr_schema::{Answer, Deadline, JsonText, NextPage, Reply, Selection};

use super::gate::Cleared;
use super::work::{CancelOnDrop, SMALL_BYTES, inline};
use super::{ActiveCall, into_output};

impl ActiveCall<'_> {
    pub(super) async fn send(&self, cleared: &Cleared) -> Result<Answer> {
        for hook in &self.settings().hooks {
            self.hook(hook.before(&cleared.call)).await?;
        }
        let reply = self.attempts(cleared).await?;
        self.finish(cleared, reply).await.map_err(|error| error.with_outcome(Outcome::Applied))
    }

    async fn finish(&self, cleared: &Cleared, reply: Reply) -> Result<Answer> {
        let signs = (reply.headers.len(), reply.next.is_some());
        let (mut answer, unselected) = self.validate(&cleared.selection, reply).await?;
        let entry = self.target.entry;
        if let Some(scheme) = entry.contract.paging(&self.target.endpoint, entry.options()) {
            let has_lost_signs = signs != (answer.headers.len(), answer.next.is_some());
            let is_withheld =
                || has_lost_signs || self.hidden.ids().any(|id| scheme.depends_on(id));
            scheme.read(cleared.call.call(), &mut answer, unselected.as_ref(), is_withheld);
        }
        drop(unselected);
        if let Some(NextPage::Url(url)) = &answer.next {
            let link = || format!(r#"<{url}>; rel="next""#);
            answer.headers.entry("link".to_owned()).or_insert_with(link);
        }
        let hooks = &self.settings().hooks;
        if !hooks.is_empty() {
            let output = into_output(answer.clone()).await?;
            for hook in hooks {
                self.hook(hook.after(&cleared.call, &output)).await?;
            }
        }
        Ok(answer)
    }

    async fn validate(
        &self,
        selection: &Selection,
        reply: Reply,
    ) -> Result<(Answer, Option<JsonText>)> {
        let (contract, mode) = (&self.target.entry.contract, self.target.entry.options().responses);
        let attempt =
            |by: &Deadline| contract.validators.validate_page(selection, reply.clone(), mode, by);
        if let Some(done) = reply.is_within(SMALL_BYTES).then(|| inline(attempt)).flatten() {
            return done;
        }
        let (contract, selection) = (Arc::clone(contract), selection.clone());
        self.offload(move |by| contract.validators.validate_page(&selection, reply, mode, by)).await
    }

    async fn hook(&self, hook: BoxFuture<'_, Result<()>>) -> Result<()> {
        self.within_time(hook).await?.map_err(|cause| {
            let route = self.target.endpoint.route();
            Error::new(ErrorCode::HookFailed, format!("a hook stopped `{route}`: {cause}"))
                .with_source(cause)
        })
    }

    /// Sends the call once.
    pub(super) async fn invoke(&self, cleared: &Cleared) -> Result<Reply> {
        let end = self.run.ledger.time_left().and_then(|left| Instant::now().checked_add(left));
        let guard = CancelOnDrop(Deadline::new(end));
        let forwards = self.target.entry.options().forward_traceparent;
        let context = CallContext::new(&cleared.selection, &guard.0)
            .with_progress(self.run.terms.progress.as_deref())
            .with_trace_parent(forwards.then(|| self.journal.trace_parent()).flatten());
        self.target.invoker().invoke_with(&cleared.call, context).await
    }

    /// Takes hidden fields out of what the upstream said, which the message and a redirect may repeat.
    pub(super) fn scrub(&self, mut error: Error) -> Error {
        let location = error.detail("location").cloned();
        if let Some(mut location) = location.filter(|_| !self.hidden.is_empty()) {
            self.hidden.scrub(&mut location);
            error = error.with_detail("location", location);
        }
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
