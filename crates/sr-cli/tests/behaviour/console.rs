use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::project::Project;

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    assert!(text.contains(start), "no {start} in {text}");
    text.split_once(start).unwrap().1.split(end).next().unwrap()
}

/// One call to a new `serve` on stdio.
fn add_note(project: &Project) -> Value {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let input = json!({"route": "shop.addNote", "arguments": {"id": 7, "text": "ring twice"}});
    let params = json!({"name": "write", "arguments": input, "_meta": meta});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let reply: Value = project.pipe("serve", &format!("{request}\n")).stdout.parse().unwrap();
    reply.pointer("/result/structuredContent").unwrap().clone()
}

#[test]
fn the_local_console_grants_what_a_stdio_gateway_has_parked() {
    let shop = sr_demo::shop().unwrap();
    let sources = json!({"shop": {"url": shop.url("/openapi.json")}});
    let project =
        Project::configured(&json!({"sources": sources, "policy": [{"ask": "shop.addNote"}]}));
    let id = add_note(&project)["error"]["approval_id"].take();

    let mut console = project.start("console --no-browser --principal operator");
    let link = BufReader::new(console.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = between(&link, "http://", '/');
    let visit = |line: &str, cookie: &str, form: &str| {
        let (mut browser, mut page) = (TcpStream::connect(address).unwrap(), String::new());
        let head = format!("host: {address}\r\ncookie: {cookie}\r\ncontent-length: {}", form.len());
        write!(browser, "{line} HTTP/1.0\r\n{head}\r\n\r\n{form}").unwrap();
        browser.read_to_string(&mut page).unwrap();
        page
    };
    let opened = visit(&format!("GET {}", between(&link, address, ' ')), "", "");
    let cookie = between(&opened, "set-cookie: ", ';');
    let page = visit("GET /console/approvals", cookie, "");
    let token = between(&page, r#"name="csrf" value=""#, '"');
    let form = format!("csrf={token}&answer=grant&id={}", id.as_str().unwrap());
    visit("POST /console/approvals", cookie, &form);
    console.kill().unwrap();
    console.wait().unwrap();

    assert!(address.starts_with("127.0.0.1:") && page.contains("ring twice"));
    assert_eq!(add_note(&project)["ok"], true);
    assert_eq!(project.json("approvals history", 0)["answers"][0]["answered_by"], "operator");
}
