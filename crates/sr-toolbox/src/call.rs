//! One call of a route, with the toolbox's approvals, queues and limits.

use std::sync::{Arc, OnceLock};

use sr_model::{Call, Effect, Error, ErrorCode, Result};
use sr_runtime::{Admission, Authorized, BoxFuture, RunBuilder};
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use crate::approval::StoredApprovals;
use crate::dispatch::Context;
use crate::report::Reporter;
use crate::result::{self, Origin};
use crate::{Step, Toolbox};

impl Context {
    /// Calls a read-only route and no other. Dropping the future ends the call.
    pub(crate) async fn read(&self, call: Call) -> Result<Step> {
        let origin = Origin::of(&call);
        let step = self.call(self.toolbox.0.router.run().read_only(), call, &origin).await;
        step.map_err(|error| match self.is_permitted_write(&origin.route) {
            true => error.with_help("use the `write` tool"),
            false => error,
        })
    }

    /// Calls any route, on a task of its own. If the future is dropped, a call that still waits
    /// is not sent, and one that was sent keeps its place at the source until it ends.
    pub(crate) async fn write(mut self, call: Call) -> Result<Step> {
        let cancelled = self.cancelled.take().unwrap_or_default().child_token();
        let _cancel_on_drop = cancelled.clone().drop_guard();
        self.cancelled = Some(cancelled);
        let (writes, run) = (self.toolbox.0.lasting.writes.clone(), self.toolbox.0.router.run());
        let origin = Origin::of(&call);
        let task = Box::pin(async move { self.call(run, call, &origin).await });
        crate::joined(writes.spawn(task)).await
    }

    async fn call(&self, run: RunBuilder, call: Call, origin: &Origin) -> Result<Step> {
        let approvals = StoredApprovals::new(self);
        let question = Arc::clone(&approvals.question);
        let admission = QueueAndLimits {
            toolbox: self.toolbox.clone(),
            cancelled: self.cancelled.clone(),
            place: OnceLock::new(),
        };
        let run = run.principal(self.principal.clone());
        let run = run.approver(approvals).admission(admission).start();

        let reporter = Reporter::start(self, &run, &origin.route);
        let result = run.answer(call).await;
        reporter.finish(result.as_ref().err());
        drop(run);
        match (result, question.get()) {
            (Ok(answer), _) => Ok(Step::Done(result::present(self, origin, answer).await)),
            (Err(_), Some(question)) => Ok(Step::Ask(Box::new(question.clone()))),
            (Err(error), None) => Err(error),
        }
    }

    fn is_permitted_write(&self, route: &str) -> bool {
        let route = self.view().route(route);
        route.is_ok_and(|it| it.endpoint().effect != Effect::ReadOnly && !it.decision().is_denial())
    }
}

/// Admits the attempts of one call, and holds the call's place at its source until it is dropped.
struct QueueAndLimits {
    toolbox: Toolbox,
    cancelled: Option<CancellationToken>,
    place: OnceLock<OwnedSemaphorePermit>,
}

impl QueueAndLimits {
    async fn pass(&self, call: &Authorized) -> Result<()> {
        let toolbox = &*self.toolbox.0;
        if self.place.get().is_none() {
            let source = call.call().endpoint().tool().name();
            let place = toolbox.queues.enter(source, call.principal()).await?;
            self.place.get_or_init(|| place);
        }
        toolbox.limits.charge(call, &*toolbox.lasting.counters).await
    }
}

impl Admission for QueueAndLimits {
    fn admit<'a>(&'a self, call: &'a Authorized, _: u32) -> BoxFuture<'a, Result<()>> {
        Box::pin(async {
            let Some(cancelled) = &self.cancelled else { return self.pass(call).await };
            let passed = cancelled.run_until_cancelled(self.pass(call)).await;
            passed.filter(|_| !cancelled.is_cancelled()).unwrap_or_else(|| {
                Err(Error::new(ErrorCode::Cancelled, "the call was cancelled while it waited"))
            })
        })
    }
}
