//! A kind of source that this crate has never heard of.

use schemarouter::contract::{EndpointSpec, ToolDraft, ToolSpec};
use schemarouter::extend::{Binding, RawOutput, ValidCall};
use schemarouter::protocol::{
    Bytes, Codec, Compiled, Context, Protocol, WireRequest, WireResponse,
};
use schemarouter::{BoxFuture, Call, Effect, ErrorCode, Result, Router};
use serde_json::json;
use sr_config::ConfigFile;
use sr_demo::{Mock, Reply};

/// Its document is not YAML: `@@` and then a name a line. Its own setting is `prefix`.
struct Names;

#[derive(serde::Deserialize)]
struct Own {
    prefix: String,
}

impl Protocol for Names {
    fn kind(&self) -> &str {
        "names"
    }

    fn own_keys(&self) -> Vec<&'static str> {
        vec!["prefix"]
    }

    fn compile_bytes<'a>(
        &'a self,
        cx: &'a Context,
        _: &str,
        bytes: &Bytes,
    ) -> Option<BoxFuture<'a, Result<Compiled>>> {
        let names = String::from_utf8_lossy(bytes.strip_prefix(b"@@")?).into_owned();
        Some(Box::pin(async move {
            let Own { prefix } = cx.own_settings()?;
            let mut draft = ToolDraft::new(&cx.settings().name, "names");
            let endpoint = |name| EndpointSpec::new(format!("{prefix}{name}"), Effect::ReadOnly);
            draft.endpoints = names.split_whitespace().map(endpoint).collect();
            Ok(Compiled::new(ToolSpec::new(draft)?, Vec::new()))
        }))
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        cx.bind_http(tool, Self)
    }
}

impl Codec for Names {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        Ok(WireRequest::new("GET", format!("/{}", call.endpoint().name)))
    }

    fn decode(&self, _: &ValidCall, _: &WireRequest, reply: WireResponse) -> Result<RawOutput> {
        Ok(RawOutput::new(String::from_utf8_lossy(&reply.body).into()))
    }
}

#[tokio::test]
async fn one_line_registers_a_protocol_with_its_own_format_and_settings() {
    let server = Mock::start().unwrap();
    server.on("/names", Reply::text("@@\nmoon")).on("/full_moon", Reply::text("round"));
    server.on("/shop", Reply::bytes("application/json", sr_demo::SHOP_OPENAPI));
    let source = |path, prefix| json!({"url": server.url(path), "prefix": prefix});
    let text = json!({"sources": {
        "sky": source("/names", json!("full_")),
        "mistyped": source("/names", json!(["private"])),
        "other": source("/shop", json!("full_")),
    }});
    let file = ConfigFile::parse("a.yaml".as_ref(), text.to_string().as_bytes()).unwrap();
    assert!(file.resolve(|_| None).unwrap_err().message().contains("unknown key"));

    let file = file.with_protocols(schemarouter::AnyProtocol::protocols().with(|| Names));
    let router = Router::builder().build().unwrap();
    file.resolve(|_| None).unwrap().import(&router, |_| true, |_| {}).await;
    assert_eq!(router.call(Call::new("sky.full_moon")).await.unwrap().data, "round");
    for name in ["mistyped", "other"] {
        let error = router.tool(name).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(error.message().contains("prefix") && !error.message().contains("private"));
    }
}
