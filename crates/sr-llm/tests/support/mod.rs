//! A model on a mock server.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_llm::{ModelSettings, RemoteModel};
use sr_model::Result;
use sr_ports::models::{ChatModel, ChatRequest};

pub(crate) const CHAT: &str = "POST /v1/chat/completions";
pub(crate) const EMBEDDINGS: &str = "POST /v1/embeddings";
pub(crate) const KEY: &str = "sk-canary-0123456789";

pub(crate) fn settings(server: &Mock) -> ModelSettings {
    ModelSettings::new(server.url("/v1").parse().unwrap(), "tiny").api_key(KEY)
}

pub(crate) fn saying(content: &str) -> Reply {
    Reply::json(json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}))
}

pub(crate) async fn ask(settings: &ModelSettings) -> Result<Value> {
    let request = ChatRequest::new("the task", "the material", json!({"type": "object"}));
    RemoteModel::new(settings)?.complete(&request).await
}
