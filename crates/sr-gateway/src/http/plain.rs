//! A well-formed `tools/call` is answered on its own connection's task, with one JSON body.
//!
//! rmcp starts a service and several tasks for each request, which costs more than the call.
//! This path only accepts: whatever it is not sure of goes to rmcp, which knows how to refuse it.

use std::borrow::Cow;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{Method, StatusCode};
use rmcp::model::{CallToolRequestParams, JsonRpcVersion2_0, ProtocolVersion, RequestId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;
use sr_runtime::{ApprovalRequest, Principal};

use super::{Response, json_response};
use crate::Gateway;
use crate::approval::Consent;
use crate::call::{Caller, Step, shows_forms};

const VERSION: &str = "mcp-protocol-version";
const STATELESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;

/// A JSON-RPC request whose parameters have not been read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: RequestId,
    #[serde(borrow)]
    method: Cow<'a, str>,
    params: &'a RawValue,
}

impl<'a> Envelope<'a> {
    pub(super) fn parse(head: &Parts, body: &'a [u8]) -> Option<Self> {
        let is_object = body.trim_ascii_start().starts_with(b"{");
        (head.method == Method::POST && is_object).then(|| serde_json::from_slice(body).ok())?
    }

    pub(super) fn params<T: DeserializeOwned>(&self, method: &str) -> Option<T> {
        let params = self.params.get();
        (self.method == method && params.starts_with('{'))
            .then(|| serde_json::from_str(params).ok())?
    }
}

pub(super) struct PlainCall {
    id: RequestId,
    params: CallToolRequestParams,
    consent: Consent,
    is_stateless: bool,
}

impl PlainCall {
    /// `session` says whether the host of the request's session shows forms.
    pub(super) fn new(
        head: &Parts,
        envelope: &Envelope<'_>,
        session: Option<bool>,
    ) -> Option<Self> {
        let mut params: CallToolRequestParams = envelope.params("tools/call")?;
        let accepted = only(head, ACCEPT.as_str())?;
        let is_json =
            only(head, CONTENT_TYPE.as_str())?.split(';').next() == Some("application/json");
        let lists = |kind| accepted.split(',').any(|item| item.trim() == kind);
        (is_json && lists("application/json") && lists("text/event-stream")).then_some(())?;

        let is_stateless = is_stateless(head);
        let consent = match is_stateless {
            true => stateless_consent(head, &mut params)?,
            false => earlier_consent(head, &params, session)?,
        };
        Some(Self { id: envelope.id.clone(), params, consent, is_stateless })
    }

    /// Gives the question back if the call needs a prompt, which is rmcp's to put.
    pub(super) async fn answer(
        self,
        gateway: &Gateway,
        principal: Option<Principal>,
    ) -> Result<Response, Box<ApprovalRequest>> {
        let Self { id, params, consent, is_stateless } = self;
        let body = match gateway.call_tool(params, Caller { principal, consent }).await {
            Ok(Step::Done(reply)) => reply.into_response(&id, is_stateless),
            Ok(Step::Ask(question)) => return Err(question),
            Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string(),
        };
        Ok(json_response(StatusCode::OK, body))
    }
}

pub(super) fn is_stateless(head: &Parts) -> bool {
    only(head, VERSION) == Some(STATELESS.as_str())
}

fn stateless_consent(head: &Parts, params: &mut CallToolRequestParams) -> Option<Consent> {
    let meta = params.meta.as_ref()?;
    let is_consistent = meta.protocol_version() == Some(STATELESS)
        && meta.missing_required_keys(&STATELESS).is_empty()
        && only(head, "mcp-method") == Some("tools/call")
        && only(head, "mcp-name") == Some(&params.name);
    is_consistent.then_some(())?;
    Some(match shows_forms(&meta.client_capabilities()?) {
        true => Consent::returned(params.request_state.take(), params.input_responses.take()),
        false => Consent::Unavailable,
    })
}

fn earlier_consent(
    head: &Parts,
    params: &CallToolRequestParams,
    session: Option<bool>,
) -> Option<Consent> {
    let is_known =
        |given| ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == given);
    let is_plain = (!head.headers.contains_key(VERSION)
        || only(head, VERSION).is_some_and(is_known))
        && params.meta.as_ref().is_none_or(|meta| meta.protocol_version().is_none());
    is_plain.then_some(if session == Some(true) { Consent::Askable } else { Consent::Unavailable })
}

/// A header that occurs exactly once.
fn only<'a>(head: &'a Parts, name: &str) -> Option<&'a str> {
    let mut values = head.headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}
