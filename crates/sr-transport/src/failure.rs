//! Turns what went wrong into errors that say what became of the request.

use std::error::Error as StdError;
use std::io;
use std::time::{Duration, SystemTime};

use http::header::RETRY_AFTER;
use http::{HeaderMap, StatusCode};
use rustls::CertificateError::{ExpiredContext, NotValidForNameContext, NotValidYetContext};
use sr_model::{Error, ErrorCode, Origin, Outcome};

pub(crate) fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

pub(crate) fn timed_out(origin: &Origin, timeout: Duration, outcome: Outcome) -> Error {
    Error::new(ErrorCode::Timeout, format!("{origin} did not answer within {timeout:?}"))
        .with_help("if it is only slow, raise `timeout_seconds`")
        .with_outcome(outcome)
        .transient(None)
}

/// A failure of the connection: before it was open (`NotSent`) or at any time after (`Unknown`).
pub(crate) fn connection_failed(
    origin: &Origin,
    failure: &(dyn StdError + 'static),
    outcome: Outcome,
) -> Error {
    if let Some(refusal) = causes(failure).find_map(|cause| cause.downcast_ref::<Error>()) {
        return refusal.clone();
    }
    let root = causes(failure).last().unwrap_or(failure);
    let message = match outcome {
        Outcome::NotSent => format!("cannot connect to {origin}: {root}"),
        _ => format!("the connection to {origin} broke: {root}"),
    };
    let error = Error::new(ErrorCode::UpstreamUnreachable, message).with_outcome(outcome);
    let error = with_copy_of(root, error);
    match root.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(fault)) => error.with_help(match fault {
            NotValidForNameContext { .. } => {
                "use a host that the certificate names, or add this one to its `subjectAltName`"
            }
            ExpiredContext { .. } | NotValidYetContext { .. } => {
                "the server needs a current certificate, unless this machine's clock is wrong"
            }
            _ => "set `tls.ca_file` to the certificate of its authority, or its own if self-signed",
        }),
        Some(rustls::Error::AlertReceived(_)) => {
            error.with_help("if it demands a client certificate, check `tls.cert_file`")
        }
        Some(_) => error,
        None => error.transient(None),
    }
}

/// Keeps the causes that a program can act on: the system's error, or that of TLS.
fn with_copy_of(root: &(dyn StdError + 'static), error: Error) -> Error {
    match (root.downcast_ref::<io::Error>(), root.downcast_ref::<rustls::Error>()) {
        (Some(cause), _) => error.with_source(
            cause.raw_os_error().map_or(cause.kind().into(), io::Error::from_raw_os_error),
        ),
        (_, Some(cause)) => error.with_source(cause.clone()),
        _ => error,
    }
}

pub(crate) fn is_malformed_reply(failure: &(dyn StdError + 'static)) -> bool {
    causes(failure).filter_map(|cause| cause.downcast_ref()).any(hyper::Error::is_parse)
}

/// The chain of causes. `io::Error::source` skips the error that it wraps, so that is looked into.
fn causes<'a>(
    failure: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(failure), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}

/// What a status says about the request.
pub(crate) fn outcome_of(status: StatusCode) -> Outcome {
    if status.is_success() {
        Outcome::Applied
    } else if status.is_client_error() {
        Outcome::Rejected
    } else {
        Outcome::Unknown
    }
}

/// Gives `error` the outcome of `status`, and marks it transient if another attempt may cure it.
pub(crate) fn classified(error: Error, status: StatusCode, headers: &HeaderMap) -> Error {
    let error = error.with_outcome(outcome_of(status));
    match status.as_u16() {
        408 | 425 | 429 | 500 | 502 | 503 | 504 => error.transient(retry_after(headers)),
        _ => error,
    }
}

/// RFC 9110, 10.2.3: a number of seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
