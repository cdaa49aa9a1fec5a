//! How servers show that they speak another revision than the client thought, or have forgotten it.

use rmcp::ErrorData;
use rmcp::model::ErrorCode as RpcCode;
use sr_model::{Error, ErrorCode, Outcome};
use sr_transport::Response;

use super::message;

/// The JSON-RPC error in the body of a reply.
pub(super) fn error_in(reply: &Response) -> Option<ErrorData> {
    serde_json::from_value(message::read(reply.body())?.get_mut("error")?.take()).ok()
}

/// Servers of earlier revisions, and the firewalls before them, turn `server/discover` away with
/// all kinds of statuses and bodies.
pub(super) fn refused_probe(reply: &Response) -> Option<ErrorData> {
    matches!(reply.status().as_u16(), 400 | 403..=406 | 409..=428 | 500..=502).then(|| {
        let plain = || ErrorData::invalid_request(reply.status().to_string(), None);
        error_in(reply).unwrap_or_else(plain)
    })
}

/// Others answer a method that they do not know with an empty result, or hang up.
pub(super) fn stumbled_over_probe(error: &Error) -> bool {
    let hung_up = error.code() == ErrorCode::UpstreamUnreachable;
    error.code() == ErrorCode::InvalidResponse || (hung_up && error.outcome() == Outcome::Unknown)
}

/// Whether a refusal calls for a new handshake, as after a restart, an upgrade or a rollback.
///
/// For a lost session the specification asks for 404; servers built on its examples answer 400 and
/// name the session. A server of the stateless revision refuses with a JSON-RPC error.
pub(super) fn needs_handshake(reply: &Response, has_session: bool) -> bool {
    let says_so = || names_handshake(&String::from_utf8_lossy(reply.body()));
    match reply.status().as_u16() {
        404 if has_session => true,
        400 | 422 if has_session => says_so(),
        400 | 403..=406 | 409..=428 if !has_session => {
            says_so() || (reply.status() == 400 && error_in(reply).is_none())
        }
        _ => false,
    }
}

/// The same for an error in a successful reply.
pub(super) fn error_needs_handshake(error: &ErrorData) -> bool {
    error.code == RpcCode::UNSUPPORTED_PROTOCOL_VERSION || names_handshake(&error.message)
}

fn names_handshake(text: &str) -> bool {
    let letters = text.to_lowercase().replace([' ', '-', '_'], "");
    ["session", "initializ", "protocolversion"].iter().any(|word| letters.contains(word))
}
