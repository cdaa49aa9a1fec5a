//! The `model` section.

use std::sync::Arc;

use sr_llm::RemoteModel;
use sr_model::Result;
use sr_ports::models::ChatModel;

use crate::Config;

impl Config {
    /// The language model of the `model` section. Nothing is sent before it is asked something.
    pub fn chat_model(&self) -> Result<Option<Arc<dyn ChatModel>>> {
        let Some(settings) = &self.model else { return Ok(None) };
        Ok(Some(Arc::new(RemoteModel::new(settings)?)))
    }
}
