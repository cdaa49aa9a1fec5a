//! `POST /chat/completions`, with structured output.

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use sr_model::Result;
use sr_ports::models::{ChatModel, ChatRequest};

use crate::{RemoteModel, invalid_reply};

impl ChatModel for RemoteModel {
    fn complete<'a>(&'a self, request: &'a ChatRequest) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async move {
            let completion = self.post("chat/completions", body(request)).await;
            completion.and_then(Completion::answer).map_err(|error| self.failed(error))
        })
    }
}

/// `strict` stays off: it admits only schemas without optional members, and few contracts are so.
fn body(request: &ChatRequest) -> Value {
    json!({
        "messages": [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": request.input},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": request.schema},
        },
        "temperature": 0,
    })
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

impl Completion {
    fn answer(self) -> Result<Value> {
        let Some(Choice { message, finish_reason }) = self.choices.into_iter().next() else {
            return Err(invalid_reply("the reply holds no answer"));
        };
        let quoting = |error: sr_model::Error, text: &str| {
            error.with_upstream(None, sr_transport::excerpt(text.as_bytes()))
        };
        if let Some(refusal) = message.refusal.filter(|refusal| !refusal.is_empty()) {
            return Err(quoting(invalid_reply("it declined to answer"), &refusal));
        }
        if finish_reason.as_deref() == Some("length") {
            return Err(invalid_reply("its answer was cut off")
                .with_help("raise the server's context size, or `parameters.max_tokens`"));
        }
        let content = message.content.unwrap_or_default();
        serde_json::from_str(unwrapped(&content)).map_err(|_| {
            let error = invalid_reply("its answer is not JSON")
                .with_help("use a model and a server that support structured output");
            quoting(error, &content)
        })
    }
}

/// Servers that do not enforce the schema pass on a model's reasoning and its Markdown fence.
fn unwrapped(content: &str) -> &str {
    let content = content.trim();
    let reasoned = content.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let answer = reasoned.map_or(content, |(_, answer)| answer.trim());
    let fenced = answer.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(answer, |inside| inside.strip_prefix("json").unwrap_or(inside))
}
