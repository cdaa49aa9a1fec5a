//! A host is asked to open only a link that leads to the gateway's own pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use bytes::Bytes;
use futures::future::{self, BoxFuture};
use serde_json::json;
use sr_gateway::{Gateway, GatewaySettings, Mount, Pages};
use sr_openapi::Source;
use sr_runtime::{Error, ErrorCode, Principal, Router};
use sr_toolbox::Toolbox;
use sr_transport::{
    Auth, HeaderMap, Masker, Obtaining, StatusCode, Token, TokenRequest, TokenSource,
};

use crate::support::{Pipe, code, get_order, shop, upstream};

/// Has no token until its page has been visited.
#[derive(Clone)]
struct Account {
    link: &'static str,
    is_connected: Arc<AtomicBool>,
}

impl TokenSource for Account {
    fn token<'a>(&'a self, _: TokenRequest<'a>) -> Obtaining<'a, Token> {
        let missing = Error::new(ErrorCode::LoginRequired, "no account");
        Box::pin(future::ready(match self.is_connected.load(SeqCst) {
            true => Token::new(&"a token".into()),
            false => Err(missing.with_detail("connect_url", self.link)),
        }))
    }

    fn refused<'a>(
        &'a self,
        _: TokenRequest<'a>,
        _: &'a Token,
        _: StatusCode,
        _: &'a HeaderMap,
    ) -> Obtaining<'a, bool> {
        Box::pin(future::ok(false))
    }

    fn masker(&self) -> Masker {
        Masker::default()
    }
}

impl Pages for Account {
    fn respond(&self, _: Toolbox, _: http::Request<Bytes>) -> BoxFuture<'_, http::Response<Bytes>> {
        Box::pin(future::ready(http::Response::default()))
    }

    fn is_done<'a>(&'a self, _: &'a Principal, _: &'a str) -> BoxFuture<'a, bool> {
        Box::pin(future::ready(self.is_connected.load(SeqCst)))
    }
}

#[tokio::test]
async fn only_a_link_to_mounted_pages_is_elicited() {
    let own = "https://tools.example/console/connect";
    for link in ["https://other.example/console/connect", "https://tools.example/consoles", own] {
        let (api, account) = (upstream(shop()), Account { link, is_connected: Arc::default() });
        let router = Router::builder().build().unwrap();
        let source = Source::url("shop", api.url("/openapi.json"));
        let auth = Auth::tokens(Arc::new(account.clone()));
        router.add(source.configure(|it| it.auth = auth)).await.unwrap();
        let settings =
            json!({"public_url": "https://tools.example/mcp", "principal": {"subject": "analyst"}});
        let mut settings: GatewaySettings = serde_json::from_value(settings).unwrap();
        settings.mounts.push(Mount::new("/console", account.clone()));
        let mut host = Pipe::connect(&Gateway::builder(router).settings(settings).build().unwrap());
        let opening = json!({
            "protocolVersion": "2025-11-25", "capabilities": {"elicitation": {"url": {}}},
            "clientInfo": {"name": "host", "version": "1"},
        });
        host.request("initialize", opening).await;
        host.message().await;
        host.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;

        host.start_call("read", get_order()).await;
        let first = host.message().await;
        assert!(api.requests_to("/v1/*").is_empty());
        if link != own {
            assert_eq!(code(&first["result"]["structuredContent"]), "login_required");
            continue;
        }
        assert!(
            first["params"]["url"] == own && first["params"]["elicitationId"].is_string(),
            "{first}"
        );
        account.is_connected.store(true, SeqCst);
        host.write(json!({"jsonrpc": "2.0", "id": first["id"], "result": {"action": "accept"}}))
            .await;
        assert_eq!(host.message().await["result"]["structuredContent"]["ok"], true);
    }
}
