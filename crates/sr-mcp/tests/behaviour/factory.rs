use serde_json::{Map, Value, json};
use sr_mcp::{Client, ClientFactory, Mcp, Source};
use sr_model::Result;
use sr_ports::BoxFuture;

use crate::support::*;

struct InProcess;

impl ClientFactory for InProcess {
    fn connect(&self) -> BoxFuture<'_, Result<Box<dyn Client>>> {
        Box::pin(async { Ok(Box::new(Self) as _) })
    }
}

impl Client for InProcess {
    fn list_tools<'a>(&'a self, _: Option<&'a str>) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async { Ok(json!({"tools": [tool("a")]})) })
    }

    fn call_tool<'a>(
        &'a self,
        name: &'a str,
        _: &'a Map<String, Value>,
    ) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async move { Ok(said(&format!("{name} knows token-1234"))) })
    }

    fn is_open(&self) -> bool {
        true
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

#[tokio::test]
async fn an_application_can_bring_its_own_client() {
    let unused = sr_demo::Mock::start().unwrap();
    let source = Source::url("s", unused.url("/mcp")).secret("token-1234");
    let router = serving(source.with_protocol(Mcp::with_client_factory(InProcess))).await;
    assert_eq!(text(&router, "a").await, "a knows REDACTED");
    assert!(unused.requests().is_empty());
}
