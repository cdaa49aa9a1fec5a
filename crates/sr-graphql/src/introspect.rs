//! Asks a service for its schema.

use serde_json::json;
use sr_http::Context;
use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_transport::{HeaderValue, Request, Response, header::ACCEPT};

use crate::codec::ACCEPTED;
use crate::reply::Envelope;

const GIVE_A_FILE: &str = "give the schema (SDL or an introspection result) as the source's `file`, \
                           and this URL as its `base_url`";
const GIVE_CREDENTIALS: &str = "introspection is sent with the source's `auth` and `trusted_headers`; \
                                if no credential may introspect, give the schema as a `file`";

/// The parts of introspection that older servers refuse.
#[derive(Clone, Copy)]
struct Features {
    one_of: bool,
    deprecated_inputs: bool,
}

/// The body of a reply that holds the schema. Newer features are given up one by one.
pub(crate) async fn fetch(cx: &Context, url: &Url) -> Result<Bytes> {
    let mut refusal = Error::new(ErrorCode::InvalidDocument, "");
    for (one_of, deprecated_inputs) in [(true, true), (false, true), (true, false), (false, false)]
    {
        let reply = send(cx, url, Features { one_of, deprecated_inputs }).await?;
        let status = reply.status().as_u16();
        let envelope = Envelope::of(reply.body());
        if reply.status().is_success()
            && envelope.as_ref().is_some_and(|it| it.has_field("__schema"))
        {
            return Ok(reply.body().clone());
        }
        refusal = match (status, envelope) {
            (200 | 400 | 422, Some(envelope)) => {
                let said = envelope.errors.summary();
                let message = format!(
                    "introspection was refused, so the schema must come from a `file`: {said}"
                );
                Error::new(ErrorCode::InvalidDocument, message).with_help(GIVE_A_FILE)
            }
            (400 | 422, None) => failed(&reply).with_help(GIVE_A_FILE),
            // No other failure may lead to an older query, whose poorer answer would be a change.
            (401 | 403, _) => return Err(failed(&reply).with_help(GIVE_CREDENTIALS)),
            (200..300, _) => {
                let message = "the answer to introspection is not a GraphQL response";
                return Err(Error::new(ErrorCode::InvalidDocument, message).with_help(GIVE_A_FILE));
            }
            (300..400, _) => return Err(failed(&reply).with_help("use the URL that it points to")),
            _ => return Err(failed(&reply).with_help(GIVE_A_FILE)),
        };
    }
    Err(refusal)
}

fn failed(reply: &Response) -> Error {
    reply.error().context("introspection failed")
}

async fn send(cx: &Context, url: &Url, features: Features) -> Result<Response> {
    let max_bytes = cx.limits().max_document_bytes;
    let body = json!({"query": query(features), "operationName": "IntrospectionQuery"});
    let request = Request::post_json(url, &body)
        .header(ACCEPT, HeaderValue::from_static(ACCEPTED))
        .credentials(cx.discovery_credentials())
        .repeatable(true)
        .timeout(cx.timeout())
        .max_bytes(max_bytes);
    cx.client().send(request).await.map_err(|error| match error.code() {
        ErrorCode::ResponseTooLarge => {
            Error::limit("the size in bytes", max_bytes, "max_document_bytes")
        }
        _ => error,
    })
}

fn query(Features { one_of, deprecated_inputs }: Features) -> String {
    /// Enough for a list of lists of lists, none of which may hold null.
    const WRAPPERS: usize = 7;
    let one_of = if one_of { "isOneOf" } else { "" };
    let (all, marks) = ("(includeDeprecated: true)", "isDeprecated deprecationReason");
    let (all_inputs, input_marks) = if deprecated_inputs { (all, marks) } else { ("", "") };
    let ty = (0..WRAPPERS)
        .fold("kind name".to_owned(), |inner, _| format!("kind name ofType {{ {inner} }}"));
    format!(
        "query IntrospectionQuery {{ __schema {{ \
           queryType {{ name }} mutationType {{ name }} subscriptionType {{ name }} \
           types {{ kind name description {one_of} \
             fields{all} {{ name description args{all_inputs} {{ ...Input }} type {{ ...Type }} {marks} }} \
             inputFields{all_inputs} {{ ...Input }} enumValues{all} {{ name }} \
             interfaces {{ name }} possibleTypes {{ name }} }} }} }} \
         fragment Input on __InputValue {{ name description type {{ ...Type }} defaultValue {input_marks} }} \
         fragment Type on __Type {{ {ty} }}"
    )
}
