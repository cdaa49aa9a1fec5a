//! Runs a codec: where it is for a small value, and else on a thread, so that it holds up no call.

use std::sync::Arc;

use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_schema::{Reply, Selection, ValidCall, is_within};
use sr_transport::{Response, header::CONTENT_TYPE};

use super::destination::Destination;
use super::guard;
use crate::{Codec, Context};

/// Up to this size, handing a value to a thread costs more than coding it.
const SMALL_BYTES: usize = 32 << 10;

pub(super) struct Coder<C> {
    pub(super) cx: Context,
    pub(super) codec: C,
}

impl<C: Codec> Coder<C> {
    /// The request for a call, in which no argument sets what it must not.
    pub(super) fn encode_here(
        &self,
        call: &ValidCall,
        selection: &Selection,
        to: &Destination,
    ) -> Result<WireRequest> {
        let wire = self.codec.encode_with(call, selection)?;
        guard::check_encoded(call, &wire, self.cx.keyring(), to.query()).map(|()| wire)
    }

    pub(super) async fn encode(
        self: &Arc<Self>,
        call: &ValidCall,
        selection: &Selection,
        to: &Destination,
    ) -> Result<WireRequest> {
        if is_within(call.arguments().values(), SMALL_BYTES) {
            return self.encode_here(call, selection, to);
        }
        let (coder, call, selection, to) =
            (Arc::clone(self), call.share(), selection.clone(), to.clone());
        on_thread(move || coder.encode_here(&call, &selection, &to)).await
    }

    /// The result of a successful reply. The call has been applied, whatever comes of this.
    pub(super) async fn decode(
        self: &Arc<Self>,
        call: &ValidCall,
        selection: &Selection,
        request: WireRequest,
        reply: &Response,
    ) -> Result<Reply> {
        // A codec may read the request again.
        let sent_bytes = request.body.as_ref().map_or(0, |body| body.len());
        let passed = self.codec.passes_json_on().then(|| as_json(reply)).flatten();
        let is_quick = passed.is_some() || sent_bytes.max(reply.body().len()) <= SMALL_BYTES;
        let response = passed.unwrap_or_else(|| to_wire(reply));
        let decoded = if is_quick {
            self.codec.decode_with(call, selection, &request, response)
        } else {
            let (coder, call, selection) = (Arc::clone(self), call.share(), selection.clone());
            on_thread(move || coder.codec.decode_with(&call, &selection, &request, response)).await
        };
        decoded.map_err(|error| match error.outcome() {
            Outcome::NotSent => error.with_outcome(Outcome::Applied),
            _ => error,
        })
    }

    /// The error for a reply that is not a success.
    pub(super) async fn failure(self: &Arc<Self>, reply: Response) -> Error {
        let (coder, is_small) = (Arc::clone(self), reply.body().len() <= SMALL_BYTES);
        let read = move || coder.codec.explain_failure(reply.error(), &to_wire(&reply));
        if is_small {
            return read();
        }
        let explained = on_thread(move || Ok(read())).await;
        explained.unwrap_or_else(|cut_short| cut_short.with_outcome(Outcome::Unknown))
    }
}

async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let cut_short = |_| Err(Error::new(ErrorCode::Cancelled, "the codec was cut short"));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(cut_short)
}

/// A reply without its other headers, if it has one of the usual labels of JSON in UTF-8.
fn as_json(reply: &Response) -> Option<WireResponse> {
    const LABELS: [&str; 3] =
        ["application/json", "application/json; charset=utf-8", "application/json;charset=utf-8"];
    let label = reply.header(CONTENT_TYPE)?;
    LABELS.iter().any(|usual| usual.eq_ignore_ascii_case(label)).then(|| {
        let headers = vec![(CONTENT_TYPE.as_str().to_owned(), label.to_owned())];
        WireResponse::new(reply.status().as_u16(), headers, reply.body().clone())
    })
}

/// Cookies are credentials, so not even a codec sees them.
fn to_wire(reply: &Response) -> WireResponse {
    let headers =
        reply.headers().iter().filter(|(name, _)| !name.as_str().starts_with("set-cookie"));
    let headers = headers.map(|(name, value)| {
        (name.as_str().to_owned(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    WireResponse::new(reply.status().as_u16(), headers.collect(), reply.body().clone())
}
