//! Sends an authorised call through a codec to its approved destination.

use std::collections::HashMap;
use std::sync::Arc;

use sr_model::wire::WireRequest;
use sr_model::{
    Effect, Endpoint, Error, ErrorCode, Location, Origin, RawOutput, RequestPreview, Result,
    ToolSpec,
};
use sr_policy::{Authorized, Principal};
use sr_ports::{Binding, BoxFuture, CallContext, Invoker, TraceParent, invoke_without_context};
use sr_schema::{Hidden, Reply, Selection, ValidCall};
use sr_transport::{Credentials, HeaderName, HeaderValue, Method, Redirects, Request};

use super::coding::Coder;
use super::destination::Destination;
use super::{headers, preview};
use crate::credentials::secrets::PathKeys;
use crate::settings::approval::Approval;
use crate::source::advice::{how_to_set, plain_http_warning};
use crate::{Codec, Context};

pub(crate) struct HttpInvoker<C> {
    cx: Context,
    coder: Arc<Coder<C>>,
    /// By the servers that an endpoint declares. Most documents have one list.
    destinations: HashMap<Vec<String>, Result<Destination>>,
    path_keys: PathKeys,
    /// Where a read may be redirected to.
    follow: Vec<Origin>,
    warning: Option<String>,
}

impl<C: Codec> HttpInvoker<C> {
    pub(crate) fn bind(cx: &Context, tool: &ToolSpec, approval: &Approval, codec: C) -> Binding {
        let (mut destinations, path_keys) = (HashMap::new(), PathKeys::of(cx.settings()));
        for endpoint in tool.endpoints() {
            if !destinations.contains_key(&endpoint.servers) {
                let servers = endpoint.servers.iter().map(|url| path_keys.restore(url, url));
                let destination = approval.base_url(&servers.collect::<Vec<_>>()).map(Destination);
                let destination = destination.map_err(|error| cx.masker().error(error));
                destinations.insert(endpoint.servers.clone(), destination);
            }
        }
        let exposed = approval.url().filter(|_| !cx.keyring().is_empty());
        let warning = exposed.and_then(plain_http_warning);
        let follow =
            cx.settings().follow_redirects.iter().map(|url| url.origin().clone()).collect();
        let coder = Arc::new(Coder { cx: cx.clone(), codec });
        let invoker =
            Arc::new(Self { cx: cx.clone(), coder, destinations, path_keys, follow, warning });
        let destination = approval.to_string();
        Binding::new(tool, cx.binding_identity(&destination), invoker)
            .with_earlier_identity(cx.earlier_binding_identity(&destination))
    }

    fn destination(&self, endpoint: &Endpoint) -> Result<&Destination> {
        match self.destinations.get(&endpoint.servers) {
            Some(destination) => destination.as_ref().map_err(Error::clone),
            None => {
                let message = format!("`{}` was bound for other servers", endpoint.route());
                Err(Error::new(ErrorCode::StaleContract, message))
            }
        }
    }

