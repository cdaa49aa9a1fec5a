//! The words before a value that say which parameter it is for.

use serde_json::Value;
use sr_model::{Endpoint, Location, ParameterSpec};
use sr_search::language::{Term, spellings};

use crate::lists::is_listed;
use crate::{
    token::{Shape, Token},
    words::{terms, words},
};

/// How many tokens before a value can label it.
const REACH: usize = 4;

/// What a request says just before a value.
pub(crate) struct Label {
    /// The terms right before it, and those before a linking word: `quantity`, in `quantity to 20`.
    endings: [Vec<Term>; 2],
    /// The thing that it identifies: `order`, in `the order with id 7`.
    pub(crate) noun: Option<Term>,
    /// The first token that belongs to the noun or the linking words.
    pub(crate) start: usize,
}

impl Label {
    pub(crate) fn before(tokens: &[Token], place: usize) -> Self {
        let near = tokens.iter().enumerate().take(place + 1).rev().take(REACH);
        let joined = near.take_while(|(_, token)| !token.after_break).count().min(place);
        let run = tokens.get(place - joined..place).unwrap_or_default();
        let is_data = |token: &Token| token.words.is_empty() || token.shape == Shape::Number;
        let run = run.rsplit(is_data).next().unwrap_or_default();
        let without = |list| {
            let kept = run.len() - run.iter().rev().take_while(|token| token.is(list)).count();
            run.get(..kept).unwrap_or_default()
        };
        let spelt = |run: &[Token]| run.iter().flat_map(Token::terms).collect();
        let named = without("identifying");
        let noun = named.last().filter(|token| !token.is_grammar());
        Self {
            endings: [spelt(run), spelt(without("linking"))],
            noun: noun.and_then(|token| token.subjects().last()),
            start: place - (run.len() - named.len()) - usize::from(noun.is_some()),
        }
    }
}

/// The ways in which a request can speak of one parameter.
pub(crate) struct Cues<'a> {
    pub(crate) parameter: &'a ParameterSpec,
    pub(crate) name: Vec<Term>,
    /// The kinds of thing that it identifies: `order`, for `order_id` and for `/orders/{id}`.
    pub(crate) kinds: Vec<Term>,
    /// Whether its name is only `id` or the like.
    is_bare: bool,
    pub(crate) format: Option<&'a str>,
}

impl<'a> Cues<'a> {
    pub(crate) fn new(parameter: &'a ParameterSpec, endpoint: &'a Endpoint) -> Self {
        let name = terms(&parameter.wire_name);
        let ending = spellings(&parameter.wire_name).pop().unwrap_or_default();
        let identifies = is_listed("identifier", &ending);
        let is_bare = identifies && name.len() == 1;
        let mut kinds = Vec::from_iter(name.iter().rev().nth(1).copied().filter(|_| identifies));
        match &endpoint.http {
            Some(http) if parameter.location == Location::Path => {
                kinds.extend(collection_before(&http.path, &parameter.wire_name));
            }
            _ if is_bare && parameter.required => {
                let nouns =
                    words(&endpoint.source_name).into_iter().filter(|w| w.role.is_subject());
                // `add_order_note` leaves open whose id it takes.
                kinds.extend(<[_; 1]>::try_from(Vec::from_iter(nouns)).map(|[noun]| noun.term));
            }
            _ => {}
        }
        // `/pulls/{index}` is asked for as `pull request 12`, and its description says so.
        let described = words(&parameter.description);
        let longer = described.windows(2).filter_map(|pair| match pair {
            [kind, next] if kinds.contains(&kind.term) && next.role.is_subject() => Some(next.term),
            _ => None,
        });
        kinds.extend(longer.collect::<Vec<_>>());
        let schemas = endpoint.definitions().conjuncts(&parameter.schema);
        let format = schemas.into_iter().find_map(|s| s.get("format").and_then(Value::as_str));
        Self { parameter, name, kinds, is_bare, format }
    }

    /// How surely `label` speaks of this parameter; the highest wins.
    pub(crate) fn fit(&self, label: &Label) -> Option<(bool, usize)> {
        let by_kind = label.noun.is_some_and(|noun| self.kinds.contains(&noun));
        // In `customer id 3`, the id is not an order's.
        let is_anothers = self.is_bare && !self.kinds.is_empty() && label.noun.is_some();
        let by_name = !self.name.is_empty()
            && !is_anothers
            && label.endings.iter().any(|ending| ending.ends_with(&self.name));
        let words = if by_name { self.name.len() } else { 0 };
        (by_name || by_kind).then_some((self.parameter.required, words))
    }

    /// Whether it takes an identifier that a service made up, which no name can stand for.
    pub(crate) fn is_an_id(&self) -> bool {
        let ending = spellings(&self.parameter.wire_name).pop().unwrap_or_default();
        matches!(ending.as_str(), "id" | "uuid" | "guid" | "sid")
    }

    /// Whether `token` looks like the format that the schema declares, if it declares one we know.
    pub(crate) fn suits_format(&self, token: &Token) -> Option<bool> {
        let digits_as_nines = token.text.replace(|c: char| c.is_ascii_digit(), "9");
        Some(match self.format? {
            "email" | "idn-email" => token.text.contains('@'),
            "uri" | "url" | "iri" => token.text.contains("://"),
            "date" => digits_as_nines == "9999-99-99",
            "date-time" => digits_as_nines.starts_with("9999-99-99T99:99"),
            "uuid" => token.text.split('-').map(str::len).eq([8, 4, 4, 4, 12]),
            _ => return None,
        })
    }
}

/// The last word of the literal segment before a path's variable.
fn collection_before(path: &str, variable: &str) -> Option<Term> {
    let (before, _) = path.split_once(&format!("{{{variable}}}"))?;
    let segment = before.trim_end_matches('/').rsplit('/').next().filter(|s| !s.contains('}'))?;
    terms(segment).pop()
}
