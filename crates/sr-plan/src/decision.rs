//! Asks a decision backend, and holds its answer to the question.

use sr_model::{Endpoint, Error, ErrorCode, Result, text::shorten};
use sr_ports::models::{Candidate, Choice, DecisionBackend, DecisionRequest};
use sr_search::language::{headline, label, spelled_out};

const MAX_DESCRIPTION_CHARS: usize = 300;

/// The places in `endpoints` that the backend picks, best first, each with its score.
///
/// It sees no route, and an id is only a place, so it can name nothing that it was not offered.
pub(crate) async fn decide(
    backend: &dyn DecisionBackend,
    query: &str,
    endpoints: &[&Endpoint],
    most: usize,
) -> Result<Vec<(usize, f64)>> {
    let candidates =
        (1..).zip(endpoints).map(|(n, e)| Candidate::new(format!("c{n}"), describe(e)));
    let request = DecisionRequest::new(query, candidates.collect(), most);
    let choices = backend.decide(&request).await?.choices;
    if choices.len() > most {
        return Err(refused(format!("{} choices, of at most {most}", choices.len())));
    }
    let mut picked = Vec::<(usize, f64)>::new();
    for Choice { id, score, .. } in choices {
        let shown = shorten(&id, 40);
        let place = request.candidates.iter().position(|candidate| candidate.id == id);
        let place = place.ok_or_else(|| refused(format!("the unknown id {shown:?}")))?;
        if picked.iter().any(|(earlier, _)| *earlier == place) {
            return Err(refused(format!("the id {shown:?} twice")));
        }
        if !score.is_finite() {
            return Err(refused("a score that is not finite"));
        }
        picked.push((place, score));
    }
    picked.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(picked)
}

/// An endpoint in a line of plain words.
pub(crate) fn describe(endpoint: &Endpoint) -> String {
    let (headline, rest) = headline(endpoint);
    let text = format!("{} {}", headline.trim(), rest.trim());
    let name = spelled_out(&label(&endpoint.source_name));
    format!("{name}: {}", shorten(text.trim(), MAX_DESCRIPTION_CHARS))
}

fn refused(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidResponse, format!("the decision backend returned {what}"))
}
