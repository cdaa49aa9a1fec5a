//! Which schema a result must satisfy, and what follows when it does not.

use sr_model::{EndpointSpec, Error, ErrorCode, OutputSpec, RawOutput, Result};

use crate::{
    ResponseMode, Selection,
    violation::{Report, Violation, summarize},
};

/// The position of the declared output that describes `output`: by status, then by media type.
pub(crate) fn choose(endpoint: &EndpointSpec, output: &RawOutput) -> Option<usize> {
    if output.opaque {
        return None;
    }
    let by_status = |declared| status_rank(declared, output.status);
    let nearest = endpoint.outputs.iter().filter_map(by_status).min()?;
    let candidates =
        endpoint.outputs.iter().enumerate().filter(|(_, o)| by_status(o) == Some(nearest));
    let ranked =
        candidates.filter_map(|(i, o)| Some((media_rank(o, output.media_type.as_deref())?, i)));
    ranked.min().map(|(_, index)| index)
}

fn status_rank(declared: &OutputSpec, status: Option<u16>) -> Option<u8> {
    match (declared.status.as_deref(), status) {
        (None | Some("default"), _) | (_, None) => Some(2),
        (Some(exact), Some(status)) if exact.parse() == Ok(status) => Some(0),
        (Some(range), Some(status)) => {
            range.eq_ignore_ascii_case(&format!("{}XX", status / 100)).then_some(1)
        }
    }
}

fn media_rank(declared: &OutputSpec, actual: Option<&str>) -> Option<u8> {
    let declared = declared.media_type.as_deref().and_then(|text| text.split(';').next());
    let declared = declared.unwrap_or("*/*").trim().to_ascii_lowercase();
    let actual = actual.unwrap_or("application/json");
    match declared.strip_suffix('*') {
        None if declared == actual => Some(0),
        Some("*/") => Some(2),
        Some(family) if actual.starts_with(family) => Some(1),
        // The result was parsed as JSON, and relabelling it must not escape its schema.
        _ => declared.ends_with("json").then_some(3),
    }
}

/// The warnings that go with a result, or the error that withholds it.
pub(crate) fn judge(
    report: Result<Report>,
    selection: &Selection,
    mode: ResponseMode,
) -> Result<Vec<String>> {
    let report = match report {
        Err(error) if mode == ResponseMode::Warn => {
            return Ok(vec![format!("the result was not validated: {error}")]);
        }
        other => other?,
    };
    let (hidden, shown): (Vec<_>, Vec<_>) =
        report.violations.iter().partition(|v| selection.hides(v));
    let (mut fatal, tolerated): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|violation| match mode {
            ResponseMode::Strict => true,
            ResponseMode::Selected => selection.returns(violation),
            ResponseMode::Warn => false,
        });
    let unnamed = || Violation::new("schema", "is invalid in a part that is not shown");
    let unnamed = (mode == ResponseMode::Strict && !hidden.is_empty()).then(unnamed);
    fatal.extend(&unnamed);
    if !fatal.is_empty() {
        return Err(refusal(&summarize(fatal).join("; "), mode));
    }
    let unenforced = report.unenforced.iter().filter(|violation| !selection.hides(violation));
    let lines = summarize(tolerated.into_iter().chain(unenforced));
    Ok(lines.into_iter().map(|line| format!("in the result, {line}")).collect())
}

fn refusal(reasons: &str, mode: ResponseMode) -> Error {
    let (setting, help) = match mode {
        ResponseMode::Strict => (
            "strict",
            "`responses: selected` checks only what is returned, and `responses: warn` only warns",
        ),
        ResponseMode::Selected | ResponseMode::Warn => (
            "selected",
            "select other fields, or set `responses: warn` to get the data with warnings",
        ),
    };
    let message = format!("the result violates its schema under `responses: {setting}`: {reasons}");
    Error::new(ErrorCode::InvalidResponse, message).with_help(help)
}
