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

#[cfg(target_os = "linux")]
#[test]
fn only_a_yes_typed_at_a_terminal_approves_a_call() {
    use std::io::{BufRead, BufReader, Write};

    let upstream = Mock::start().unwrap();
    let body = json!({"content": {"application/json": {"schema": {"properties": {"text": {}}}}}});
    let paths = json!({"/notes": {"post": {"operationId": "add", "requestBody": body}}});
    upstream.on("/api", Reply::json(json!({"openapi": "3.1.0", "paths": paths})));
    upstream.on("/notes", Reply::json(json!({})));
    let source = json!({"url": upstream.url("/api"), "trusted_headers": {"X-Key": "canary-key"}});
    let project = Project::configured(&json!({"sources": {"a": source}, "policy": [{"ask": "*"}]}));
    let line = "--json call a.add text=hello\u{202e}";

    // A new terminal echoes what is written to it, so it works as a pipe that is a terminal.
    let terminal = || std::fs::File::options().read(true).write(true).open("/dev/ptmx").unwrap();
    for (answer, sent) in [("", 0), ("n", 0), ("yes please", 0), ("Y", 1)] {
        let (mut keyboard, mut screen) = (terminal(), terminal());
        writeln!(keyboard, "{answer}").unwrap();
        let mut command = project.command(line);
        command.stdin(keyboard).stderr(screen.try_clone().unwrap());
        let result = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(result.contains("approval_denied"), sent == 0, "{answer:?}: {result}");
        assert_eq!(upstream.requests_to("/notes").len(), sent);

        writeln!(screen, "\nEND").unwrap();
        let lines = BufReader::new(screen).lines().map(Result::unwrap);
        let shown: String = lines.take_while(|line| line != "END").collect();
        assert!(["a.add", "POST", "hello", "[y/N]"].iter().all(|it| shown.contains(it)), "{shown}");
        assert!(!shown.contains("canary") && !shown.contains('\u{202e}'), "{shown}");
    }

    // Text on a pipe is nobody's answer.
    let mut unattended = project.start(line);
    drop(unattended.stdin.take().unwrap().write_all(b"y\n"));
    let result = String::from_utf8(unattended.wait_with_output().unwrap().stdout).unwrap();
    assert!(result.contains("approval_required"), "{result}");
    assert_eq!(upstream.requests_to("/notes").len(), 1);
}
