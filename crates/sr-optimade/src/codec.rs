//! A valid call to a query, and a JSON:API reply to plain entries.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use sr_http::Codec;
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result, text};
use sr_resolve::parse_json;
use sr_schema::ValidCall;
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
        let status = Some(response.status);
        let invalid =
            |why: String| Error::new(ErrorCode::InvalidResponse, format!("the reply {why}"));
        let parsed = parse_json(&response.body).map_err(|cause| {
            invalid(format!("is not JSON: {cause}")).with_upstream(status, excerpt(&response.body))
        })?;
        let rounding = parsed.warning();
        let mut reply = parsed.value;
        if let Some(errors) = reply.get_mut("errors").filter(|errors| errors.get(0).is_some()) {
            let error = Error::new(ErrorCode::UpstreamError, "the upstream answered with errors");
            return Err(error
                .with_outcome(Outcome::Unknown)
                .with_upstream(status, json_excerpt(errors.take())));
        }
        let mut output = RawOutput::new(match reply.get_mut("data").map(Value::take) {
            Some(Value::Array(entries)) => entries.into_iter().map(flatten).collect(),
            Some(entry) => flatten(entry),
            None => return Err(invalid("has no `data`".to_owned())),
        });
        if output.data.is_array() {
            output.headers.extend(paging(&reply));
        }
        output.warnings.extend(warnings(&reply).chain(rounding));
        Ok(output)
    }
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

/// The envelope's paging, as the headers in which other APIs give it.
fn paging(reply: &Value) -> impl Iterator<Item = (String, String)> {
    let next =
        reply.pointer("/links/next").and_then(|link| link.get("href").unwrap_or(link).as_str());
    let next = next.filter(|url| url.len() <= MAX_LINK_BYTES).map(|url| {
        let url = utf8_percent_encode(
            url,
            const { &percent_encoding::CONTROLS.add(b' ').add(b'<').add(b'>') },
        );
        format!("<{url}>; rel=\"next\"")
    });
    let total = reply.pointer("/meta/data_returned").and_then(Value::as_u64);
    let has_more = reply.pointer("/meta/more_data_available").and_then(Value::as_bool);
    let headers = [
        ("link", next),
        ("x-total-count", total.map(|total| total.to_string())),
        ("x-has-more", has_more.map(|has_more| has_more.to_string())),
    ];
    headers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))
}

/// A server says here, for one, that it ignored part of a filter.
fn warnings(reply: &Value) -> impl Iterator<Item = String> {
    let warnings = reply.pointer("/meta/warnings").and_then(Value::as_array).into_iter().flatten();
    let details = warnings.filter_map(|warning| warning.get("detail")?.as_str()).take(MAX_WARNINGS);
    details
        .map(|detail| format!("the upstream warns: {:?}", text::shorten(detail, MAX_WARNING_CHARS)))
}
