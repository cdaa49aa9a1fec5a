//! A service and its authorization server, whose refresh tokens work once.
#![allow(dead_code, reason = "each suite uses a part")]

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_http::SourceSettings;
use sr_login::{CodeFlow, LoggedIn, Login};
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_tokens::FileStore;
use sr_transport::{Auth, Client, Credentials, Method, Request, TrustedHeaders};
use tempfile::TempDir;

pub(crate) const REDIRECT: &str = "https://console.example/connected";

pub(crate) struct Site {
    pub(crate) api: Mock,
    pub(crate) issuer: Mock,
    pub(crate) home: TempDir,
    pub(crate) settings: Value,
    grants: Arc<Mutex<Grants>>,
}

#[derive(Default)]
pub(crate) struct Grants {
    pub(crate) issued: usize,
    /// Access tokens up to this number are refused.
    pub(crate) revoked: usize,
    pub(crate) lifetime: Option<u64>,
    pub(crate) delay: std::time::Duration,
}

pub(crate) fn form(text: &str) -> HashMap<String, String> {
    let query = text.split_once('?').map_or(text, |(_, query)| query);
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

pub(crate) fn client() -> Client {
    Client::builder().build().unwrap()
}

pub(crate) fn oauth_error(code: &str) -> Reply {
    Reply::json(json!({"error": code})).with_status(400)
}

#[track_caller]
pub(crate) fn assert_needs_login(error: &Error, outcome: Outcome, said: &str) {
    assert_eq!((error.code(), error.outcome()), (ErrorCode::LoginRequired, outcome), "{error}");
    assert!(error.message().contains(said), "{error}");
    assert!(error.help().unwrap().contains("schemarouter login notes"), "{error:?}");
}

impl Site {
    /// An MCP server that names its authorization server.
    pub(crate) fn new() -> Self {
        let (api, issuer) = (Mock::start().unwrap(), Mock::start().unwrap());
        let (home, grants) = (tempfile::tempdir().unwrap(), Arc::<Mutex<Grants>>::default());
        let site = Self { api, issuer, home, settings: json!({}), grants };
        site.describe_resource(json!({}));
        site.describe_issuer(json!({}));
        site.issuer.on("/register", Reply::json(json!({"client_id": "new-client"})));
        site.serve_tokens();
        let grants = Arc::clone(&site.grants);
        site.api.on_request("/mcp", move |request| {
            let (grants, sent) = (grants.lock().unwrap(), request.header("authorization"));
            let mut valid = grants.revoked + 1..=grants.issued;
            match valid.find(|n| sent == Some(&*format!("Bearer access-token-{n}"))) {
                Some(number) => Reply::text(format!("{number}: {}", sent.unwrap())),
                None => Reply::status(401).header("www-authenticate", r#"Bearer scope="read""#),
            }
        });
        site
    }

    /// The same, with the URLs and the client in the configuration.
    pub(crate) fn configured() -> Self {
        let site = Self::new();
        let [start, token] = ["/authorize", "/token"].map(|path| site.issuer.url(path));
        let settings = json!({"authorization_url": start, "token_url": token, "client_id": "app"});
        Self { settings, ..site }
    }

    pub(crate) fn serve_tokens(&self) {
        let grants = Arc::clone(&self.grants);
        self.issuer.on_request("/token", move |request| {
            let (mut grants, form) = (grants.lock().unwrap(), form(&request.text()));
            let latest = format!("refresh-token-{}", grants.issued);
            if form.get("refresh_token").is_some_and(|token| *token != latest) {
                return oauth_error("invalid_grant");
            }
            grants.issued += 1;
            Reply::json(json!({
                "access_token": format!("access-token-{}", grants.issued),
                "refresh_token": format!("refresh-token-{}", grants.issued),
                "token_type": "Bearer",
                "expires_in": grants.lifetime.take().unwrap_or(3600),
            }))
            .delay(grants.delay)
        });
    }

    pub(crate) fn describe_resource(&self, changes: Value) {
        let usual = json!({"resource": self.api.url("/mcp"), "authorization_servers": [self.issuer.url("")]});
        self.api.on("/.well-known/oauth-protected-resource/mcp", merged(usual, changes));
    }

    pub(crate) fn describe_issuer(&self, changes: Value) {
        let url = |path| self.issuer.url(path);
        let usual = json!({
            "issuer": url(""), "authorization_endpoint": url("/authorize"), "token_endpoint": url("/token"),
            "registration_endpoint": url("/register"), "revocation_endpoint": url("/revoke"),
            "device_authorization_endpoint": url("/device"), "code_challenge_methods_supported": ["S256"],
        });
        self.issuer.on("/.well-known/oauth-authorization-server", merged(usual, changes));
    }

    pub(crate) fn grants(&self) -> MutexGuard<'_, Grants> {
        self.grants.lock().unwrap()
    }

    /// The login as a new process sees it.
    pub(crate) fn login(&self) -> Login {
        self.login_to(&self.api.url("/mcp"))
    }

    pub(crate) fn login_to(&self, url: &str) -> Login {
        let mut source = SourceSettings::default();
        (source.name, source.url) = ("notes".to_owned(), Some(url.parse().unwrap()));
        let settings = serde_json::from_value(self.settings.clone()).unwrap();
        Login::new(settings, &source, Arc::new(FileStore::at(self.home.path()))).unwrap()
    }

    pub(crate) async fn start(&self) -> Result<CodeFlow> {
        self.login().begin(&client()).await?.with_browser(REDIRECT).await
    }

    /// Logs in, and the browser comes back with the right state and `rest`.
    pub(crate) async fn answer(&self, rest: &str) -> Result<LoggedIn> {
        let flow = self.start().await?;
        let query = format!("state={}&{rest}", form(flow.url())["state"]);
        flow.finish(&query).await
    }

    pub(crate) async fn log_in(&self) -> &Self {
        self.answer("code=the-code").await.unwrap();
        self.api.take_requests();
        self.issuer.take_requests();
        self
    }

    /// A read by a new process.
    pub(crate) async fn read(&self) -> Result<String> {
        send(&credentials(&self.login()), Method::GET, &self.api.url("/mcp")).await
    }

    pub(crate) fn calls(&self) -> usize {
        self.api.requests_to("/mcp").len()
    }

    pub(crate) fn token_requests(&self) -> Vec<HashMap<String, String>> {
        self.issuer.requests_to("/token").iter().map(|it| form(&it.text())).collect()
    }
}

pub(crate) fn credentials(login: &Login) -> Credentials {
    Credentials::new(&TrustedHeaders::default(), &Auth::tokens(login.tokens())).unwrap()
}

pub(crate) async fn send(credentials: &Credentials, method: Method, url: &str) -> Result<String> {
    let is_read = method == Method::GET;
    let request = Request::new(method, &url.parse()?).credentials(credentials).repeatable(is_read);
    let reply = client().send(request).await?.success()?;
    Ok(String::from_utf8_lossy(reply.body()).into_owned())
}

fn merged(mut usual: Value, changes: Value) -> Reply {
    usual.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Reply::json(usual)
}
