//! Planning on a principal's behalf, and running a plan.

mod catalogue;
mod execute;
mod results;

pub use results::{PlanResults, Step};

use sr_model::Result;
use sr_plan::{Plan, PlanRequest, Planner, Ranking};

use crate::View;
use catalogue::Visible;

impl View {
    /// Plans a request by its words. It sends nothing, and abstaining is no error.
    ///
    /// # Errors
    /// Those of [`View::plan_with`].
    pub async fn plan(&self, request: impl Into<PlanRequest>) -> Result<Plan> {
        self.plan_with(&Planner::default(), request).await
    }

    /// Plans a request with a planner that may ask a model. That is shown only what this view is.
    ///
    /// # Errors
    /// A model fails or its answer is refused, or an argument of the caller's fits no call.
    pub async fn plan_with(
        &self,
        planner: &Planner,
        request: impl Into<PlanRequest>,
    ) -> Result<Plan> {
        planner.plan(&Visible(self), &request.into()).await
    }

    /// At most `limit` endpoints that `planner` would choose among for a request, the best first.
    ///
    /// # Errors
    /// A model fails, or its answer is refused.
    pub async fn rank(&self, planner: &Planner, text: &str, limit: usize) -> Result<Ranking> {
        planner.rank(&Visible(self), text, limit).await
    }
}
