//! The paths of the HTTP server, and who may use them.

use http::header::{self, AUTHORIZATION, HeaderValue};
use http::uri::Authority;
use http::{HeaderMap, Method, Request, StatusCode};
use hyper::body::Incoming;
use serde_json::json;
use sr_runtime::Principal;

use super::connections::Connection;
use super::mcp::McpEndpoint;
use super::{Refusal, Response, guard, json_response, pages, response};
use crate::auth::Rejection;
use crate::gateway::State;
use crate::{Gateway, Mount};

/// RFC 9728.
const METADATA: &str = "/.well-known/oauth-protected-resource";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn respond(
    endpoint: &McpEndpoint,
    connection: &Connection,
    request: Request<Incoming>,
) -> Response {
    let gateway = &endpoint.gateway;
    // Probes name the host as they please, and learn only what is failing.
    match request.uri().path() {
        "/healthz" => status(&[]),
        "/readyz" => status(&Box::pin(gateway.not_ready()).await),
        _ => guarded(endpoint, connection, request)
            .await
            .unwrap_or_else(|refusal| refuse(gateway, refusal)),
    }
}

async fn guarded(
    endpoint: &McpEndpoint,
    connection: &Connection,
    request: Request<Incoming>,
) -> Result<Response, Refusal> {
    let (gateway, state) = (&endpoint.gateway, endpoint.gateway.state());
    let host = guard::host(request.headers(), &state.settings, gateway.is_public())?;
    if let Some(mounted) = Mount::find(&state.settings.mounts, request.uri().path()) {
        return Box::pin(pages::respond(mounted, &state, request)).await;
    }
    let origin = guard::foreign_origin(request.headers(), &state.settings, &host)?;
    let mut reply = match origin.is_some() && request.method() == Method::OPTIONS {
        true => preflight(request.headers()),
        false => {
            let routed = route(endpoint, connection, &state, &host, request).await;
            routed.unwrap_or_else(|refusal| refuse(gateway, refusal))
        }
    };
    if let Some(origin) = origin {
        let exposed = HeaderValue::from_static("mcp-session-id, www-authenticate");
        reply.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        reply.headers_mut().insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        reply.headers_mut().insert(header::VARY, HeaderValue::from_static("origin"));
    }
    Ok(reply)
}

async fn route(
    endpoint: &McpEndpoint,
    connection: &Connection,
    state: &State,
    host: &Authority,
    mut request: Request<Incoming>,
) -> Result<Response, Refusal> {
    let unauthorized = |rejection: &Rejection| {
        let refusal = Refusal::new(StatusCode::UNAUTHORIZED, rejection.reason());
        let mut reply = refuse(&endpoint.gateway, refusal);
        reply.headers_mut().insert(header::WWW_AUTHENTICATE, challenge(state, host, rejection));
        reply
    };
    match (request.uri().path().trim_end_matches('/'), &state.settings.auth.jwt) {
        ("/mcp", _) => {
            let principal = match authenticate(state, request.headers_mut()).await {
                Ok(principal) => principal,
                Err(rejection) => return Ok(unauthorized(&rejection)),
            };
            connection.serves(principal.as_ref(), &state.toolbox);
            endpoint.respond(state, principal, request).await
        }
        ("/metrics", _) => {
            if let Err(rejection) = authenticate(state, request.headers_mut()).await {
                return Ok(unauthorized(&rejection));
            }
            let page = Box::pin(endpoint.gateway.metrics_page()).await;
            Ok(response(StatusCode::OK, OPEN_METRICS, page))
        }
        (path, Some(jwt)) if path.starts_with(METADATA) => {
            let (origin, path) = location(state, host);
            let mut metadata = json!({
                "resource": format!("{origin}{path}"),
                "authorization_servers": [jwt.issuer],
                "bearer_methods_supported": ["header"],
            });
            let asked = jwt.scope.iter().flat_map(|scope| scope.split_whitespace());
            let scopes: Vec<_> = match jwt.scopes_supported.is_empty() {
                true => asked.collect(),
                false => jwt.scopes_supported.iter().map(String::as_str).collect(),
            };
            if let Some(members) = metadata.as_object_mut().filter(|_| !scopes.is_empty()) {
                members.insert("scopes_supported".to_owned(), scopes.into());
            }
            Ok(json_response(StatusCode::OK, metadata.to_string()))
        }
        _ => Err(Refusal::new(StatusCode::NOT_FOUND, "MCP is served at /mcp")),
    }
}

/// Takes the credential out of the request, so that no header can pass it on.
async fn authenticate(
    state: &State,
    headers: &mut HeaderMap,
) -> Result<Option<Principal>, Rejection> {
    let principal = match state.authenticator.is_on() {
        false => state.settings.principal.clone(),
        true => Some(Box::pin(state.authenticator.principal(headers)).await?),
    };
    headers.remove(AUTHORIZATION);
    headers.remove(const { header::HeaderName::from_static("x-api-key") });
    Ok(principal)
}

/// RFC 6750, 3: a request without a credential is told of no error.
fn challenge(state: &State, host: &Authority, rejection: &Rejection) -> HeaderValue {
    let mut params = Vec::new();
    if let Rejection::Invalid(reason) = rejection {
        params.push(format!(r#"error="invalid_token", error_description="{reason}""#));
    }
    if let Some(jwt) = &state.settings.auth.jwt {
        let (origin, path) = location(state, host);
        params.push(format!(r#"resource_metadata="{origin}{METADATA}{path}""#));
        params.extend(jwt.scope.iter().map(|scope| format!(r#"scope="{scope}""#)));
    }
    let challenge = format!("Bearer {}", params.join(", "));
    challenge.trim_end().parse().unwrap_or(HeaderValue::from_static("Bearer"))
}

/// The origin and path under which hosts know the MCP endpoint.
fn location<'a>(state: &'a State, host: &Authority) -> (String, &'a str) {
    match &state.settings.public_url {
        Some(url) => (url.origin().to_string(), url.path()),
        None => (format!("http://{host}"), "/mcp"),
    }
}

fn preflight(request: &HeaderMap) -> Response {
    let mut reply = response(StatusCode::NO_CONTENT, "text/plain", "");
    let methods = HeaderValue::from_static("GET, POST, DELETE");
    reply.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_METHODS, methods);
    if let Some(names) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        reply.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    reply
}

fn status(failing: &[&str]) -> Response {
    match failing {
        [] => json_response(StatusCode::OK, r#"{"ok":true}"#),
        _ => {
            let body = json!({"ok": false, "failing": failing});
            json_response(StatusCode::SERVICE_UNAVAILABLE, body.to_string())
        }
    }
}

fn refuse(gateway: &Gateway, Refusal(status, reason): Refusal) -> Response {
    gateway.0.metrics.refused(status.as_u16(), &reason);
    let error = json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32600, "message": reason}});
    json_response(status, error.to_string())
}
