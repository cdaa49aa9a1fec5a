//! One call of a route, with the toolbox's approvals, queues and limits.

use std::sync::Arc;

use sr_model::{Call, Effect, Result};
use sr_runtime::RunBuilder;

use crate::Step;
use crate::approval::StoredApprovals;
use crate::delivery::Delivery;
use crate::dispatch::Context;
use crate::result::{self, Origin};

impl Context {
    /// Calls a read-only route and no other. Dropping the future ends the call.
    pub(crate) async fn read(&self, call: Call, delivery: Delivery) -> Result<Step> {
        let origin = Origin::of(&call);
        let step = self.call(self.run().read_only(), call, &delivery, &origin).await;
        step.map_err(|error| match self.is_permitted_write(&origin.route) {
            true => error.with_help("use the `write` tool"),
            false => error,
        })
    }

    /// Calls any route, on a task of its own.
    pub(crate) async fn write(self, call: Call, delivery: Delivery) -> Result<Step> {
        let origin = Origin::of(&call);
        self.lasting(|it| async move { it.call(it.run(), call, &delivery, &origin).await }).await
    }

    async fn call(
        &self,
        run: RunBuilder,
        call: Call,
        delivery: &Delivery,
        origin: &Origin,
    ) -> Result<Step> {
        let approvals = StoredApprovals::new(self);
        let question = Arc::clone(&approvals.question);
        let result =
            self.deliver(&run.approver(approvals).start(), call, delivery, &|| Ok(())).await;
        match (result, question.get()) {
            (Ok(answer), _) => Ok(Step::Done(result::present(self, origin, answer).await)),
            (Err(_), Some(question)) => Ok(Step::Ask(Box::new(question.clone()))),
            (Err(error), None) => Err(error),
        }
    }

    pub(crate) fn is_permitted_write(&self, route: &str) -> bool {
        let route = self.view().route(route);
        route.is_ok_and(|it| it.endpoint().effect != Effect::ReadOnly && !it.decision().is_denial())
    }
}
