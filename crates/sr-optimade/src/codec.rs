//! A valid call to a query, and a JSON:API reply to plain entries.

use std::collections::BTreeSet;

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use serde_json::{Map, Value};
use sr_http::Codec;
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result, text};
use sr_resolve::parse_json;
use sr_schema::{Body, Hidden, NextPage, Reply, Selection, ValidCall};
use sr_transport::{excerpt, json_excerpt};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const MAX_WARNINGS: usize = 10;
const MAX_WARNING_CHARS: usize = 300;
const MAX_LINK_BYTES: usize = 8 << 10;

pub(crate) struct JsonApi;

impl Codec for JsonApi {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        let mut path =
            call.endpoint().http.as_ref().map(|route| route.path.clone()).unwrap_or_default();
        let mut query = Vec::new();
        for (name, value) in call.arguments() {
            match (name.as_str(), encode(&argument_text(value))) {
                ("id", id) if matches!(id.as_str(), "" | "." | "..") => {
                    return Err(Error::new(
                        ErrorCode::InvalidArguments,
                        "`id` cannot be empty, `.` or `..`",
                    ));
                }
                ("id", id) => path = path.replace("{id}", &id),
                (_, value) => query.push(format!("{name}={value}")),
            }
        }
        query.extend(
            response_fields(call.fields()).map(|fields| format!("response_fields={fields}")),
        );
        let mut request = WireRequest::new("GET", path);
        request.query = query.join("&");
        request
            .headers
            .push(("Accept".into(), "application/vnd.api+json, application/json".into()));
        Ok(request)
    }

    fn decode(&self, _: &ValidCall, _: &WireRequest, response: WireResponse) -> Result<RawOutput> {
        read(&response, &Hidden::default())?.into_raw()
    }

    fn decode_with(
        &self,
        _: &ValidCall,
        selection: &Selection,
        _: &WireRequest,
        response: WireResponse,
    ) -> Result<Reply> {
        read(&response, selection.hidden())
    }

    /// A database may answer at its unversioned URL with a 307 to the versioned one.
    fn follows_moves(&self) -> bool {
        true
    }
}

fn read(response: &WireResponse, hidden: &Hidden) -> Result<Reply> {
    let status = Some(response.status);
    let invalid = |why: String| Error::new(ErrorCode::InvalidResponse, format!("the reply {why}"));
    let parsed = parse_json(&response.body).map_err(|cause| {
        invalid(format!("is not JSON: {cause}")).with_upstream(status, excerpt(&response.body))
    })?;
    let rounding = parsed.warning();
    let mut envelope = parsed.value;
    if let Some(errors) = envelope.get_mut("errors").filter(|errors| errors.get(0).is_some()) {
        let error = Error::new(ErrorCode::UpstreamError, "the upstream answered with errors");
        return Err(error
            .with_outcome(Outcome::Unknown)
            .with_upstream(status, json_excerpt(errors.take())));
    }
    let mut reply = match envelope.get_mut("data").map(Value::take) {
        Some(Value::Array(entries)) => {
            let mut list = Reply::new(Body::Value(entries.into_iter().map(flatten).collect()));
            list.next = next_page(&envelope, hidden);
            list.headers.extend(counts(&envelope));
            list
        }
        Some(entry) => Reply::new(Body::Value(flatten(entry))),
        None => return Err(invalid("has no `data`".to_owned())),
    };
    reply.warnings.extend(warnings(&envelope, hidden).into_iter().chain(rounding));
    Ok(reply)
}

/// The contract has only strings and integers, and JSON may write an integer as `10.0`.
fn argument_text(value: &Value) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.to_owned(),
        (None, Some(whole)) if value.is_f64() => whole.to_string(),
        _ => value.to_string(),
    }
}

fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The properties that the selected fields lie in. A server cannot be asked for less than a whole one.
fn response_fields(selected: &[String]) -> Option<String> {
    let properties = selected.iter().filter_map(|field| field.split(['.', '[']).next());
    // Relationships are no property, and come along unasked.
    let properties: BTreeSet<_> =
        properties.map(|name| if name == "relationships" { "id" } else { name }).collect();
    (!properties.is_empty())
        .then(|| properties.into_iter().map(encode).collect::<Vec<_>>().join(","))
}

/// Puts a resource's attributes beside its `id`. Anything but a resource stays, for validation to refuse.
fn flatten(resource: Value) -> Value {
    let Value::Object(mut resource) = resource else { return resource };
    let attributes = match resource.shift_remove("attributes") {
        Some(Value::Object(attributes)) => attributes,
        _ => Map::new(),
    };
    resource.retain(|_, member| !member.is_null());
    for (name, value) in attributes {
        resource.entry(name).or_insert(value);
    }
    resource.into()
}

/// A link that sorts by a hidden field may carry a value of it, as `page_above`.
fn next_page(envelope: &Value, hidden: &Hidden) -> Option<NextPage> {
    let link = envelope.pointer("/links/next")?;
    let url =
        link.get("href").unwrap_or(link).as_str().filter(|url| url.len() <= MAX_LINK_BYTES)?;
    let sorts = url.split(['?', '&']).filter_map(|pair| pair.strip_prefix("sort="));
    let mut sorts = sorts.map(|fields| percent_decode_str(fields).decode_utf8_lossy()).collect();
    let unsafe_in_link = const { &CONTROLS.add(b' ').add(b'<').add(b'>') };
    (!hidden.scrub(&mut sorts))
        .then(|| NextPage::Url(utf8_percent_encode(url, unsafe_in_link).to_string()))
}

/// The envelope's counts, as the headers in which other APIs give them.
fn counts(envelope: &Value) -> impl Iterator<Item = (String, String)> {
    let total = envelope.pointer("/meta/data_returned").and_then(Value::as_u64);
    let has_more = envelope.pointer("/meta/more_data_available").and_then(Value::as_bool);
    let headers = [
        ("x-total-count", total.map(|total| total.to_string())),
        ("x-has-more", has_more.map(|has_more| has_more.to_string())),
    ];
    headers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))
}

/// A server says here, for one, that it ignored part of a filter. Such prose may quote a hidden
/// field's value without naming the field.
fn warnings(envelope: &Value, hidden: &Hidden) -> Vec<String> {
    let listed = envelope.pointer("/meta/warnings").and_then(Value::as_array).into_iter().flatten();
    let details = listed.filter_map(|warning| warning.get("detail")?.as_str());
    if !hidden.is_empty() {
        let withheld = "the upstream gave warnings, which are withheld since fields are hidden";
        return details.take(1).map(|_| withheld.to_owned()).collect();
    }
    let shortened = details.take(MAX_WARNINGS).map(|text| text::shorten(text, MAX_WARNING_CHARS));
    shortened.map(|detail| format!("the upstream warns: {detail:?}")).collect()
}
