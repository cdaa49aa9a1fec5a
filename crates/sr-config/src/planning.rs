//! The `planner` setting.

use std::{sync::Arc, time::Duration};

use schemarouter::{
    plan::{Chat, Planner},
    plugins::BackendDescription,
};
use serde::Deserialize;
use sr_model::Result;

use crate::{Config, invalid_config};

/// Who chooses the endpoints of a plan.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlannerKind {
    /// The request's words, with no model.
    Words,
    /// The `model`, which also proposes arguments and fields.
    Analyzer,
    /// The backend plugin if one is named, or else the `model`.
    Backend,
}

/// The planner of a configuration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Planning {
    /// It starts its plugin, or asks its model, when it first has a choice to make.
    pub planner: Planner,
    /// What a report may say about its plugin, if it has one.
    pub backend: Option<BackendDescription>,
}

impl Config {
    /// The planner that `planner` names. Without that, a backend plugin plans if there is one.
    pub fn planning(&self) -> Result<Planning> {
        let plugin = match self.planner {
            None | Some(PlannerKind::Backend) => self.plugins.load_backend()?,
            Some(PlannerKind::Words | PlannerKind::Analyzer) => None,
        };
        let backend = plugin.as_ref().map(|plugin| plugin.description());
        let planner = match (plugin, self.planner) {
            (Some(plugin), _) => Planner::with_backend(Arc::new(plugin)),
            (None, None | Some(PlannerKind::Words)) => Planner::default(),
            (None, Some(PlannerKind::Analyzer)) => Planner::with_analyzer(self.chat()?),
            (None, Some(PlannerKind::Backend)) => Planner::with_backend(self.chat()?),
        };
        // A model and a plugin each have a `timeout_seconds` of their own.
        Ok(Planning { planner: planner.timeout(Duration::MAX), backend })
    }

    fn chat(&self) -> Result<Arc<Chat>> {
        let model = self.chat_model()?.ok_or_else(|| {
            invalid_config("this planner needs a model")
                .with_help("add `model: {url: http://localhost:11434/v1, name: NAME}`")
        })?;
        Ok(Arc::new(Chat::new(model)))
    }
}
