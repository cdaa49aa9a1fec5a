//! Which schema a result must satisfy, and what follows when it does not.

use sr_model::{Endpoint, EndpointSpec, Error, ErrorCode, OutputSpec, Result};
use sr_validate::{Report, Violation, summarize};

use crate::{Reply, ResponseMode, Selection, place::Place, removal::Remover};

/// The rank of a JSON schema for a reply whose own media type is not declared.
const UNDECLARED: u8 = 3;

/// The declared output that describes a reply.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    /// Its position among the endpoint's outputs.
    pub(crate) index: usize,
    /// Whether it covers the reply's media type.
    pub(crate) covers_media_type: bool,
}

/// Where a violation lies.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Region {
    Hidden,
    Returned,
    Elsewhere,
}

/// Chooses by status, then by media type.
pub(crate) fn choose(endpoint: &EndpointSpec, reply: &Reply) -> Option<Declared> {
    let by_status = |declared| status_rank(declared, reply.status);
    let nearest = endpoint.outputs.iter().filter_map(by_status).min()?;
    let candidates =
        endpoint.outputs.iter().enumerate().filter(|(_, o)| by_status(o) == Some(nearest));
    let ranked =
        candidates.filter_map(|(i, o)| Some((media_rank(o, reply.media_type.as_deref())?, i)));
    ranked.min().map(|(rank, index)| Declared { index, covers_media_type: rank < UNDECLARED })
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
        // Relabelling a result must not let it escape its schema.
        _ => declared.ends_with("json").then_some(UNDECLARED),
    }
}

impl Declared {
    /// Whether its schema has types, and none of them is among `types`.
    pub(crate) fn excludes(self, endpoint: &Endpoint, types: &[&str]) -> bool {
        let schema = endpoint.outputs.get(self.index).and_then(|output| output.schema.as_deref());
        let declared = Place::new(endpoint.definitions(), schema).types();
        !declared.is_empty() && !types.iter().any(|name| declared.contains(name))
    }

    /// Whether it is an object or an array, and can be nothing else.
    pub(crate) fn is_structured(self, endpoint: &Endpoint) -> bool {
        self.excludes(endpoint, &["string", "number", "integer", "boolean"])
    }
}

impl Region {
    pub(crate) fn of(violation: &Violation, selection: &Selection, hidden: &Remover<'_>) -> Self {
        match () {
            () if hidden.covers(violation) => Self::Hidden,
            () if selection.returns(violation) => Self::Returned,
            () => Self::Elsewhere,
        }
    }
}

/// The warnings that go with a result, or the error that withholds it.
pub(crate) fn judge(
    report: Result<Report>,
    region: &dyn Fn(&Violation) -> Region,
    mode: ResponseMode,
) -> Result<Vec<String>> {
    let report = match report {
        Err(bound) if mode == ResponseMode::Warn && bound.code() != ErrorCode::Timeout => {
            return Ok(vec![format!("the result was not validated: {bound}")]);
        }
        other => other?,
    };
    let (mut fatal, mut told) = (Vec::new(), Vec::new());
    let unnamed = Violation::new("schema", "is invalid in a part that is not shown");
    for violation in &report.violations {
        match (mode, region(violation)) {
            (ResponseMode::Strict, Region::Hidden) => fatal.push(&unnamed),
            (ResponseMode::Strict, _) | (ResponseMode::Selected, Region::Returned) => {
                fatal.push(violation);
            }
            (ResponseMode::Selected, Region::Elsewhere) | (_, Region::Returned) => {
                told.push(violation);
            }
            _ => {}
        }
    }
    if !fatal.is_empty() {
        return Err(refusal(&summarize(fatal).join("; "), mode));
    }
    told.extend(report.unenforced.iter().filter(|violation| match region(violation) {
        Region::Hidden => false,
        Region::Returned => true,
        Region::Elsewhere => mode != ResponseMode::Warn,
    }));
    Ok(summarize(told).into_iter().map(|line| format!("in the result, {line}")).collect())
}

fn refusal(reasons: &str, mode: ResponseMode) -> Error {
    let (setting, narrower) = match mode {
        ResponseMode::Strict => ("strict", "`responses: selected` checks only what is returned"),
        ResponseMode::Selected | ResponseMode::Warn => ("selected", "other fields may be valid"),
    };
    let message = format!("the result violates its schema under `responses: {setting}`: {reasons}");
    Error::new(ErrorCode::InvalidResponse, message).with_help(format!(
        "set `responses: warn` on the source to get the data with warnings, or `lenient: true`, \
         which makes that the default; {narrower}"
    ))
}

/// For a reply that is not the declared kind of thing, which no setting lets through.
pub(crate) fn wrong_kind(what: &str) -> Error {
    let message = format!("the reply is {what}, and not the JSON that the document declares");
    Error::new(ErrorCode::InvalidResponse, message).with_help(
        "if it is a login or error page, check the credentials and `base_url`; \
         if the document is wrong, correct it with `overlays`",
    )
}
