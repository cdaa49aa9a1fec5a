//! Gateways with a console, in front of a mock API and a mock OpenID provider.
#![allow(dead_code, reason = "each suite uses a part")]

mod browser;
mod provider;

use std::net::SocketAddr;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sr_console::{Backend, ConnectLinks, Console, ConsoleSettings, WebhookSettings};
use sr_demo::{Mock, Reply};
use sr_gateway::{Gateway, GatewaySettings, MemoryStore};
use sr_login::Login;
use sr_openapi::{OpenApi, Source};
use sr_runtime::{Policy, Router};
use sr_store::{Store, StoreSettings};
use sr_tokens::FileStore;
use sr_transport::{Client, Request};
use tempfile::TempDir;

pub(crate) use self::browser::{Browser, field};
pub(crate) use self::provider::Provider;

/// Where browsers believe the console to be. Nothing is sent there.
pub(crate) const ORIGIN: &str = "https://tools.example";

/// Two replicas that share their stores. `analyst`, `operator` and `intern` have API keys.
pub(crate) struct Site {
    pub(crate) api: Mock,
    pub(crate) provider: Provider,
    pub(crate) replicas: Vec<(Gateway, SocketAddr)>,
    /// The path that opens one person's console.
    pub(crate) link: String,
    store: Store,
    memory: Arc<MemoryStore>,
    home: TempDir,
}

impl Site {
    /// `setup` may have `console`, `gateway`, `options`, `access`, `webhook`, `login` and `local`.
    pub(crate) async fn start(setup: Value) -> Self {
        let (api, home) = (Mock::start().unwrap(), tempfile::tempdir().unwrap());
        api.on("/openapi.json", Reply::json(document()));
        api.on("/v1/*", Reply::json(json!({"id": 7})));
        let settings: StoreSettings = decode(json!({"path": home.path().join("store.db")}));
        let (store, provider) = (Store::new(&settings).unwrap(), Provider::start());
        let (replicas, link, memory) = Default::default();
        let mut site = Self { api, provider, replicas, link, store, memory, home };
        site.add_replica(&setup).await;
        if setup.get("local").is_none() {
            site.add_replica(&setup).await;
        }
        site
    }

    /// `operator` is an approver and an auditor, if the provider gives them that role.
    pub(crate) fn settings(&self, setup: &Value) -> (ConsoleSettings, GatewaySettings) {
        let key = |name: &str| json!({"key": format!("key-of-{name}"), "subject": name});
        let keys = ["analyst", "operator", "intern"].map(key);
        let gateway = json!({"public_url": format!("{ORIGIN}/mcp"), "auth": {"api_keys": keys}});
        let console = json!({
            "secret": "a secret of more than thirty-two characters",
            "sign_in": {"issuer": self.provider.url(""), "client_id": "console"},
            "approvers": [{"roles": ["operators"]}],
            "auditors": {"roles": ["operators"]},
        });
        (decode(with(console, &setup["console"])), decode(with(gateway, &setup["gateway"])))
    }

    pub(crate) async fn add_replica(&mut self, setup: &Value) {
        let (console, mut settings) = self.settings(setup);
        let links = ConnectLinks::new(&console, &settings).unwrap();
        if let Some(webhook) = setup.get("webhook") {
            let webhook: WebhookSettings = decode(webhook.clone());
            settings.parking_listener = Some(webhook.listener(Some(&links)).unwrap());
        }
        let mut backend = Backend::default();
        backend.records = Some(Arc::new(self.store.clone()));
        backend.sources = vec!["shop".to_owned()];
        let source =
            Source::new(decode(json!({"url": self.api.url("/openapi.json")})), OpenApi::default());
        let source = source.configure(|source| {
            "shop".clone_into(&mut source.name);
            if setup.get("login").is_some() {
                let client = json!({"issuer": self.provider.url(""), "client_id": "shop"});
                let tokens = Arc::new(FileStore::at(self.home.path().join("logins")));
                let login = Login::new(decode(client), source, tokens).unwrap();
                match setup.get("local") {
                    Some(_) => login.attach(source),
                    None => login.attach_personal(source, move |who| links.url("shop", who)),
                }
                backend.logins.push((login, source.client().unwrap()));
            }
        });
        let rules =
            json!([{"ask": ["shop.addNote", "shop.deleteOrder"], "reason": "it changes an order"}]);
        let access: Vec<_> = decode(setup.get("access").cloned().unwrap_or(json!([])));
        let policy = Policy::new(decode::<Vec<_>>(rules)).unwrap().with_access(access).unwrap();
        let store = Arc::new(self.store.clone());
        let router =
            Router::builder().policy(policy).audit_sink(store.clone()).event_sink(store.clone());
        let router = router.build().unwrap();
        router.add(source.with_options(decode(with(json!({}), &setup["options"])))).await.unwrap();

        settings.mounts.push(if setup.get("local").is_some() {
            let (console, link) = Console::for_one_person("analyst", backend).unwrap();
            self.link = link;
            console.mount()
        } else {
            Console::for_team(&console, &settings, backend).unwrap().mount()
        });
        let gateway = Gateway::builder(router).settings(settings).approvals(store);
        let gateway = gateway.results(self.memory.clone()).build().unwrap();
        let server = gateway.bind("127.0.0.1:0".parse().unwrap()).await.unwrap();
        self.replicas.push((gateway, server.address()));
        tokio::spawn(server.serve(std::future::pending()));
    }

