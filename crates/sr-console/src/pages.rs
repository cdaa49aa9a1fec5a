//! The pages that need a session.

pub(crate) mod activity;
pub(crate) mod answer;
pub(crate) mod approvals;
mod card;
pub(crate) mod connect;
pub(crate) mod connections;
mod history;
pub(crate) mod run;
pub(crate) mod sources;

use std::collections::BTreeMap;
use std::sync::Arc;

use sr_runtime::Principal;

use crate::access::session::Session;
use crate::console::Parts;
use crate::web::{Problem, Visit, aside};

/// A request of somebody who is signed in.
pub(crate) struct Context {
    pub(crate) visit: Visit,
    pub(crate) session: Session,
}

impl Context {
    pub(crate) fn console(&self) -> &Parts {
        &self.visit.console
    }

    fn person(&self) -> &Principal {
        &self.session.person
    }

    fn is_auditor(&self) -> bool {
        self.console().rights.is_auditor(self.person())
    }

    /// The sources of which access rules show the person anything, with the number of those routes.
    async fn visible_sources(self: &Arc<Self>) -> Result<BTreeMap<String, usize>, Problem> {
        let view = self.visit.toolbox.router().view(Some(self.person().clone()));
        aside(move || {
            let mut sources = BTreeMap::new();
            for route in view.routes() {
                let source = route.endpoint().route().split('.').next().unwrap_or_default();
                *sources.entry(source.to_owned()).or_default() += 1;
            }
            sources
        })
        .await
    }
}
