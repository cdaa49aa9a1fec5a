use serde_json::json;
use sr_demo::{Mock, Reply};

use crate::project::Project;

const HOSTILE: &str = "order \u{1b}]52;c;eA==\u{7} \u{9b}2J \u{202e}\r";

#[test]
fn foreign_text_cannot_drive_a_terminal() {
    let upstream = Mock::start().unwrap();
    let parameter = json!({"name": HOSTILE, "in": "query", "description": HOSTILE, "schema": {"pattern": "(\u{1b}"}});
    let operation = json!({"operationId": "op", "summary": HOSTILE, "parameters": [parameter], "responses": {}});
    let document = json!({"openapi": "3.1.0", "info": {"title": HOSTILE}, "paths": {"/x": {"get": operation}}});
    upstream.on("/api", Reply::json(document));
    upstream.on_each("/x", [Reply::json(json!(HOSTILE)), Reply::text(HOSTILE).with_status(400)]);
    let project = Project::configured(&json!({"sources": {"a": {"url": upstream.url("/api")}}}));
    project.write("broken.yaml", "a: [\u{202e}\u{1b}[2J\n");

    for line in [
        "inspect",
        "search order",
        "describe a.op",
        "call a.op",
        "call a.op",
        "call a.op --json",
        "inspect --source broken.yaml",
    ] {
        let ran = project.run(line);
        let shown = ran.stdout + &ran.stderr;
        assert!(
            !shown.is_empty() && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{line}: {shown:?}"
        );
    }
}
