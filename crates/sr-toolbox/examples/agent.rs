//! A whole agent loop on a toolbox, against a mock model and a mock shop.
//!
//! The messages have the shape of OpenAI's Chat Completions API. To use a real model, send
//! `messages` and `tools` to it in place of calling `model`.

use serde_json::{Value, json};
use sr_openapi::Source;
use sr_runtime::{Principal, Router};
use sr_toolbox::{Definition, Toolbox};

const MOST_TURNS: usize = 10;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", answer("What is the status of order 7?").await?);
    Ok(())
}

async fn answer(question: &str) -> Result<String, Box<dyn std::error::Error>> {
    let shop = sr_demo::shop()?;
    let router = Router::builder().build()?;
    router.add(Source::url("shop", shop.url("/openapi.json"))).await?;
    let toolbox = Toolbox::builder(router).build()?;

    let user = Some(Principal::new("ann"));
    let tools: Vec<_> =
        toolbox.definitions(user.clone()).iter().map(Definition::to_openai).collect();
    let mut messages = vec![
        json!({"role": "system", "content": toolbox.instructions()}),
        json!({"role": "user", "content": question}),
    ];
    for _ in 0..MOST_TURNS {
        let message = model(&messages, &tools).ok_or("the model gave up")?;
        messages.push(message.clone());
        let Some(Value::Array(calls)) = message.get("tool_calls") else {
            return Ok(text(&message, "/content").to_owned());
        };
        for call in calls {
            let (name, input) = (text(call, "/function/name"), text(call, "/function/arguments"));
            let reply = toolbox.dispatch(user.clone(), name, input).await;
            println!("{name} {input}\n  {:.100}", reply.json());
            let id = text(call, "/id");
            messages.push(json!({"role": "tool", "tool_call_id": id, "content": reply.json()}));
        }
    }
    Err("the model did not finish".into())
}

/// Does what a model would: it searches, describes the best hit, reads one field and answers.
fn model(messages: &[Value], tools: &[Value]) -> Option<Value> {
    let last = text(messages.last()?, "/content");
    let result: Value = serde_json::from_str(last).unwrap_or_default();
    let (name, input) = if let Some(route) = result.pointer("/hits/0/route") {
        ("describe", json!({"route": route}))
    } else if let Some(route) = result.get("input_schema").and(result.get("route")) {
        ("read", json!({"route": route, "arguments": {"id": 7}, "fields": ["status"]}))
    } else if let Some(Value::String(status)) = result.pointer("/data/status") {
        return Some(json!({"role": "assistant", "content": format!("Order 7 is {status}.")}));
    } else {
        ("search", json!({"query": last}))
    };
    tools.iter().find(|tool| text(tool, "/function/name") == name)?;
    let function = json!({"name": name, "arguments": input.to_string()});
    let id = format!("call_{}", messages.len());
    let call = json!({"id": id, "type": "function", "function": function});
    Some(json!({"role": "assistant", "tool_calls": [call]}))
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

#[cfg(test)]
#[tokio::test]
async fn the_loop_ends_with_the_shops_answer() {
    assert_eq!(answer("What is the status of order 7?").await.unwrap(), "Order 7 is shipped.");
}
