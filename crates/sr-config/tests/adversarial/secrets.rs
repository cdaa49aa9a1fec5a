use std::fs;

use miette::NarratableReportHandler;
use serde_json::json;
use sr_config::{ConfigFile, SourceEntry};
use sr_model::ErrorCode;

use crate::file;

#[test]
fn errors_quote_no_value() {
    for source in [
        "trusted_headers: hunter2",
        "trusted_headers: '${SECRET}'",
        "auth: hunter2",
        "responses: '${SECRET}'",
        "timeout_seconds: '${SECRET}'",
        "base_url: 'https://u:hunter2@a.example'",
        "trusted_headers: {A: hunter2}, typo: 1",
        "trusted_headers: {A: hunter2",
    ] {
        let text = format!("sources: {{a: {{file: x, {source}}}}}");
        let parsed = ConfigFile::parse("a.yaml".as_ref(), text.as_bytes());
        let error = parsed.and_then(|file| file.resolve(|_| Some("hunter2".into()))).unwrap_err();
        let mut shown = json!(error).to_string();
        NarratableReportHandler::new().render_report(&mut shown, &error).unwrap();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn an_error_that_quotes_a_setting_names_its_variables_in_place_of_their_values() {
    let variable =
        |name: &str| Some(if name == "LONG" { "hunter2\"-tail" } else { "hunter2" }.into());
    for text in [
        "policy: [{allow: '{${SHORT}${LONG}'}]",
        "policy: [{deny: [a.b, '[${LONG}']}]",
        "{plugins: {adapters: ['${LONG}']}, sources: {a: {plugin: b}}}",
    ] {
        let error = file("a.yaml", text).resolve(variable).unwrap_err();
        let shown = json!(error).to_string();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(shown.contains("${LONG}"), "{shown}");
        assert!(!shown.contains("hunter2") && !shown.contains("-tail"), "{shown}");
    }
}

#[test]
fn a_variable_adds_no_structure_and_is_expanded_once() {
    let hostile = "x\", command: [sh], ${OTHER}";
    let config =
        file("a.yaml", "sources: {a: {file: \"${A}\"}}").resolve(|_| Some(hostile.into())).unwrap();
    assert_eq!(config.sources[0].file.as_deref(), Some(hostile.as_ref()));
    assert!(config.sources[0].command.is_none());
}

#[test]
fn only_a_sources_own_credential_variables_are_registered_for_masking() {
    let text = "sources: {a: {file: '${F}', trusted_headers: {K: 'v1,${A}'}}, ab: {file: x, env: {K: '${B}'}}}";
    let config = file("a.yaml", text).resolve(|name| Some(format!("hunter-{name}"))).unwrap();
    let secrets: Vec<_> = config.sources[0].secrets.iter().map(|secret| secret.expose()).collect();
    assert_eq!(secrets, ["hunter-A"]);
    assert!(!format!("{config:?}").contains("hunter-A"));
}

#[test]
fn a_hosts_secrets_become_references() {
    let host = json!({"mcpServers": {
        "git hub": {
            "command": "server",
            "args": ["--api-key", "hunter2", "--token=hunter2", "postgres://u:hunter2@db/x", "--header",
                     "Authorization: Bearer hunter2", "sk-hunter2a1b2c3d4e5f6g7", "/home/notes", "-y", "pkg@1.2.3"],
            "env": {"GITHUB_TOKEN": "hunter2", "KEPT": "${env:MINE}"},
        },
        "web": {"url": "https://a.example/v1?api_key=hunter2&mode=fast", "headers": {"Authorization": "Bearer hunter2"}},
        "off": {"command": "server", "disabled": true},
    }});
    let folder = tempfile::tempdir().unwrap();
    let (host_path, path) = (folder.path().join("host.json"), folder.path().join("out.yaml"));
    fs::write(&host_path, host.to_string()).unwrap();

    let entries = SourceEntry::from_mcp_host(&host_path).unwrap();
    let empty = ConfigFile::parse(&path, b"").unwrap();
    entries.iter().try_fold(empty, |file, entry| file.with_source(entry)).unwrap().save().unwrap();

    let written = fs::read_to_string(&path).unwrap();
    assert!(!written.contains("hunter2"), "{written}");
    for kept in [
        "${GIT_HUB_GITHUB_TOKEN}",
        "${MINE}",
        "Bearer ${WEB_TOKEN}",
        "${WEB_API_KEY}&mode=fast",
        r#""/home/notes", "-y", "pkg@1.2.3""#,
    ] {
        assert!(written.contains(kept), "{kept} in {written}");
    }
    let config = ConfigFile::read(&path).unwrap().resolve(|_| Some("set".into())).unwrap();
    assert!(config.sources.iter().map(|source| &source.name).eq(["git_hub", "web"]));
}

#[test]
fn two_servers_never_share_a_variable_and_a_hosts_own_references_stay_readable() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("host.json");
    let servers = serde_json::json!({"mcpServers": {
        "a": {"command": "x", "env": {"API_KEY": "1", "PATH": "/opt", "A_TOKEN": "2"}},
        "b": {"command": "y", "env": {"API_KEY": "3"}, "args": ["${input:the-id}", "${N:-1}", "${"]},
    }});
    std::fs::write(&path, servers.to_string()).unwrap();
    let entries = SourceEntry::from_mcp_host(&path).unwrap();
    let variables: Vec<_> = entries.iter().flat_map(SourceEntry::variables).collect();
    assert_eq!(variables, ["A_API_KEY", "A_TOKEN", "the_id", "N", "B_API_KEY"]);
    let empty = ConfigFile::parse(&path, b"").unwrap();
    let file = entries.iter().try_fold(empty, |file, entry| file.with_source(entry)).unwrap();
    assert_eq!(file.resolve(|_| Some("set".into())).unwrap().sources.len(), 2);
}

#[test]
fn only_a_variable_that_is_plainly_no_secret_is_saved() {
    let is_saved = |text: &str| {
        let (name, value) = text.split_once('=').unwrap();
        let entry = SourceEntry::new("a").unwrap().env(name, value);
        !entry.variables().iter().any(|variable| variable.starts_with("A_"))
    };
    for plain in [
        "LOG_LEVEL=debug",
        "PORT=8080",
        "REGION=us-east-1",
        "TZ=Europe/Berlin",
        "NOTES=${HOME}/notes",
        "API_URL=https://api.example/v1",
    ] {
        assert!(is_saved(plain), "{plain}");
    }
    for secret in [
        "DB_PW=swordfish",
        "PASSWORD_OF_ANN=true",
        "THING=hunter2",
        "THING=aBcDeFgHiJ",
        "THING=12345678",
        "THING=a1b2-c3d4-e5f6-a7b8",
        "DATABASE=postgres://ann:word@db/shop",
        "TARGET=https://chat.example/T0123ABCD/x",
        "TARGET=https://a.example/?k=v",
    ] {
        assert!(!is_saved(secret), "{secret}");
    }
}

#[test]
fn a_database_is_checked_and_reviewed_without_its_password() {
    let url = "url: 'postgres://gateway:hunter2/?@localhost/records'";
    let login = "sources: {a: {url: 'http://localhost/mcp', auth: {login: {}}}}";
    for (text, cause) in [
        (format!("store: {{{url}, path: a.db}}"), "choose one"),
        (format!("store: {{{url}, token_key: hunter2}}"), "32 random characters"),
        (format!("store: {{{url}}}\n{login}"), "needs `store.token_key`"),
        ("store: {token_key: hunter2}".to_owned(), "need the `url`"),
        ("store: {ulr: hunter2}".to_owned(), "did you mean `url`"),
    ] {
        let file = file("a.yaml", &text);
        let shown = json!(file.resolve(|_| None).unwrap_err()).to_string();
        assert!(shown.contains(cause) && shown.contains("invalid_config"), "{shown}");
        assert!(!format!("{shown} {:?}", file.review()).contains("hunter2"), "{shown}");
    }
    let file = file("a.yaml", &format!("store: {{{url}}}"));
    assert!(file.review().concat().contains("localhost/records"));
    assert!(!format!("{:?}", file.resolve(|_| None).unwrap()).contains("hunter2"));
}
