//! OpenRPC as a kind of source: a document at a URL or in a file, or a service that describes itself.

use serde_json::{Value, json};
use sr_http::{Context, Protocol};
use sr_model::{Compiled, Effect, Endpoint, Error, ErrorCode, Limits, Result, ToolSpec, Url};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::{Bundle, Document};
use sr_transport::{Credentials, Request};

use crate::codec::JsonRpc;
use crate::{KIND, document, envelope};

const DISCOVER: &str = "rpc.discover";
const DISCOVER_ID: u64 = 1;
/// Set in an endpoint's `wire` when its calls go to the URL that answered `rpc.discover`.
const DISCOVERED: &str = "discovered";

/// A source of JSON-RPC methods. Start one with `Source::url` or `Source::file`.
pub type Source = sr_http::Source<OpenRpc>;

/// The OpenRPC protocol. A URL that serves no document is asked with `rpc.discover`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OpenRpc;

impl Protocol for OpenRpc {
    fn kind(&self) -> &str {
        KIND
    }

    fn recognises(&self, root: &Value) -> bool {
        root.get("openrpc").is_some()
    }

    fn import<'a>(
        &'a self,
        cx: &'a Context,
        cached: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        Box::pin(async move {
            let (refusal, url) = match (cx.import_document(self, cached).await, &cx.settings().url)
            {
                (Err(error), Some(url)) if may_be_a_service(url, &error) => (error, url),
                (imported, _) => return imported,
            };
            let document = discover(cx, url).await.map_err(|error| {
                error.context(format_args!("{refusal}; and `{DISCOVER}` failed"))
            })?;
            let document = cx.apply_overlays(document).await?;
            let (name, limits) = (cx.settings().name.clone(), *cx.limits());
            let compiled = cx
                .compile_bundle(document, move |bundle| compile_discovered(&name, bundle, &limits));
            compiled.await.map(Import::from)
        })
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        let (name, limits) = (cx.settings().name.clone(), *cx.limits());
        Box::pin(
            cx.compile_bundle(document, move |bundle| document::compile(&name, bundle, &limits)),
        )
    }

    fn effect_of(&self, _: &Endpoint) -> Option<Effect> {
        Some(Effect::Unclassified)
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        let is_discovered = tool.endpoints().any(|endpoint| endpoint.wire.contains_key(DISCOVERED));
        match &cx.settings().url {
            Some(url) if is_discovered => cx.bind_http_at(tool, JsonRpc::default(), url),
            _ => cx.bind_http(tool, JsonRpc::default()),
        }
    }
}

/// A JSON-RPC service answers a GET with an error status or with something that is no document.
fn may_be_a_service(url: &Url, error: &Error) -> bool {
    let names_a_file = [".json", ".yaml", ".yml"].iter().any(|suffix| url.path().ends_with(suffix));
    !names_a_file && matches!(error.code(), ErrorCode::UpstreamError | ErrorCode::InvalidDocument)
}

/// This reads a document, so it has a document's headers and bound, and no credential for calls.
async fn discover(cx: &Context, url: &Url) -> Result<Document> {
    let credentials =
        Credentials::for_documents(&cx.settings().schema_headers)?.masking(&cx.masker());
    let max_bytes = cx.limits().max_document_bytes;
    let request = Request::post_json(url, &envelope::request(DISCOVER_ID, DISCOVER, json!([])))
        .credentials(&credentials)
        .timeout(cx.timeout())
        .max_bytes(max_bytes);
    let reply = cx.client().send(request).await.map_err(|error| match error.code() {
        ErrorCode::ResponseTooLarge => {
            Error::limit("the size in bytes", max_bytes, "max_document_bytes")
        }
        _ => error,
    });
    let reply = reply?.success()?;
    let result = envelope::result(DISCOVER_ID, reply.status().as_u16(), reply.body());
    let result = result.map_err(|error| match error.code() {
        ErrorCode::InvalidResponse => error.with_code(ErrorCode::InvalidDocument),
        _ => error,
    });
    Ok(Document::from_value(DISCOVER, result?.data))
}

/// A service that declares no server is its own.
fn compile_discovered(name: &str, bundle: &Bundle, limits: &Limits) -> Result<Compiled> {
    let (mut draft, findings) = document::draft(name, bundle, limits)?;
    if draft.endpoints.iter().all(|endpoint| endpoint.servers.is_empty()) {
        for endpoint in &mut draft.endpoints {
            endpoint.wire.insert(DISCOVERED.to_owned(), true.into());
        }
    }
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}
