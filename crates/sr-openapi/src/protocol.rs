//! OpenAPI as a protocol of `sr-http`, which does all the talking.

use futures::future::BoxFuture;
use serde_json::Value;
use sr_http::{Codec, Context, NestedParams, Protocol};
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Compiled, Effect, Endpoint, RawOutput, Result, ToolSpec};
use sr_ports::Binding;
use sr_resolve::Document;
use sr_schema::{Reply, Selection, ValidCall};

use crate::{KIND, Options};

/// An OpenAPI or Swagger document as a source for a router.
pub type Source = sr_http::Source<OpenApi>;

/// The protocol of OpenAPI 3.0, 3.1 and 3.2 and of Swagger 2.0.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OpenApi;

impl Protocol for OpenApi {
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
        let settings = cx.settings();
        let name = settings.name.clone();
        let options = Options::default()
            .nested_brackets(settings.nested_params == NestedParams::Brackets)
            .allow_reserved(settings.allow_reserved)
            .limits(*cx.limits());
        Box::pin(cx.compile_bundle(document, move |bundle| crate::compile(&name, bundle, &options)))
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        Some(crate::effect_of(&endpoint.http.as_ref()?.method.to_ascii_uppercase()))
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        cx.bind_http(tool, Self)
    }
}

impl Codec for OpenApi {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        crate::encode(call)
    }

    fn decode(&self, call: &ValidCall, _: &WireRequest, reply: WireResponse) -> Result<RawOutput> {
        crate::decode(call.endpoint(), &reply)
    }

    fn decode_with(
        &self,
        call: &ValidCall,
        _: &Selection,
        _: &WireRequest,
        response: WireResponse,
    ) -> Result<Reply> {
        Ok(crate::decode::reply(call.endpoint(), response))
    }

    fn passes_json_on(&self) -> bool {
        true
    }
}
