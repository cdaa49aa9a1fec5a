//! The attempts of one call, and the last checks before each.

use std::time::Duration;

use sr_model::{Error, Outcome, Result};
use sr_schema::Reply;

use super::gate::Cleared;
use super::{ActiveCall, retry};

impl ActiveCall<'_> {
    pub(super) async fn attempts(&self, cleared: &Cleared) -> Result<Reply> {
        let (retry, effect) = (&self.target.entry.options().retry, self.target.endpoint.effect);
        self.admit(cleared, 1).await?;
        let mut attempt = 1;
        loop {
            let error = match self.attempt(cleared, attempt).await {
                Ok(reply) => return Ok(reply),
                Err(error) => self.scrub(error),
            };
            let so_far = self.journal.outcome();
            let Some(wait) = retry::backoff(retry, effect, attempt, &error) else {
                return Err(error.with_outcome(so_far));
            };
            attempt += 1;
            if let Err(refusal) = Box::pin(self.prepare_retry(cleared, attempt, wait)).await {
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

    /// The last checks. The audit comes after the admissions, so that it has their refusals.
    async fn admit(&self, cleared: &Cleared, attempt: u32) -> Result<()> {
        for admission in self.settings().admissions.iter().chain(&self.run.terms.admissions) {
            self.within_time(admission.admit(&cleared.call, attempt)).await??;
        }
        let check = || {
            self.run.ledger.check_time()?;
            self.check_again(cleared.call.call(), cleared.approved)
        };
        check()?;
        if attempt == 1 {
            self.journal.authorized().await?;
            check()?;
        }
        Ok(())
    }

    async fn attempt(&self, cleared: &Cleared, attempt: u32) -> Result<Reply> {
        self.journal.attempt_started(attempt);
        let reply = self.until_deadline(self.invoke(cleared)).await;
        let reply = reply.unwrap_or_else(|late| Err(late.with_outcome(Outcome::Unknown)));
        self.journal.attempt_ended(reply.as_ref().map(|reply| reply.status));
        reply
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
