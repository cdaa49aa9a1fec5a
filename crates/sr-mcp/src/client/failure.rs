//! rmcp's errors as SchemaRouter's.

use rmcp::ErrorData;
use rmcp::service::ClientInitializeError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde_json::json;
use sr_model::{Error, ErrorCode, Outcome, text};
use sr_transport::{Masker, json_excerpt};

const MAX_CAUSE_CHARS: usize = 400;

/// Some servers answer a tool call with "invalid params" after running it, when its result is
/// malformed.
pub(super) fn may_follow_a_run(error: &ErrorData) -> bool {
    error.code == rmcp::model::ErrorCode::INVALID_PARAMS
}

pub(super) fn answered(error: ErrorData, is_call: bool, masker: &Masker) -> Error {
    let code = error.code.0;
    let outcome = match is_call && may_follow_a_run(&error) {
        true => Outcome::Unknown,
        false => Outcome::of_json_rpc_error(Some(code.into())),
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

pub(super) fn handshake(failure: ClientInitializeError, masker: &Masker) -> Error {
    match failure {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
            handshake(*fallback, masker)
        }
        ClientInitializeError::JsonRpcError(error) => answered(error, false, masker),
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
