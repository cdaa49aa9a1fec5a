//! The one path of every call.
//!
//! ```text
//! gate:      visible → fingerprint → pins and schema → rules → fields → binding → approval → budget
//! send:      before-hooks → attempts → validate → project → after-hooks
//! attempts:  (admission → audit → check again → invoke → backoff)*
//! journal:   records how the call ends, also when its caller has gone
//! check:     the gate as far as approval, for a call that is judged now and made later
//! ```

mod attempts;
mod check;
mod gate;
mod journal;
mod pages;
mod retry;
mod send;
mod work;

use std::sync::Arc;

use sr_model::{Call, Result};
use sr_policy::{Principal, Verdict};
use sr_ports::BoxFuture;
use sr_schema::{Answer, Data, Hidden, ValidCall};

pub(crate) use self::check::{check, check_credentials, record_refusal};
use self::journal::Journal;
use crate::builder::Settings;
use crate::registry::Registry;
use crate::target::Target;
use crate::{Output, Run};

/// One call of a run, on the snapshot that it started with.
struct ActiveCall<'a> {
    run: &'a Run,
    registry: &'a Arc<Registry>,
    target: &'a Target<'a>,
    hidden: Hidden,
    journal: &'a Journal<'a>,
}

/// Makes call number `number` of a run, and records how it ends.
///
/// It is boxed so that it is compiled once, and not in each crate that awaits it. The rare steps
/// below it are boxed too: a future is as large as its largest step, and is copied when it starts.
pub(crate) fn execute(run: &Run, number: u64, call: Call) -> BoxFuture<'_, Result<Answer>> {
    Box::pin(perform_and_record(run, number, call))
}

async fn perform_and_record(run: &Run, number: u64, call: Call) -> Result<Answer> {
    let (registry, principal) = (run.router.snapshot(), run.terms.principal.as_ref());
    let target = registry.find(&call.route);
    let journal = Journal::new(run, number, target.as_ref().map(|target| &target.endpoint));
    let result = match &target {
        Some(target) => {
            let hidden = target.hidden(principal);
            let active = ActiveCall { run, registry: &registry, target, hidden, journal: &journal };
            active.perform(call).await
        }
        None => Err(registry.missing(&call.route, principal)),
    };
    match &result {
        Ok(answer) => journal.succeeded(|| answer.data.to_value().unwrap_or_default()),
        Err(error) => Box::pin(journal.failed(error)).await,
    }
    result
}

/// Builds the tree of an answer.
pub(crate) async fn into_output(answer: Answer) -> Result<Output> {
    let size = match &answer.data {
        Data::Json(text) => text.as_str().len(),
        Data::Blob(blob) => blob.bytes.len(),
        _ => 0,
    };
    let build = move || Output::try_from(&answer);
    if size <= work::SMALL_BYTES { build() } else { Box::pin(work::on_thread(build)).await }
}

impl ActiveCall<'_> {
    async fn perform(&self, call: Call) -> Result<Answer> {
        let endpoint = &self.target.endpoint;
        let slips = endpoint.slips.bearing_on(&call);
        let open_choice = call.content_type.is_none().then(|| endpoint.patch_warning()).flatten();
        let cleared = self.clear(call).await.map_err(|error| slips.explain(error))?;
        let mut answer = self.send(&cleared).await.map_err(|error| slips.explain(error))?;
        answer.warnings.extend(open_choice);
        Ok(answer)
    }

    fn settings(&self) -> &Settings {
        &self.run.router.0.settings
    }

    fn principal(&self) -> Option<&Principal> {
        self.run.terms.principal.as_ref()
    }

    /// Waits for `work` while the run has time. Work that blocked is judged when it returns.
    async fn within_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let done = self.until_deadline(work).await?;
        self.run.ledger.check_time().map(|()| done)
    }

    async fn until_deadline<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let ledger = &self.run.ledger;
        match ledger.time_left() {
            Some(left) => tokio::time::timeout(left, work).await.map_err(|_| ledger.out_of_time()),
            None => Ok(work.await),
        }
    }

    /// Refuses to go on if, during a wait, the router changed in a way that concerns this call.
    fn check_again(&self, call: &ValidCall, approved: bool) -> Result<()> {
        if self.run.router.is_current(self.registry) {
            return Ok(());
        }
        let (registry, principal) = (self.run.router.snapshot(), self.principal());
        let now = registry.visible(self.target.endpoint.route(), principal)?;
        now.check_current(None)?;
        if !now.continues(self.target, principal) {
            return Err(now.stale("was changed while this call waited"));
        }
        let decision = now.decide(call.endpoint(), call.arguments(), principal);
        match decision.verdict() {
            Verdict::Allow => Ok(()),
            Verdict::Ask if approved => Ok(()),
            Verdict::Ask | Verdict::Deny => Err(decision.refusal(&now.endpoint)),
        }
    }
}
