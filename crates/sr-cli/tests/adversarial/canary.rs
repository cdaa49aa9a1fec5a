//! A unique secret in every channel, and upstreams that repeat all they are sent.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply, Request};

use crate::project::Project;

/// Every credential starts with this, and may appear nowhere.
const CREDENTIAL: &str = "credential-canary";
/// Arguments may appear in results, and in traces that include payloads.
const ARGUMENT: &str = "argument-canary";
const ROUTES: [&str; 4] = ["rest.echo q", "rpc.echo q", "mcp.echo q", "lab.search_things filter"];

fn upstream() -> Mock {
    let mock = Mock::serving(answer).unwrap();
    let q = json!({"name": "q", "in": "query", "schema": {"type": "string"}});
    let echo = json!({"operationId": "echo", "parameters": [q], "responses": {}});
    mock.on(
        "/openapi",
        Reply::json(json!({"openapi": "3.1.0", "paths": {"/echo": {"get": echo}}})),
    );
    let method = json!({"name": "echo", "params": [{"name": "q", "schema": {}}], "result": {"name": "r", "schema": {}}});
    mock.on("/openrpc", Reply::json(json!({"openrpc": "1.3.2", "methods": [method]})));
    let info = json!({"api_version": "1.2.0", "entry_types_by_format": {"json": ["things"]}, "available_endpoints": ["things"]});
    mock.on(
        "/lab/v1/info",
        Reply::json(json!({"data": {"type": "info", "id": "/", "attributes": info}})),
    );
    mock.on(
        "/lab/v1/info/things",
        Reply::json(json!({"data": {"properties": {"heard": {"type": "string"}}}})),
    );
    mock.on(
        "/token",
        Reply::json(
            json!({"access_token": format!("{CREDENTIAL}-issued"), "token_type": "Bearer"}),
        ),
    );
    mock.on("GET /mcp", Reply::status(405));
    mock
}

/// Succeeds or fails as the argument says, and quotes the whole request either way.
fn answer(request: &Request) -> Reply {
    let heard = format!("{} {:?} {}", request.target, request.headers, request.text());
    let Some(message) = request.json() else {
        let entries =
            json!({"data": [{"id": "1", "type": "things", "attributes": {"heard": heard}}]});
        return Reply::json(entries).with_status(if heard.contains("-fail") { 500 } else { 200 });
    };
    let tool = json!({"name": "echo", "description": heard, "inputSchema": {"type": "object", "properties": {"q": {}}}});
    let (member, value) = match message["method"].as_str().unwrap() {
        _ if message["id"].is_null() => return Reply::status(202),
        _ if heard.contains("-fail") => ("error", json!({"code": -32000, "message": heard})),
        "initialize" => {
            let server = json!({"name": "echo", "version": "1"});
            (
                "result",
                json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": server}),
            )
        }
        "tools/list" => ("result", json!({"tools": [tool]})),
        "tools/call" | "echo" => ("result", json!({"content": [{"type": "text", "text": heard}]})),
        _ => ("error", json!({"code": -32601, "message": "unknown method"})),
    };
    Reply::json(json!({"jsonrpc": "2.0", "id": message["id"], member: value}))
}

fn config(upstream: &Mock, collector: &Mock, include_payloads: bool) -> Value {
    let secret = |channel: &str| format!("{CREDENTIAL}-{channel}");
    let source = |path: &str, auth: Value| {
        let trusted = json!({"X-Key": secret("header"), "X-Signed": "v1,${PART}"});
        json!({"url": upstream.url(path), "schema_headers": {"X-Docs": secret("docs")}, "trusted_headers": trusted, "auth": auth})
    };
    let keys = ["header", "query", "cookie"]
        .map(|place| json!({"in": place, "name": "k", "value": secret(place)}));
    let oauth = json!({"token_url": upstream.url("/token"), "client_id": "app", "client_secret": secret("client")});
    json!({
        "sources": {
            "rest": source(&format!("/openapi?key={}", secret("url")), json!({"bearer": secret("bearer"), "api_key": keys})),
            "rpc": source("/openrpc", json!({"basic": {"username": "app", "password": secret("basic")}})),
            "mcp": source("/mcp", json!({"bearer": secret("mcp")})),
            "lab": source("/lab/v1/info", json!({"oauth": oauth})),
        },
        "policy": [{"allow": "*"}],
        "store": {"path": "runs.db", "include_payloads": include_payloads},
        "otel": {"endpoint": collector.url("/"), "headers": {"X-Key": secret("otel")}},
    })
}

#[test]
fn no_secret_appears_where_it_may_not() {
    for include_payloads in [false, true] {
        let (upstream, collector) = (upstream(), Mock::serving(|_| Reply::status(200)).unwrap());
        let mut project = Project::configured(&config(&upstream, &collector, include_payloads));
        project.variables.push(("PART", "credential-canary-variable"));
        let mut shown = String::new();
        let mut run = |line: &str, status| {
            let ran = project
                .run(&format!("{line} --principal claim-canary --attribute team=claim-canary"));
            assert_eq!(ran.status, status, "{line}: {ran:?}");
            shown += &(ran.stdout + &ran.stderr);
        };
        for line in ["trust", "sync", "inspect --json", "search echo --json", "describe mcp.echo"] {
            run(line, 0);
        }
        for route in ROUTES {
            run(&format!("call {route}={ARGUMENT} --dry-run"), 0);
            run(&format!("call {route}={ARGUMENT} --json"), 0);
            run(&format!("call {route}={ARGUMENT}-fail --json"), 1);
            run(&format!("call {route}={ARGUMENT}-fail"), 1);
        }

        let received = format!("{:?}", upstream.requests());
        for channel in
            ["header", "variable", "docs", "url", "bearer", "query", "cookie", "mcp", "issued"]
        {
            assert!(
                received.contains(&format!("{CREDENTIAL}-{channel}")),
                "{channel} was never sent"
            );
        }
        let spans: String =
            collector.requests().iter().map(|request| request.text().to_string()).collect();
        let audit = project.json("trace --audit", 0).to_string();
        let runs = project.json("trace", 0);
        let trace = |run: &Value| {
            project.json(&format!("trace {}", run["id"].as_str().unwrap()), 0).to_string()
        };
        let traces: String = runs["runs"].as_array().unwrap().iter().map(trace).collect();

        for place in [&shown, &traces, &project.read("schemarouter.lock")] {
            assert!(!place.contains(CREDENTIAL), "{place}");
        }
        for place in [&spans, &audit] {
            assert!(place.contains("rpc.echo") && !place.contains("canary"), "{place}");
        }
        assert!(shown.contains(ARGUMENT) && !traces.contains("claim-canary"));
        assert_eq!(traces.contains(ARGUMENT), include_payloads);
    }
}
