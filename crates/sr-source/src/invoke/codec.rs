//! The pure half of an HTTP protocol.

use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Error, RawOutput, Result};
use sr_schema::{Reply, Selection, ValidCall};

/// Turns a call into a request, and a successful reply into a result.
///
/// It sees no origin and no credential, and does no I/O. For arguments or a reply of over 32 KiB
/// it runs on a thread of its own.
pub trait Codec: Send + Sync + 'static {
    /// The request for a call. It also serves dry runs.
    fn encode(&self, call: &ValidCall) -> Result<WireRequest>;

    /// The result of a 2xx reply, which has been bounded, decompressed and masked.
    ///
    /// An error that leaves its outcome at `not_sent` is reported as `applied`.
    fn decode(
        &self,
        call: &ValidCall,
        request: &WireRequest,
        response: WireResponse,
    ) -> Result<RawOutput>;

    /// [`Codec::encode`], for a protocol whose request depends on the selected and hidden fields.
    fn encode_with(&self, call: &ValidCall, _selection: &Selection) -> Result<WireRequest> {
        self.encode(call)
    }

    /// [`Codec::decode`], for a protocol that needs the selection, leaves JSON as bytes or knows
    /// the next page. This is what a router's calls use.
    fn decode_with(
        &self,
        call: &ValidCall,
        _selection: &Selection,
        request: &WireRequest,
        response: WireResponse,
    ) -> Result<Reply> {
        self.decode(call, request, response).map(Reply::from)
    }

    /// Whether it leaves a body that is labelled as JSON in UTF-8 unread. It is then given no
    /// header but `Content-Type` with such a body, and no thread of its own for a large one.
    fn passes_json_on(&self) -> bool {
        false
    }

    /// Corrects the `error` of a reply that is not 2xx, if its body says more than its status.
    fn explain_failure(&self, error: Error, _response: &WireResponse) -> Error {
        error
    }

    /// Whether its protocol lets a server move a request to another of its paths, with a 307 or 308.
    fn follows_moves(&self) -> bool {
        false
    }
}
