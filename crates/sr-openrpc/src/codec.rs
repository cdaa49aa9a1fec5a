//! A valid call to a JSON-RPC request, and its reply to a result.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde_json::Value;
use sr_http::Codec;
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Error, ErrorCode, RawOutput, Result};
use sr_schema::{Body, Reply, Selection, ValidCall};

use crate::envelope;
use crate::method::BY_POSITION;

/// Numbers its requests, so that a reply to an earlier one is never taken for the present one's.
#[derive(Default)]
pub(crate) struct JsonRpc {
    last_id: AtomicU64,
}

impl Codec for JsonRpc {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        let endpoint = call.endpoint();
        let params = if endpoint.wire.contains_key(BY_POSITION) {
            by_position(call)?
        } else {
            by_name(call)
        };
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let mut request = WireRequest::new("POST", "");
        request.headers =
            ["Content-Type", "Accept"].map(|name| (name.into(), "application/json".into())).into();
        request.body =
            Some(envelope::request(id, &endpoint.source_name, params).to_string().into());
        Ok(request)
    }

    fn decode(
        &self,
        _: &ValidCall,
        request: &WireRequest,
        response: WireResponse,
    ) -> Result<RawOutput> {
        envelope::result(id_of(request)?, response.status, &response.body)
    }

    fn decode_with(
        &self,
        _: &ValidCall,
        _: &Selection,
        request: &WireRequest,
        response: WireResponse,
    ) -> Result<Reply> {
        let text = envelope::result_text(id_of(request)?, response.status, &response.body)?;
        Ok(Reply::new(Body::Json(text)))
    }
}

fn id_of(request: &WireRequest) -> Result<u64> {
    #[derive(Deserialize)]
    struct Sent {
        id: u64,
    }
    let sent: Sent = serde_json::from_slice(request.body.as_deref().unwrap_or_default())
        .map_err(|_| Error::new(ErrorCode::InvalidResponse, "the request had no id to match"))?;
    Ok(sent.id)
}

/// A method's arguments are sent under the names that callers use.
fn by_name(call: &ValidCall) -> Value {
    call.arguments().clone().into()
}

fn by_position(call: &ValidCall) -> Result<Value> {
    // A contract that was read from a lock file lists its parameters by name.
    let mut parameters: Vec<_> = call.endpoint().parameters.iter().collect();
    parameters.sort_by_key(|parameter| parameter.position);
    let (mut values, mut omitted) = (Vec::new(), None);
    for name in parameters.iter().map(|parameter| &parameter.name) {
        match (call.arguments().get(name), omitted) {
            (Some(value), None) => values.push(value.clone()),
            (Some(_), Some(earlier)) => {
                let message = format!(
                    "`{name}` is sent by position, so `{earlier}` before it must be given too"
                );
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
            (None, _) => omitted = omitted.or(Some(name)),
        }
    }
    Ok(values.into())
}
