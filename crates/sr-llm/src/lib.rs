//! Chat and embeddings from a server that speaks OpenAI's API: Ollama, llama.cpp, vLLM and most
//! hosted models.
//!
//! A [`RemoteModel`] sends its key to the configured origin alone, bounds every reply in size and
//! time, and offers the model no tools. What comes back is untrusted data for the caller to check.
//! This crate knows nothing of endpoints or plans.
//!
//! ```
//! use serde_json::json;
//! use sr_llm::{ModelSettings, RemoteModel};
//! use sr_ports::models::{ChatModel, ChatRequest};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let reply = json!({"choices": [{"message": {"content": r#"{"city": "Paris"}"#}}]});
//! # let server = sr_demo::Mock::serving(move |_| sr_demo::Reply::json(reply.clone()))?;
//! let model = RemoteModel::new(&ModelSettings::new(server.url("/v1").parse()?, "qwen3"))?;
//! let schema = json!({"type": "object", "properties": {"city": {"type": "string"}}});
//! let request = ChatRequest::new("Name the city.", "I fly to Paris.", schema);
//! assert_eq!(model.complete(&request).await?["city"], "Paris");
//! # Ok(())
//! # }
//! ```

mod chat;
mod embeddings;
mod model;
mod settings;

pub use model::RemoteModel;
pub use settings::ModelSettings;

use sr_model::{Error, ErrorCode};

/// A reply that is not what the API promises.
fn invalid_reply(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidResponse, message)
}
