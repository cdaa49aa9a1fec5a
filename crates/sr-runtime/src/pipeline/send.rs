//! From an authorised call to its projected result.

use std::time::{Duration, Instant};

use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_ports::BoxFuture;
use sr_ports::events::EventKind;

use super::gate::Cleared;
use super::{Flight, retry};
use crate::Output;
use crate::trace::elapsed_ms;

impl Flight<'_> {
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
        })
    }

    async fn attempts(&self, cleared: &Cleared) -> Result<RawOutput> {
        let (retry, effect) = (&self.target.entry.options().retry, self.target.endpoint.effect);
        self.admit(cleared, 1).await?;
        let (mut attempt, mut so_far) = (1, Outcome::NotSent);
        loop {
            let error = match self.attempt(cleared, attempt).await {
                Ok(raw) => return Ok(raw),
                Err(error) => self.scrub(error),
            };
            so_far = gravest(so_far, error.outcome());
            let Some(wait) = retry::backoff(retry, effect, attempt, &error) else {
                return Err(error.with_outcome(so_far));
            };
            attempt += 1;
            if let Err(refusal) = self.prepare_retry(cleared, attempt, wait).await {
                return Err(after_failure(refusal, &error).with_outcome(so_far));
            }
        }
    }

    async fn prepare_retry(&self, cleared: &Cleared, attempt: u32, wait: Duration) -> Result<()> {
        let ledger = &self.run.ledger;
        if ledger.time_left().is_some_and(|left| left <= wait) {
            return Err(ledger.out_of_time());
        }
        ledger.charge_retry(&self.target.endpoint, self.target.invoker().is_remote())?;
        tokio::time::sleep(wait).await;
        self.admit(cleared, attempt).await
    }

    /// The last checks. Nothing waits between them and the attempt.
    async fn admit(&self, cleared: &Cleared, attempt: u32) -> Result<()> {
        for admission in self.settings().admissions.iter().chain(&self.run.terms.admissions) {
            self.within_time(admission.admit(&cleared.call, attempt)).await??;
        }
        self.run.ledger.check_time()?;
        self.check_again(cleared.call.call(), cleared.approved)
    }

    async fn attempt(&self, cleared: &Cleared, attempt: u32) -> Result<RawOutput> {
        let started = Instant::now();
        let reply = self.until_deadline(self.target.invoker().invoke(&cleared.call)).await;
        let reply = reply.unwrap_or_else(|late| Err(late.with_outcome(Outcome::Unknown)));
        let kind = || {
            let (status, error) = match &reply {
                Ok(raw) => (raw.status, None),
                Err(error) => (error.upstream().and_then(|said| said.status), Some(error.code())),
            };
            EventKind::Attempt { attempt, status, error, duration_ms: elapsed_ms(started) }
        };
        self.run.trace.emit(self.about, kind, || None);
        reply
    }

    /// Takes hidden fields out of what the upstream said, which the message may repeat.
    fn scrub(&self, mut error: Error) -> Error {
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

/// A later attempt that was refused does not undo an earlier one that may have taken effect.
fn gravest(earlier: Outcome, latest: Outcome) -> Outcome {
    match (earlier, latest) {
        (Outcome::NotSent, _) | (_, Outcome::Applied) | (Outcome::Rejected, Outcome::Unknown) => {
            latest
        }
        _ => earlier,
    }
}

/// A refusal to try again, with the failure that called for another try.
fn after_failure(refusal: Error, failure: &Error) -> Error {
    let refusal = refusal.context(format_args!("{failure}; not tried again"));
    match failure.upstream() {
        Some(upstream) => refusal.with_upstream(upstream.status, upstream.body.clone()),
        None => refusal,
    }
}