    /// All that can still refuse an encoded call before it is sent, for dry runs and calls alike.
    fn prepare(
        &self,
        call: &ValidCall,
        wire: &mut WireRequest,
        destination: &Destination,
    ) -> Result<Request<'_>> {
        if let Some(route) = &call.endpoint().http {
            wire.path = self.path_keys.restore(&wire.path, &route.path);
        }
        let method = Method::from_bytes(wire.method.as_bytes())
            .map_err(|_| unsendable(format!("{:?} is not an HTTP method", wire.method)))?;
        let mut request = Request::at(method, destination.origin(), destination.target(wire)?)
            .body(wire.body.clone().unwrap_or_default())
            .timeout(self.cx.timeout())
            .max_bytes(self.cx.limits().max_response_bytes);
        for (name, value) in &wire.headers {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) =
                header.filter(|_| !value.contains(char::is_control)).ok_or_else(|| {
                    unsendable(format!("the header {name:?} holds a forbidden character"))
                })?;
            request = request.header(name, value);
        }
        Ok(self.with_allowances(request, call, destination))
    }

    /// Says which redirects the request follows, and whether it may be sent twice.
    fn with_allowances<'a>(
        &'a self,
        mut request: Request<'a>,
        call: &ValidCall,
        destination: &Destination,
    ) -> Request<'a> {
        let (endpoint, max) = (call.endpoint(), self.cx.limits().max_redirects);
        let is_read = endpoint.effect == Effect::ReadOnly;
        if self.coder.codec.follows_moves() {
            request = request.redirects(Redirects::Moved(max));
        }
        if is_read && !self.follow.is_empty() {
            let pins = call.pinned().iter().filter_map(|name| endpoint.parameter(name));
            let pins = pins.filter(|pin| pin.location == Location::Query);
            let base = form_urlencoded::parse(destination.query().as_bytes());
            let private = base.map(|(name, _)| name.into_owned());
            let private = private.chain(pins.map(|pin| pin.wire_name.clone())).collect();
            request = request.redirects_to(&self.follow, max, private);
        }
        request.repeatable(is_read)
    }

    async fn send(&self, authorized: &Authorized, context: CallContext<'_>) -> Result<Reply> {
        let (call, selection) = (authorized.call(), context.selection());
        let credentials = &*self.cx.caller_credentials(authorized.principal())?;
        let destination = self.destination(call.endpoint())?;
        let mut wire = self.coder.encode(call, selection, destination).await?;
        let mut request = self.prepare(call, &mut wire, destination)?;
        if let Some(value) = context.trace_parent().and_then(|it| it.to_string().parse().ok()) {
            // This replaces an argument of the same name.
            let name = HeaderName::from_static(TraceParent::NAME);
            request = request.headers([(name, value)].into_iter().collect());
        }
        let reply = self.cx.client().send(request.credentials(credentials)).await?;
        if !reply.status().is_success() {
            let error = self.coder.failure(reply).await;
            return Err(explained(error, call.endpoint(), credentials));
        }
        let mut output = self.coder.decode(call, selection, wire, &reply).await?;
        let declared = |name: &str| call.endpoint().response_headers.iter().any(|own| own == name);
        output.headers.extend(headers::shown(reply.headers(), declared));
        output.warnings.extend(self.warning.clone());
        Ok(output)
    }
}

impl<C: Codec> Invoker for HttpInvoker<C> {
    fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>> {
        invoke_without_context(self, call)
    }

    fn invoke_with<'a>(
        &'a self,
        call: &'a Authorized,
        context: CallContext<'a>,
    ) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(self.send(call, context))
    }

    fn ready(&self, endpoint: &Endpoint) -> Result<()> {
        self.destination(endpoint).map(drop)
    }

    fn serves(&self, principal: Option<&Principal>) -> Result<()> {
        self.cx.caller_credentials(principal).map(drop)
    }

    fn check_credentials<'a>(
        &'a self,
        endpoint: &'a Endpoint,
        principal: Option<&'a Principal>,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            self.cx.check_credentials(principal, self.destination(endpoint)?.origin()).await
        })
    }

    fn preview(&self, call: &ValidCall) -> Result<RequestPreview> {
        let selection = Selection::new(call.endpoint(), call.fields(), &Hidden::default())?;
        self.preview_with(call, &selection)
    }

    fn preview_with(&self, call: &ValidCall, selection: &Selection) -> Result<RequestPreview> {
        let destination = self.destination(call.endpoint())?;
        let mut wire = self.coder.encode_here(call, selection, destination)?;
        drop(self.prepare(call, &mut wire, destination)?);
        preview::of(&self.cx, destination, &wire)
    }
}

/// Adds to a 401 what would cure it.
fn explained(error: Error, endpoint: &Endpoint, credentials: &Credentials) -> Error {
    if error.upstream().and_then(|upstream| upstream.status) != Some(401) {
        return error;
    }
    match endpoint.auth.iter().flatten().next() {
        _ if !credentials.is_empty() => error.with_help("the source's credentials were refused"),
        Some(wanted) => error.with_help(format!("set `{}`", how_to_set(&wanted.scheme).1)),
        None => error.with_help("give the source credentials with `auth` or `trusted_headers`"),
    }
}

fn unsendable(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
