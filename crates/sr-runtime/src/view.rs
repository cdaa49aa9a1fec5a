//! The catalogue as one principal sees it.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use sr_model::{Call, Endpoint, ParameterSpec, Result};
use sr_policy::{Decision, Principal};
use sr_schema::{Deadline, Fields, Hidden};

use crate::registry::Registry;
use crate::target::Target;
use crate::{DryRun, Router};

/// One snapshot of the catalogue, less what is hidden from one principal. Nothing that is done
/// through it sends anything.
#[derive(Clone)]
pub struct View {
    pub(crate) router: Router,
    pub(crate) registry: Arc<Registry>,
    principal: Option<Principal>,
}

/// An endpoint as one principal sees it.
#[derive(Clone)]
pub struct Route {
    endpoint: Endpoint,
    decision: Decision,
    suspended: bool,
    pinned: Vec<String>,
    hidden: Hidden,
}

impl View {
    pub(crate) fn new(router: Router, principal: Option<Principal>) -> Self {
        Self { registry: router.snapshot(), router, principal }
    }

    /// Whose view it is.
    pub fn principal(&self) -> Option<&Principal> {
        self.principal.as_ref()
    }

    /// Every visible endpoint, those that policy would deny included.
    pub fn routes(&self) -> Vec<Route> {
        let endpoints = self.registry.entries().flat_map(|entry| entry.tool().endpoints());
        let targets = endpoints.filter_map(|endpoint| self.registry.rules(&endpoint));
        let visible = targets.filter(|target| target.is_visible(self.principal()));
        visible.map(|target| self.present(target)).collect()
    }

    /// One visible endpoint.
    ///
    /// # Errors
    /// `unknown_route`, or the error of its source's import.
    pub fn route(&self, route: &str) -> Result<Route> {
        Ok(self.present(self.registry.visible(route, self.principal())?))
    }

    /// A visible endpoint as it is when a call chooses `content_type` for its body.
    ///
    /// # Errors
    /// Those of [`View::route`], and `invalid_arguments` if it takes no such body.
    pub fn route_with(&self, route: &str, content_type: &str) -> Result<Route> {
        let target = self.registry.visible(route, self.principal())?;
        Ok(self.present(target.with_content_type(Some(content_type))?))
    }

    /// The exact request that a call would send. It asks nobody, spends nothing and leaves no trace.
    ///
    /// # Errors
    /// Whatever would refuse the call before approval.
    pub fn dry_run(&self, call: Call) -> Result<DryRun> {
        let target = self.registry.visible(&call.route, self.principal())?;
        let slips = target.endpoint.slips.bearing_on(&call);
        self.preview(&target, call).map_err(|error| slips.explain(error))
    }

    /// Does work that grows with the catalogue, such as [`View::describe`], on a thread where it
    /// holds up no call. A router does four such jobs at once, and further ones wait.
    ///
    /// # Errors
    /// Those of `work`; `cancelled` if the runtime is shutting down.
    pub async fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = Arc::clone(&self.router.0.lookups).acquire_owned().await;
        let view = self.clone();
        crate::threads::on_thread(move || {
            let _kept_even_if_the_caller_leaves = place;
            work(&view)
        })
        .await
    }

    fn preview(&self, target: &Target<'_>, call: Call) -> Result<DryRun> {
        let ruling = target.judge(call, self.principal(), &Deadline::default())?;
        let policy = ruling.decision().clone();
        let permit = ruling.permit()?;
        let selection = target.select(permit.call(), &target.hidden(self.principal()))?;
        let request = target.invoker().preview_with(permit.call(), &selection)?;
        Ok(DryRun { request: permit.call().without_file_content(request), policy })
    }

    pub(crate) fn present(&self, target: Target<'_>) -> Route {
        Route {
            decision: target.best_case(self.principal()),
            suspended: target.is_suspended(),
            pinned: target.entry.options().pin.keys().cloned().collect(),
            hidden: target.hidden(self.principal()),
            endpoint: target.endpoint,
        }
    }
}

impl Route {
    /// The whole contract. Unlike the other methods, it hides nothing.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The most that policy would grant for any arguments.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// Whether calls are refused until a change of its source is accepted.
    pub fn is_suspended(&self) -> bool {
        self.suspended
    }

    /// The arguments that a caller can give.
    pub fn parameters(&self) -> impl Iterator<Item = &ParameterSpec> {
        let is_pinned =
            |p: &ParameterSpec| self.pinned.iter().any(|pin| sr_schema::pin_covers(pin, p));
        self.endpoint.parameters.iter().filter(move |parameter| !is_pinned(parameter))
    }

    /// The self-contained schema of those arguments.
    pub fn input_schema(&self) -> Value {
        self.endpoint.definitions().standalone(self.input_references())
    }

    /// The schema of those arguments, whose references point into the tool's definitions.
    pub fn input_references(&self) -> Value {
        sr_schema::input_schema(&self.endpoint, &self.pinned)
    }

    /// The self-contained schema of a whole result, if the source declares one.
    pub fn output_schema(&self) -> Option<Value> {
        self.hidden.output_schema(&self.endpoint)
    }

    /// The ids of the fields that are hidden. They are for trusted code, and not for a caller.
    pub fn hidden(&self) -> impl Iterator<Item = &str> {
        self.hidden.ids()
    }

    /// The fields that a caller can select.
    pub fn fields(&self) -> Fields<'_> {
        Fields::new(&self.endpoint).hiding(&self.hidden).pinning(&self.pinned)
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("principal", &self.principal).finish_non_exhaustive()
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Route({}, {})", self.endpoint.route(), self.decision.verdict())
    }
}
