//! The pure half of an HTTP protocol.

use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{RawOutput, Result};
use sr_schema::ValidCall;

/// Turns a call into a request, and a successful reply into a result.
///
/// It sees no origin and no credential, and does no I/O.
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
}
