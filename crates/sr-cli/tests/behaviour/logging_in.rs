use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::project::Project;

/// An API that declares its login, and is its own authorization server.
fn service() -> Mock {
    let flow = json!({"authorizationUrl": "/authorize", "tokenUrl": "/token", "scopes": {}});
    let needs = |id: &str, scopes: &[&str]| {
        let choices: Vec<_> = scopes.iter().map(|scope| json!({"person": [scope]})).collect();
        json!({"operationId": id, "security": choices})
    };
    let document = json!({
        "openapi": "3.1.0",
        "paths": {"/me": {"get": needs("me", &["all", "me.read"]), "put": needs("change", &["all"])}},
        "components": {"securitySchemes": {"person": {"type": "oauth2", "flows": {"authorizationCode": flow}}}},
    });
    let service = Mock::start().unwrap();
    service.on("/api.json", Reply::json(document)).on("/me", Reply::json(json!({})));
    service
        .on("/token", Reply::json(json!({"access_token": "personal-token", "expires_in": 3600})));
    service
}

/// Runs `login`, and plays the browser.
fn log_in(project: &Project, source: &str) -> Value {
    let mut login = project.start(&format!("--json login {source} --no-browser"));
    let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
    let url = lines.find(|line| line.starts_with("http")).unwrap();
    let after = |text: &str, end| url.split_once(text).unwrap().1.split(end).next().unwrap();
    let (port, state) = (after("127.0.0.1%3A", '%'), after("state=", '&'));
    let mut browser = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    write!(browser, "GET /callback?code=c&state={state} HTTP/1.0\r\n\r\n").unwrap();
    browser.read_to_end(&mut Vec::new()).unwrap();
    serde_json::from_slice(&login.wait_with_output().unwrap().stdout).unwrap()
}

fn project() -> Project {
    let mut project = Project::new();
    project.variables.push(("SCHEMAROUTER_KEYRING", "off"));
    project
}

#[test]
fn a_declared_login_is_offered_and_used_only_once_it_is_accepted() {
    let (service, project) = (service(), project());
    let add = format!("add mail {}", service.url("/api.json"));
    let offered = project.run(&add).stdout;
    assert!(offered.contains("Reads need the scopes: me.read"), "{offered}");
    assert!(offered.contains("Writes also need the scopes: all"), "{offered}");
    assert!(!project.read("schemarouter.yaml").contains("login"));
    assert_eq!(project.json("login mail", 2)["error"]["code"], "invalid_config");

    project.json(&format!("{add} --replace --login app"), 0);
    assert_eq!(project.json("call mail.me", 1)["error"]["code"], "login_required");
    assert_eq!(log_in(&project, "mail")["login"]["scopes"], json!(["me.read"]));
    project.json("call mail.me", 0);
    assert_eq!(
        service.requests_to("/me")[0].header("authorization"),
        Some("Bearer personal-token")
    );
    assert!(project.json("inspect", 0)["logins"][0]["login"]["expires_at"].is_u64());
    assert_eq!(project.json("logout mail", 0)["was_logged_in"], true);
    assert!(project.run("inspect").stdout.contains("Nobody is logged in to mail"));
}

#[test]
fn a_command_that_gives_up_on_a_slow_refresh_still_saves_its_tokens() {
    let (service, project) = (service(), project());
    let grant = |name: &str, seconds: u64| {
        Reply::json(json!({"access_token": name, "refresh_token": name, "expires_in": seconds}))
    };
    let slow = grant("second-token", 3600).delay(Duration::from_secs(2));
    service.on_each("/token", [grant("first-token", 1), slow]);
    let document = json!({"openapi": "3.1.0", "paths": {"/me": {"get": {"operationId": "me"}}}});
    project.write("api.json", document.to_string());
    let configure = |seconds: u64| {
        let (start, token) = (service.url("/authorize"), service.url("/token"));
        let login = json!({"authorization_url": start, "token_url": token, "client_id": "app"});
        let source = json!({
            "file": "api.json", "base_url": service.url(""), "timeout_seconds": seconds,
            "auth": {"login": login},
        });
        project.write("schemarouter.yaml", json!({"sources": {"mail": source}}).to_string());
        project.json("trust", 0);
    };
    configure(1);
    assert_eq!(log_in(&project, "mail")["ok"], true);
    std::thread::sleep(Duration::from_millis(1100));
    project.json("call mail.me", 1);
    configure(30);
    project.json("call mail.me", 0);
    assert_eq!(service.requests_to("/token").len(), 2);
}

#[test]
fn a_logout_says_that_an_unreadable_login_was_not_revoked() {
    let (service, project) = (service(), project());
    project.json(&format!("add mail {} --login app", service.url("/api.json")), 0);
    let login = log_in(&project, "mail");
    let (file, _) = login["kept_in"].as_str().unwrap().rsplit_once(", ").unwrap();
    std::fs::write(file, "{").unwrap();
    let ran = project.run("logout mail");
    assert!(ran.status == 0 && ran.stderr.contains("was not revoked"), "{ran:?}");
    assert_eq!(project.json("logout mail", 0)["was_logged_in"], false);
}

#[test]
fn an_mcp_server_needs_only_add_and_login() {
    let (service, project) = (service(), project());
    let url = |path| service.url(path);
    service.on("/", Reply::status(401)).on("/register", Reply::json(json!({"client_id": "new"})));
    let resource = json!({"resource": url(""), "authorization_servers": [url("")]});
    service.on("/.well-known/oauth-protected-resource", Reply::json(resource));
    let issuer = json!({
        "issuer": url(""), "authorization_endpoint": url("/authorize"), "token_endpoint": url("/token"),
        "registration_endpoint": url("/register"), "code_challenge_methods_supported": ["S256"],
    });
    service.on("/.well-known/oauth-authorization-server", Reply::json(issuer));

    let added = project.run(&format!("add notes {}", url("/"))).stdout;
    assert!(added.contains("Run `schemarouter login notes`"), "{added}");
    assert_eq!(project.json("inspect", 1)["error"]["code"], "login_required");
    assert_eq!(log_in(&project, "notes")["login"]["issuer"], url(""));
    service.take_requests();
    project.run("inspect");
    assert_eq!(
        service.requests_to("POST /")[0].header("authorization"),
        Some("Bearer personal-token")
    );
}
