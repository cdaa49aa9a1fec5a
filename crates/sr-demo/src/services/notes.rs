use std::io;

use serde_json::{Value, json};

use super::json_rpc::{self, Fault, INVALID_PARAMS, UNKNOWN_METHOD};
use crate::{Mock, Reply};

const TOOLS: &str = include_str!("../../documents/notes.tools.json");
const PROTOCOL_VERSION: &str = "2025-11-25";

/// Starts an MCP server at `/mcp`: Streamable HTTP with plain JSON replies and no session.
///
/// Its tools are `search_notes(query)`, which has structured output, and `add_note(title, text)`,
/// which answers in text.
pub fn notes() -> io::Result<Mock> {
    let tools: Value = serde_json::from_str(TOOLS)?;
    let mut notebook = Notebook(vec![
        ("Returns".into(), "Unused goods can be returned within 30 days.".into()),
        ("Shipping".into(), "Orders placed before noon ship on the same day.".into()),
    ]);
    let mock = Mock::start()?;
    // 405 is how a server says that it offers no event stream.
    mock.on("/mcp", Reply::status(405).header("allow", "POST"));
    mock.on_request("POST /mcp", move |request| {
        json_rpc::answer(request, |method, params| match method {
            "initialize" => Ok(json!({
                "protocolVersion": PROTOCOL_VERSION,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "notes", "version": "1.0.0"},
            })),
            "ping" => Ok(json!({})),
            "tools/list" => Ok(tools.clone()),
            "tools/call" => notebook.call(params),
            _ => Err(UNKNOWN_METHOD),
        })
    });
    Ok(mock)
}

/// Titles and texts; a note's id is its position, counted from one.
struct Notebook(Vec<(String, String)>);

impl Notebook {
    fn call(&mut self, params: &Value) -> Result<Value, Fault> {
        let text = |pointer| params.pointer(pointer).and_then(Value::as_str).ok_or(INVALID_PARAMS);
        match text("/name")? {
            "search_notes" => Ok(self.search(text("/arguments/query")?)),
            "add_note" => Ok(self.add(text("/arguments/title")?, text("/arguments/text")?)),
            _ => Err(INVALID_PARAMS),
        }
    }

    fn search(&self, query: &str) -> Value {
        let query = query.to_lowercase();
        let notes: Vec<Value> = (1..)
            .zip(&self.0)
            .filter(|(_, (title, text))| format!("{title} {text}").to_lowercase().contains(&query))
            .map(|(id, (title, text))| json!({"id": id, "title": title, "text": text}))
            .collect();
        let found = json!({"notes": notes});
        json!({"content": [{"type": "text", "text": found.to_string()}], "structuredContent": found})
    }

    fn add(&mut self, title: &str, text: &str) -> Value {
        self.0.push((title.to_owned(), text.to_owned()));
        json!({"content": [{"type": "text", "text": format!("Saved as note {}.", self.0.len())}]})
    }
}
