//! A GraphQL reply to a result. Its data stays text.

mod errors;
mod paging;
mod restore;

use std::collections::HashMap;

use serde_json::value::RawValue;
use sr_model::wire::{Bytes, WireResponse};
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_schema::{Body, Reply, Selection, ValidCall};
use sr_transport::excerpt;

pub(crate) use self::errors::Errors;
use crate::query::{Query, is_mutation};

type Members<'a> = HashMap<String, &'a RawValue>;

pub(crate) fn read(
    call: &ValidCall,
    selection: &Selection,
    response: &WireResponse,
) -> Result<Reply> {
    let (query, status) = (Query::new(call, selection)?, Some(response.status));
    let invalid = |why: &str| {
        Error::new(ErrorCode::InvalidResponse, format!("the reply {why}"))
            .with_outcome(Outcome::Unknown)
    };
    let envelope = Envelope::of(&response.body).ok_or_else(|| {
        invalid("is not a GraphQL response")
            .with_help("if it is a login or error page, check the credentials and `base_url`")
            .with_upstream(status, excerpt(&response.body))
    })?;
    let mut data = response.body.slice_ref(envelope.data.map_or("", RawValue::get).as_bytes());
    if let Some(sent) =
        envelope.data.filter(|_| query.has_aliases || !selection.hidden().is_empty())
    {
        data = restore::as_asked(sent, &query.items).into();
    }
    let members: Members<'_> = serde_json::from_slice(&data).unwrap_or_default();

    let errors = &envelope.errors;
    let has_data = members.values().any(|value| value.get() != "null");
    if !errors.is_empty() && (!has_data || is_mutation(call.endpoint())) {
        let error = errors.failure(status, Some(&data[..]).filter(|_| has_data));
        return Err(error.with_outcome(envelope.outcome()));
    }
    let result: Option<Bytes> = match query.root {
        Some(root) => members.get(root).map(|value| data.slice_ref(value.get().as_bytes())),
        None => data.starts_with(b"{").then(|| data.clone()),
    };
    let result =
        result.ok_or_else(|| invalid("has neither the data that was asked for nor errors"))?;
    let next = paging::next_page(call, &query.connections, &result);
    let mut reply = Reply::new(Body::Json(result));
    (reply.status, reply.next, reply.warnings) = (status, next, errors.warnings(&query));
    Ok(reply)
}

/// The top of a GraphQL response.
pub(crate) struct Envelope<'a> {
    /// It may be `null`, which is not the same as none.
    data: Option<&'a RawValue>,
    pub(crate) errors: Errors<'a>,
}

impl<'a> Envelope<'a> {
    pub(crate) fn of(body: &'a [u8]) -> Option<Self> {
        let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let members: Members<'a> = serde_json::from_slice(text).ok()?;
        let (data, errors) =
            (members.get("data").copied(), Errors::of(members.get("errors").copied()));
        (data.is_some() || !errors.is_empty()).then_some(Self { data, errors })
    }

    /// Whether this root field has a value.
    pub(crate) fn has_field(&self, name: &str) -> bool {
        let members = self.data.and_then(|it| serde_json::from_str::<Members<'_>>(it.get()).ok());
        members.is_some_and(|all| all.get(name).is_some_and(|value| value.get() != "null"))
    }

    /// Whether it shows that some field was run.
    pub(crate) fn has_run(&self) -> bool {
        self.data.is_some_and(|data| data.get() != "null") || self.errors.has_path()
    }

    /// What became of an operation that reported errors. A response has no `data` if execution
    /// never began (section 7.1 of the specification); some servers say so by a code instead.
    fn outcome(&self) -> Outcome {
        let never_began = match self.data {
            _ if self.has_run() => false,
            None => !self.errors.tell_of_a_crash(),
            Some(_) => self.errors.are_about_the_request(),
        };
        if never_began { Outcome::Rejected } else { Outcome::Unknown }
    }
}
