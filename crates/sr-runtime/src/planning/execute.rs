//! Runs a plan through the ordinary call path.
//!
//! A plan may come from a file, so nothing that it says about an endpoint is believed.

use futures::{StreamExt, stream};
use sr_model::{Effect, Error, ErrorCode, Result};
use sr_plan::{Plan, PlannedCall};

use super::{PlanResults, Step};
use crate::{Run, View};

const CONCURRENT_READS: usize = 8;

impl Run {
    /// Makes a plan's calls, each judged like any other and all on this run's budget.
    ///
    /// Neighbouring reads run concurrently. Any other call runs alone, and only if all before it
    /// succeeded; once one of those fails, nothing more is sent.
    ///
    /// # Errors
    /// The plan is empty, stale or incomplete, and nothing was sent. The failure of one call is
    /// in its [`Step`].
    pub async fn execute(&self, plan: &Plan) -> Result<PlanResults> {
        let view = self.view();
        if plan.calls.is_empty() {
            return Err(abstention(plan));
        }
        let checked = plan.calls.iter().map(|call| Ok((call, check(&view, call)?)));
        let calls: Vec<_> = checked.collect::<Result<_>>()?;
        self.announce_plan(plan.calls.iter().map(|call| call.route.clone()).collect(), plan);

        let (mut steps, mut stopped) = (Vec::<Step>::new(), None);
        for group in calls.chunk_by(|a, b| a.1 == Effect::ReadOnly && b.1 == Effect::ReadOnly) {
            let writes = group.iter().any(|(_, effect)| *effect != Effect::ReadOnly);
            let failure = |steps: &[Step]| {
                steps
                    .iter()
                    .find_map(|step| step.result.as_ref().err().map(Error::code))
                    .filter(|_| writes)
            };
            stopped = stopped.or_else(|| failure(&steps));
            if let Some(cause) = stopped {
                steps.extend(group.iter().map(|(call, _)| Step::skipped(call, cause)));
                continue;
            }
            let pending: Vec<_> = group.iter().map(|(call, _)| self.step(call)).collect();
            steps
                .extend(stream::iter(pending).buffered(CONCURRENT_READS).collect::<Vec<_>>().await);
            stopped = failure(&steps);
        }
        Ok(PlanResults { steps })
    }

    /// If no fallback answers either, the step fails as its own call did.
    async fn step(&self, call: &PlannedCall) -> Step {
        let own = Step::new(call, self.call(call.to_call()).await);
        if !own.result.as_ref().is_err_and(is_outage) {
            return own;
        }
        for fallback in &call.fallbacks {
            if let Ok(output) = self.call(fallback.to_call()).await {
                return Step { in_place_of: Some(own.route), ..Step::new(fallback, Ok(output)) };
            }
        }
        own
    }
}

/// The effect of a call that is complete and current, as are its fallbacks.
fn check(view: &View, call: &PlannedCall) -> Result<Effect> {
    let effect = current_effect(view, call)?;
    if !call.missing.iter().all(|name| call.arguments.contains_key(name)) {
        let missing = call.missing.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>();
        let message = format!("`{}` needs {}", call.route, missing.join(", "));
        return Err(Error::new(ErrorCode::InvalidArguments, message)
            .with_help("give what the request leaves out as arguments, such as NAME=VALUE")
            .with_detail("missing", call.missing.clone()));
    }
    for fallback in &call.fallbacks {
        if [effect, current_effect(view, fallback)?] != [Effect::ReadOnly; 2] {
            let message = format!("`{}` cannot stand in for `{}`", fallback.route, call.route);
            return Err(Error::new(ErrorCode::PolicyDenied, message)
                .with_help("only a read falls back, and only to a read"));
        }
    }
    Ok(effect)
}

fn current_effect(view: &View, call: &PlannedCall) -> Result<Effect> {
    let target = view.registry.visible(&call.route, view.principal())?;
    target.check_current(Some(call.fingerprint))?;
    Ok(target.endpoint.effect)
}

/// The upstream is down. A refusal, its own or ours, is an answer that no fallback may get around.
fn is_outage(error: &Error) -> bool {
    let status = error.upstream().and_then(|upstream| upstream.status);
    match error.code() {
        ErrorCode::UpstreamUnreachable | ErrorCode::Timeout => true,
        ErrorCode::UpstreamError => error.is_transient() || status.is_some_and(|s| s >= 500),
        _ => false,
    }
}

fn abstention(plan: &Plan) -> Error {
    let reason = plan.unserved.first().map_or("the plan has no calls", |part| &part.reason);
    Error::new(ErrorCode::UnknownRoute, format!("nothing is planned: {reason}"))
        .with_help("`search` shows the nearest endpoints, and `call` calls one")
}
