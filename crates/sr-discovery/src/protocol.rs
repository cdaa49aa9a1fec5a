//! Discovery as a protocol of `sr-http`, which does all the talking.

use serde_json::Value;
use sr_http::{Codec, Context, Protocol};
use sr_model::wire::{self, WireRequest, WireResponse};
use sr_model::{Compiled, Effect, Endpoint, Error, ErrorCode, RawOutput, Result, ToolSpec};
use sr_openapi::OpenApi;
use sr_ports::{Binding, BoxFuture};
use sr_resolve::Document;
use sr_schema::{Blob, Body, Reply, Selection, ValidCall};
use sr_transport::MASK;

use crate::api::text;
use crate::{API_VERSION, KIND, Options, multipart, upload};

/// A Google Discovery document as a source for a router.
pub type Source = sr_http::Source<Discovery>;

/// The protocol of Google Discovery documents.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Discovery;

impl Protocol for Discovery {
    fn kind(&self) -> &str {
        KIND
    }

    fn recognises(&self, root: &Value) -> bool {
        crate::recognises(root)
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        let name = cx.settings().name.clone();
        let options = Options::default().lenient(cx.settings().lenient).limits(*cx.limits());
        Box::pin(cx.compile_off_thread(move || {
            let compiled = crate::compile(&name, &document, &options)?;
            check_version_is_readable(&document, &compiled.tool).map(|()| compiled)
        }))
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        OpenApi::default().effect_of(endpoint)
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        cx.bind_http(tool, Self)
    }
}

/// A long value in a document's query is masked as a secret, also that of `?version=v1alpha1`.
fn check_version_is_readable(document: &Document, tool: &ToolSpec) -> Result<()> {
    let is_masked = |it: Endpoint| it.http.as_ref().is_some_and(|http| http.path.contains(MASK));
    if text(document.root(), "version") != MASK || !tool.endpoints().any(is_masked) {
        return Ok(());
    }
    let message = "the version in the URL's query is masked like a secret, also in the API's paths";
    Err(Error::new(ErrorCode::InvalidConfig, message)
        .with_help("save the document as a file, and give that with the API's `base_url`"))
}

impl Codec for Discovery {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        let mut request = sr_openapi::encode(call)?;
        if request.header("content-type") == Some(upload::RELATED) {
            multipart::split(call, &mut request)?;
        }
        if is_download(&request) {
            request.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("accept"));
            request.headers.push(("Accept".to_owned(), "*/*".to_owned()));
        }
        let version = call.endpoint().annotations.get(API_VERSION).and_then(Value::as_str);
        request.headers.extend(version.map(|it| ("X-Goog-Api-Version".to_owned(), it.to_owned())));
        Ok(request)
    }

    fn decode(&self, call: &ValidCall, _: &WireRequest, reply: WireResponse) -> Result<RawOutput> {
        sr_openapi::decode(call.endpoint(), &reply)
    }

    fn decode_with(
        &self,
        call: &ValidCall,
        selection: &Selection,
        request: &WireRequest,
        response: WireResponse,
    ) -> Result<Reply> {
        // A server may ignore `alt` and send the description, whose hidden fields must still go.
        if is_download(request) && selection.hidden().is_empty() {
            return Ok(downloaded(response));
        }
        OpenApi::default().decode_with(call, selection, request, response)
    }
}

/// No value can spell this, since `&` and `=` are always percent-encoded.
fn is_download(request: &WireRequest) -> bool {
    request.query.split('&').any(|pair| pair == "alt=media")
}

/// A file, byte for byte. One that holds JSON is not held to the schema of its description.
fn downloaded(response: WireResponse) -> Reply {
    let media_type = response.header("content-type").map(wire::essence);
    let media_type = media_type.map_or_else(|| "application/octet-stream".into(), String::from);
    let is_text = media_type.starts_with("text/") || wire::is_json(&media_type);
    let mut reply = Reply::new(match str::from_utf8(&response.body) {
        Ok(text) if is_text => Body::Text(text.to_owned()),
        _ => Body::Blob(Blob::new(&media_type, response.body)),
    });
    (reply.status, reply.media_type) = (Some(response.status), Some(media_type));
    reply
}
