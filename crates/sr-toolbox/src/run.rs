//! Runs whose calls pass the toolbox's queues and limits.

use std::sync::OnceLock;

use sr_model::{Call, Error, ErrorCode, Result};
use sr_runtime::{Admission, Answer, Authorized, BoxFuture, Run, RunBuilder};
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use crate::Toolbox;
use crate::dispatch::Context;
use crate::report::Reporter;

tokio::task_local! {
    /// A call's place at its source. It cannot belong to the run, which may make many calls.
    static PLACE: OnceLock<OwnedSemaphorePermit>;
}

impl Context {
    /// A run for the principal. Make its calls with [`Context::answer`].
    pub(crate) fn run(&self) -> RunBuilder {
        let (toolbox, cancelled) = (self.toolbox.clone(), self.cancelled.clone());
        let run = self.toolbox.0.router.run().principal(self.principal.clone());
        let run =
            run.trace_parent(self.trace_parent).admission(QueueAndLimits { toolbox, cancelled });
        match self.progress.clone() {
            Some(sink) => run.on_progress(move |progress| sink(progress)),
            None => run,
        }
    }

    /// Makes and reports one call, which keeps its place at its source until it ends.
    pub(crate) async fn answer(&self, run: &Run, call: Call) -> Result<Answer> {
        let route = call.route.clone();
        let reporter = Reporter::start(self, run, &route);
        let result = PLACE.scope(OnceLock::new(), run.answer(call)).await;
        reporter.finish(result.as_ref().err());
        result
    }

    /// Does `work` on a task of its own. If the future is dropped, a call that still waits is not
    /// sent, and one that was sent goes on to its end.
    pub(crate) async fn lasting<F>(mut self, work: impl FnOnce(Self) -> F) -> F::Output
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        let cancelled = self.cancelled.take().unwrap_or_default().child_token();
        let _cancel_on_drop = cancelled.clone().drop_guard();
        self.cancelled = Some(cancelled);
        let writes = self.toolbox.0.lasting.writes.clone();
        let task = writes.spawn(Box::pin(work(self)));
        crate::joined(task).await
    }
}

struct QueueAndLimits {
    toolbox: Toolbox,
    cancelled: Option<CancellationToken>,
}

impl QueueAndLimits {
    async fn pass(&self, call: &Authorized) -> Result<()> {
        let toolbox = &*self.toolbox.0;
        if PLACE.try_with(|place| place.get().is_none()).unwrap_or(true) {
            let source = call.call().endpoint().tool().name();
            let place = toolbox.queues.enter(source, call.principal()).await?;
            PLACE.try_with(|kept| drop(kept.set(place))).map_err(|_| {
                Error::new(ErrorCode::Unsupported, "the call was made past the toolbox's queues")
            })?;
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
