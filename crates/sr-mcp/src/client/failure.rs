//! rmcp's errors as SchemaRouter's.

use rmcp::ErrorData;
use rmcp::service::ClientInitializeError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde_json::json;
use sr_model::{Error, ErrorCode, Outcome, text};
use sr_transport::{Masker, json_excerpt};

const MAX_CAUSE_CHARS: usize = 400;

/// A JSON-RPC error. Only a request that could not be read or matched was certainly not run.
pub(super) fn answered(error: ErrorData, masker: &Masker) -> Error {
    let code = error.code.0;
    let outcome = match code {
        -32700 | -32602..=-32600 => Outcome::Rejected,
        _ => Outcome::Unknown,
    };
    let mut body = json!(error);
    masker.json(&mut body);
    Error::new(ErrorCode::UpstreamError, format!("the MCP server answered with error {code}"))
        .with_upstream(None, json_excerpt(body))
        .with_outcome(outcome)
}

pub(super) fn disconnected() -> Error {
    Error::new(ErrorCode::UpstreamUnreachable, "the connection to the MCP server ended")
        .transient(None)
}

/// Some servers of earlier revisions answer a method that they do not know with an empty result.
pub(super) fn misread_probe(error: &Error) -> bool {
    error.code() == ErrorCode::InvalidResponse
}

pub(super) fn handshake(failure: ClientInitializeError, masker: &Masker) -> Error {
    match failure {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
            handshake(*fallback, masker)
        }
        ClientInitializeError::JsonRpcError(error) => answered(error, masker),
        ClientInitializeError::ConnectionClosed(_) => disconnected(),
        ClientInitializeError::TransportError { error, .. } => {
            match error.error.downcast_ref::<StreamableHttpError<Error>>() {
                Some(StreamableHttpError::Client(cause)) => cause.clone(),
                _ => disconnected(),
            }
        }
        other => {
            let cause = masker.text(&other.to_string()).into_owned();
            let cause = text::shorten(&cause, MAX_CAUSE_CHARS);
            Error::new(ErrorCode::InvalidResponse, format!("the MCP handshake failed: {cause}"))
        }
    }
}
