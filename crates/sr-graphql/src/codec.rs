//! A valid call to a GraphQL request, and its reply to a result.

use serde_json::json;
use sr_http::Codec;
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_schema::{Hidden, Reply, Selection, ValidCall};

use crate::query::Query;
use crate::reply::{self, Envelope};

/// A server that knows both then answers an error of the query with a 200, as older ones do.
pub(crate) const ACCEPTED: &str = "application/json, application/graphql-response+json;q=0.9";

pub(crate) struct Operations {
    /// A schema names no server, so one that came from a document has none without `base_url`.
    pub(crate) has_destination: bool,
}

impl Codec for Operations {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        self.encode_with(call, &unhidden(call)?)
    }

    fn decode(
        &self,
        call: &ValidCall,
        _: &WireRequest,
        response: WireResponse,
    ) -> Result<RawOutput> {
        reply::read(call, &unhidden(call)?, &response)?.into_raw()
    }

    fn encode_with(&self, call: &ValidCall, selection: &Selection) -> Result<WireRequest> {
        if !self.has_destination {
            return Err(Error::new(ErrorCode::Unbound, "a GraphQL schema names no server")
                .with_help(
                    "say where calls go with the source's `base_url`, or with `--base-url`",
                ));
        }
        let query = Query::new(call, selection)?;
        let mut request = WireRequest::new("POST", "");
        request.headers = [("Content-Type", "application/json"), ("Accept", ACCEPTED)]
            .map(|(name, value)| (name.into(), value.into()))
            .into();
        let body = json!({"query": query.text(), "variables": query.variables});
        request.body = Some(body.to_string().into());
        Ok(request)
    }

    fn decode_with(
        &self,
        call: &ValidCall,
        selection: &Selection,
        _: &WireRequest,
        response: WireResponse,
    ) -> Result<Reply> {
        reply::read(call, selection, &response)
    }

    /// A resolver can set the status, so a 4xx does not show that nothing ran.
    fn explain_failure(&self, error: Error, response: &WireResponse) -> Error {
        let Some(envelope) = Envelope::of(&response.body) else { return error };
        let outcome = if envelope.has_run() { Outcome::Unknown } else { error.outcome() };
        error.with_outcome(outcome)
    }
}

fn unhidden(call: &ValidCall) -> Result<Selection> {
    Selection::new(call.endpoint(), call.fields(), &Hidden::default())
}