    /// A browser whose requests go to each replica in turn.
    pub(crate) fn browser(&self) -> Browser {
        Browser::new(self.replicas.iter().map(|(_, address)| *address).collect())
    }

    pub(crate) async fn sign_in(&self, subject: &str) -> Browser {
        let roles = if subject == "operator" { vec!["operators"] } else { vec![] };
        self.sign_in_with(json!({"sub": subject, "roles": roles})).await
    }

    pub(crate) async fn sign_in_with(&self, claims: Value) -> Browser {
        let mut browser = self.browser();
        let start = browser.get("/console/sign-in").await;
        let end = browser.get(&self.provider.consent(start.header("location"), &claims)).await;
        assert_eq!(end.status, 303, "{}", end.text);
        browser
    }

    /// Starts connecting to `shop`, and gives the path by which the browser would come back.
    pub(crate) async fn consent(&self, browser: &mut Browser, account: &str) -> String {
        let page = browser.get("/console/connections").await;
        let onward =
            browser.submit(&page, "/console/connect/shop", &[("for", page.value("for"))]).await;
        let url = onward.header("refresh").strip_prefix("0; url=").unwrap();
        self.provider.consent(url, &json!({"sub": account}))
    }

    /// The result of an MCP `tools/call`. `more` is added to its parameters.
    pub(crate) async fn mcp(&self, subject: &str, capabilities: Value, more: &Value) -> Value {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let params = with(json!({"_meta": meta}), more);
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let url = format!("http://{}/mcp", self.replicas[0].1).parse().unwrap();
        let headers = [
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", more["name"].as_str().unwrap()),
            ("x-api-key", &format!("key-of-{subject}")),
        ];
        let request = Request::post_json(&url, &body);
        let request = headers.iter().fold(request, |it, (k, v)| it.header(*k, v.parse().unwrap()));
        let reply = Client::builder().build().unwrap().send(request).await.unwrap();
        serde_json::from_slice::<Value>(reply.body()).unwrap_or_default()["result"].clone()
    }

    /// Calls a tool on the last replica.
    pub(crate) async fn call(&self, subject: &str, tool: &str, input: &Value) -> Value {
        let principal = (!subject.is_empty()).then(|| sr_runtime::Principal::new(subject));
        let toolbox = self.replicas.last().unwrap().0.toolbox();
        toolbox.dispatch(principal, tool, &input.to_string()).await.json().parse().unwrap()
    }

    /// Makes a write that has to wait, and gives its id.
    pub(crate) async fn park(&self, subject: &str, input: &Value) -> String {
        let result = self.call(subject, "write", input).await;
        assert_eq!(result["error"]["code"], "approval_required", "{result}");
        result["error"]["approval_id"].as_str().unwrap().to_owned()
    }

    /// The call still waits under this id, and the API has had no call.
    pub(crate) async fn assert_waits(&self, subject: &str, input: &Value, id: &str) {
        assert_eq!(self.park(subject, input).await, id);
        assert!(self.sent().is_empty());
    }

    pub(crate) fn sent(&self) -> Vec<sr_demo::Request> {
        self.api.requests_to("/v1/*")
    }
}

pub(crate) fn document() -> Value {
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}});
    let note = json!({"type": "object", "properties": {"text": {"type": "string"}, "tenant": {"type": "string"}}});
    json!({"openapi": "3.1.0", "servers": [{"url": "/v1"}], "paths": {
        "/orders/{id}": {"parameters": [id], "get": {"operationId": "getOrder"}, "delete": {"operationId": "deleteOrder"}},
        "/notes": {"post": {"operationId": "addNote", "requestBody": {"content": {"application/json": {"schema": note}}}}},
    }})
}

pub(crate) fn note(text: &str) -> Value {
    json!({"route": "shop.addNote", "arguments": {"text": text}})
}

pub(crate) fn order(operation: &str) -> Value {
    json!({"route": format!("shop.{operation}Order"), "arguments": {"id": 7}})
}

/// An object with more members.
pub(crate) fn with(mut object: Value, more: &Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    object
}

pub(crate) fn decode<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}
