//! What a model is told about a tool.

use serde_json::{Map, Value, json};
use sr_model::Effect;

/// One tool, which can be written in the shape that a model's API takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Definition {
    /// Its name, from `A-Za-z0-9_-`.
    pub name: String,
    /// What it does.
    pub description: String,
    /// A self-contained JSON Schema of its input, which is an object.
    pub input_schema: Map<String, Value>,
    /// The gravest thing that a call can do.
    pub effect: Effect,
    /// Whether it answers from the catalogue, and calls no source.
    pub is_local: bool,
}

/// One page of tools.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Definitions {
    /// The tools.
    pub tools: Vec<Definition>,
    /// Where the next page starts, if there is one.
    pub next_cursor: Option<String>,
}

impl Definition {
    /// An entry of MCP's `tools/list`.
    pub fn to_mcp(&self) -> Value {
        let hints = match self.effect {
            Effect::ReadOnly if self.is_local => {
                json!({"readOnlyHint": true, "openWorldHint": false})
            }
            Effect::ReadOnly => json!({"readOnlyHint": true}),
            Effect::Mutating => json!({"readOnlyHint": false}),
            Effect::Destructive | Effect::Unclassified => {
                json!({"readOnlyHint": false, "destructiveHint": true})
            }
        };
        self.shaped("inputSchema", [("annotations", hints)])
    }

    /// An entry of `tools` in OpenAI's Chat Completions API.
    pub fn to_openai(&self) -> Value {
        json!({"type": "function", "function": self.shaped("parameters", [])})
    }

    /// An entry of `tools` in OpenAI's Responses API. It is not `strict`, since that would make
    /// every argument required.
    pub fn to_openai_responses(&self) -> Value {
        self.shaped("parameters", [("type", json!("function")), ("strict", json!(false))])
    }

    /// An entry of `tools` in Anthropic's Messages API.
    pub fn to_anthropic(&self) -> Value {
        self.shaped("input_schema", [])
    }

    fn shaped<const N: usize>(&self, schema_key: &str, more: [(&str, Value); N]) -> Value {
        let common = [
            ("name", self.name.as_str().into()),
            ("description", self.description.as_str().into()),
            (schema_key, self.input_schema.clone().into()),
        ];
        common.into_iter().chain(more).collect()
    }
}
