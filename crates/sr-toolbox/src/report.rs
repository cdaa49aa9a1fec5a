//! What operators learn of each call: a log event, and a report for metrics. Neither holds a value
//! that a caller or an upstream chose.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sr_model::{Error, ErrorCode, Outcome};
use sr_runtime::{Principal, Router, Run};

use crate::dispatch::Context;
use crate::limits::OUTAGE;

pub(crate) type Observer = Arc<dyn Fn(&CallReport<'_>) + Send + Sync>;

/// How a call of a route ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallReport<'a> {
    /// The router that made it.
    pub router: &'a Router,
    /// Its source, or nothing if no such route exists.
    pub source: &'a str,
    /// Why it failed, if it did.
    pub error: Option<ErrorCode>,
    /// Whether it was refused because its limits could not be counted, and not for reaching one.
    pub is_outage: bool,
    /// How long it took.
    pub duration: Duration,
}

/// Reports one call when it is dropped, so also one that was abandoned.
pub(crate) struct Reporter<'a> {
    context: &'a Context,
    run: &'a Run,
    route: &'a str,
    started: Instant,
    failure: Option<(ErrorCode, Outcome)>,
    is_outage: bool,
}

impl<'a> Reporter<'a> {
    pub(crate) fn start(context: &'a Context, run: &'a Run, route: &'a str) -> Self {
        let failure = Some((ErrorCode::Cancelled, Outcome::Unknown));
        Self { context, run, route, started: Instant::now(), failure, is_outage: false }
    }

    pub(crate) fn finish(mut self, error: Option<&Error>) {
        self.failure = error.map(|error| (error.code(), error.outcome()));
        self.is_outage = error.is_some_and(|error| error.detail(OUTAGE).is_some());
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        let (toolbox, duration) = (&*self.context.toolbox.0, self.started.elapsed());
        // A route that does not exist is the caller's own text.
        let (source, endpoint) = self.route.split_once('.').unwrap_or_default();
        let exists = self.failure.is_none()
            || toolbox.router.tool(source).is_ok_and(|tool| tool.endpoint(endpoint).is_some());
        let (source, route) = if exists { (source, self.route) } else { ("", "") };

        let (run, duration_ms) = (self.run, duration.as_secs_f64() * 1e3);
        let principal = || self.context.principal.as_ref().map(Principal::pseudonym);
        match self.failure {
            None => {
                tracing::debug!(route, run = run.id(), principal = principal(), duration_ms, "call")
            }
            Some((code, outcome)) => {
                let (run, principal) = (run.id(), principal());
                tracing::info!(route, run, principal, duration_ms, %code, %outcome, "call failed");
            }
        }
        if let Some(observe) = &toolbox.lasting.observer {
            let error = self.failure.map(|(code, _)| code);
            let (router, is_outage) = (&toolbox.router, self.is_outage);
            observe(&CallReport { router, source, error, is_outage, duration });
        }
    }
}
