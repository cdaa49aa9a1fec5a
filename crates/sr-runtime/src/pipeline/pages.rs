//! All the pages of a read. Each is a call of its own.

use sr_model::{Call, Effect, Error, ErrorCode, Result};
use sr_paging::{Pager, Scheme};
use sr_ports::Progress;
use sr_schema::Answer;

use super::{into_output, work};
use crate::{Output, Run, View};

impl View {
    /// Whether an argument of a visible endpoint is known to move through a list.
    pub fn is_paged(&self, route: &str) -> bool {
        self.registry.visible(route, self.principal()).is_ok_and(|target| {
            let scheme = target.entry.contract.paging(&target.endpoint, target.entry.options());
            scheme.is_some_and(Scheme::is_recognised)
        })
    }
}

impl Run {
    /// Makes a read-only call and those for its further pages, and joins their records.
    ///
    /// Look at [`Output::paging`]: at a bound, or when a later page fails, it returns what it has.
    ///
    /// # Errors
    /// Those of the first call, and `invalid_arguments` if the endpoint is not read-only.
    pub async fn all_pages(&self, call: Call) -> Result<Output> {
        into_output(self.all_pages_with(call, |page| self.answer(page)).await?).await
    }

    /// [`Run::all_pages`] without a tree. `fetch` makes each call, with [`Run::answer`] in the end.
    ///
    /// # Errors
    /// Those of [`Run::all_pages`].
    pub async fn all_pages_with<F>(&self, call: Call, fetch: impl Fn(Call) -> F) -> Result<Answer>
    where
        F: Future<Output = Result<Answer>>,
    {
        let registry = self.router.snapshot();
        let Ok(target) = registry.visible(&call.route, self.terms.principal.as_ref()) else {
            // The pipeline words and records the refusal.
            return fetch(call).await;
        };
        if target.endpoint.effect != Effect::ReadOnly && !self.terms.read_only {
            let message = format!("`{}` is not read-only, so it is not repeated", call.route);
            return Err(Error::new(ErrorCode::InvalidArguments, message)
                .with_help("call it for each page, with the `next_arguments` of the one before"));
        }
        let has_options = target.endpoint.parameters.iter().any(|parameter| !parameter.required);
        let first = fetch(call.clone()).await?;
        let mut pager = Pager::new(call, first, &target.entry.options().paging, has_options);
        let mut reported = 0;
        while let Some(next) = pager.next_call() {
            let (records, total) = pager.progress();
            if let Some(sink) = self.terms.progress.as_ref().filter(|_| records > reported) {
                let mut progress = Progress::new(records as f64, total.map(|it| it as f64));
                progress.message = Some(format!("{records} records"));
                sink(&progress);
                reported = records;
            }
            pager.take(fetch(next).await);
        }
        work::on_thread(move || pager.finish()).await
    }
}
