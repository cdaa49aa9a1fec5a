//! Sending an authorised call as `tools/call`.

use std::sync::Arc;

use serde_json::{Value, json};
use sr_model::{Effect, Endpoint, RawOutput, RequestPreview, Result, Url, walk};
use sr_policy::{Authorized, Principal};
use sr_ports::{BoxFuture, CallContext, Invoker, invoke_without_context};
use sr_schema::{Reply, ValidCall};
use sr_source::Context;
use sr_transport::MASK;

use super::result;
use super::server::{Server, unbound};
use super::session::ToolCall;
use crate::arguments;

pub(super) struct McpInvoker {
    pub(super) server: Arc<Server>,
    pub(super) cx: Context,
    pub(super) url: Option<Url>,
}

impl McpInvoker {
    /// Where calls go, without the query or the program's arguments, which may hold secrets.
    pub(super) fn destination(&self) -> Option<String> {
        let program = self.cx.settings().command.iter().flatten().next();
        match (program, &self.url) {
            (Some(program), _) => Some(format!("stdio:{}", program.expose())),
            (None, Some(url)) => Some(format!("{}{}", url.origin(), url.path())),
            (None, None) => self.server.factory.as_ref().map(|_| "client:".to_owned()),
        }
    }

    async fn call(&self, authorized: &Authorized, context: CallContext<'_>) -> Result<Reply> {
        let call = authorized.call();
        let credentials = self.cx.caller_credentials(authorized.principal())?;
        let endpoint = call.endpoint();
        let session = self.server.session(&self.cx, self.url.as_ref(), credentials)?;
        let call = ToolCall {
            name: &endpoint.source_name,
            arguments: &arguments::encode(endpoint, call.arguments()),
            is_read: endpoint.effect == Effect::ReadOnly,
            needs_list: self.url.is_some() && mirrors_headers(endpoint),
            trace_parent: context.trace_parent(),
        };
        result::decode(context.selection(), &session.call_tool(call).await?)
    }
}

impl Invoker for McpInvoker {
    fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>> {
        invoke_without_context(self, call)
    }

    fn invoke_with<'a>(
        &'a self,
        call: &'a Authorized,
        context: CallContext<'a>,
    ) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(self.call(call, context))
    }

    fn ready(&self, _: &Endpoint) -> Result<()> {
        self.destination().map(drop).ok_or_else(unbound)
    }

    fn serves(&self, principal: Option<&Principal>) -> Result<()> {
        self.cx.caller_credentials(principal).map(drop)
    }

    fn check_credentials<'a>(
        &'a self,
        _: &'a Endpoint,
        principal: Option<&'a Principal>,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let Some(url) = &self.url else { return Ok(()) };
            self.cx.check_credentials(principal, url.origin()).await
        })
    }

    fn preview(&self, call: &ValidCall) -> Result<RequestPreview> {
        let endpoint = call.endpoint();
        let input = arguments::encode(endpoint, call.arguments());
        let mut body = json!({"name": endpoint.source_name, "arguments": Value::Object(input)});
        let masker = self.cx.masker().with(self.cx.settings().env.values());
        masker.json(&mut body);
        let destination = self.destination().ok_or_else(unbound)?;
        let mut preview = RequestPreview::new("tools/call", masker.text(&destination), body);
        let names = self.cx.discovery_credentials().header_names();
        preview.headers.extend(names.map(|name| (name.to_owned(), MASK.to_owned())));
        Ok(preview)
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.server.close())
    }
}

fn mirrors_headers(endpoint: &Endpoint) -> bool {
    let mut schemas = endpoint.body.iter().flat_map(|body| walk::descendants(&body.schema));
    schemas.any(|schema| schema.get("x-mcp-header").is_some())
}
