//! A well-formed `tools/call` is answered on its own connection's task, with one JSON body.
//!
//! rmcp starts a service and several tasks for each request, which costs more than the call.
//! This path only accepts: whatever it is not sure of goes to rmcp, which knows how to refuse it.

use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderName, Method, StatusCode};
use rmcp::model::{ProtocolVersion, RequestId, RequestMetaObject};
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;
use sr_ports::TraceParent;
use sr_toolbox::{Consent, Request, Step};

use super::{Response, json_response};
use crate::gateway::State;
use crate::handler::{Admitted, Unfinished};
use crate::link::Link;
use crate::message::{CallParams, Message};
use crate::{progress, prompt, reply, trace};

static VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
static METHOD: HeaderName = HeaderName::from_static("mcp-method");
static NAME: HeaderName = HeaderName::from_static("mcp-name");
const STATELESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;

pub(super) struct PlainCall<'a> {
    id: &'a RequestId,
    params: &'a CallParams<'a>,
    consent: Consent,
    is_stateless: bool,
    parent: Option<TraceParent>,
}

impl<'a> PlainCall<'a> {
    /// `session` says whether the host of the request's session shows forms.
    pub(super) fn new(
        head: &Parts,
        message: &'a Message<'a>,
        session: Option<bool>,
    ) -> Option<Self> {
        let (id, params) = message.call().filter(|_| head.method == Method::POST)?;
        let accepted = only(head, &ACCEPT)?;
        let is_json = only(head, &CONTENT_TYPE)?.split(';').next() == Some("application/json");
        let lists = |kind| accepted.split(',').any(|item| item.trim() == kind);
        (is_json && lists("application/json") && lists("text/event-stream")).then_some(())?;

        let is_stateless = is_stateless(head);
        let meta = optional(params.meta)?;
        if meta.as_ref().and_then(|meta| progress::token(meta, params.arguments())).is_some() {
            return None;
        }
        let parent = trace::parent(meta.as_ref(), Some(head));
        let consent = match is_stateless {
            true => stateless_consent(head, params, &meta?)?,
            false => earlier_consent(head, meta.as_ref(), session)?,
        };
        Some(Self { id, params, consent, is_stateless, parent })
    }

    /// Gives the call back if it needs a prompt or a link, which are rmcp's to put.
    pub(super) async fn answer(
        self,
        state: &State,
        admitted: &Admitted,
    ) -> Result<Response, Unfinished> {
        let Self { id, params, consent, is_stateless, parent } = self;
        let mut request =
            Request::new(admitted.principal.clone(), &params.name, params.arguments())
                .consent(state.honoured(consent))
                .trace_parent(parent);
        if let Some(cancellable) = &admitted.cancellable {
            request = request.cancelled_by(cancellable.token());
        }
        let body = match state.toolbox.handle(request).await {
            Step::Done(done) if Link::of(&done, &state.settings).is_some() => {
                return Err(Unfinished::Unconnected(Box::new(done)));
            }
            Step::Done(done) => reply::response(&done, id, is_stateless),
            Step::Ask(question) => return Err(Unfinished::Asked(question)),
            Step::UnknownTool(error) => {
                let error = reply::unknown_tool(&error);
                json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string().into_bytes()
            }
        };
        Ok(json_response(StatusCode::OK, body))
    }
}

pub(super) fn is_stateless(head: &Parts) -> bool {
    only(head, &VERSION) == Some(STATELESS.as_str())
}

fn stateless_consent(
    head: &Parts,
    params: &CallParams<'_>,
    meta: &RequestMetaObject,
) -> Option<Consent> {
    let is_consistent = meta.protocol_version() == Some(STATELESS)
        && meta.missing_required_keys(&STATELESS).is_empty()
        && only(head, &METHOD) == Some("tools/call")
        && only(head, &NAME) == Some(&params.name);
    is_consistent.then_some(())?;
    Some(match prompt::shows_forms(&meta.client_capabilities()?) {
        true => prompt::returned(params.request_state.clone(), optional(params.input_responses)?),
        false => Consent::Unavailable,
    })
}

fn earlier_consent(
    head: &Parts,
    meta: Option<&RequestMetaObject>,
    session: Option<bool>,
) -> Option<Consent> {
    let is_known =
        |given| ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == given);
    let is_plain = (!head.headers.contains_key(&VERSION)
        || only(head, &VERSION).is_some_and(is_known))
        && meta.is_none_or(|meta| meta.protocol_version().is_none());
    is_plain.then_some(if session == Some(true) { Consent::Askable } else { Consent::Unavailable })
}

/// A member that may be absent. `None` means that it is malformed.
fn optional<T: DeserializeOwned>(member: Option<&RawValue>) -> Option<Option<T>> {
    member.map(|json| serde_json::from_str(json.get())).transpose().ok()
}

/// A header that occurs exactly once.
fn only<'a>(head: &'a Parts, name: &HeaderName) -> Option<&'a str> {
    let mut values = head.headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}
