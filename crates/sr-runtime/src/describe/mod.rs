//! Describes one endpoint in a bounded number of bytes, and says what was left out.

mod input;
mod outline;

use serde::Serialize;
use serde_json::Value;
use sr_model::text::shorten;
use sr_model::{Blocker, Effect, FieldSpec, Result};
use sr_policy::Verdict;

use crate::search::is_allow;
use crate::{Route, View};

/// What to describe, and at what length. A route alone converts into one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Describe<'a> {
    route: &'a str,
    argument: Option<&'a str>,
    fields_under: Option<&'a str>,
    max_bytes: usize,
}

/// What a caller needs to make a call.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// `tool.endpoint`.
    pub route: String,
    /// Its HTTP method, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Its path template, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Its summary and description.
    pub description: String,
    /// What a call does to the world.
    pub effect: Effect,
    /// The most that policy would grant. JSON has it unless it is `allow`.
    #[serde(skip_serializing_if = "is_allow")]
    pub policy: Verdict,
    /// Why it cannot be called, if it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<Blocker>,
    /// What the source claims about it, which grants nothing.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub annotations: serde_json::Map<String, Value>,
    /// A self-contained schema of the arguments. If it is cut, it accepts more than calls do.
    pub input_schema: Value,
    /// The fields that can be selected, shallowest first.
    pub fields: Vec<FieldSpec>,
    /// What was left out to keep this short, and how to ask for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut: Vec<String>,
}

impl<'a> Describe<'a> {
    /// The bound on a description's JSON, unless another is set.
    pub const DEFAULT_MAX_BYTES: usize = 7_500;

    /// Asks about a whole endpoint.
    pub fn new(route: &'a str) -> Self {
        Self { route, argument: None, fields_under: None, max_bytes: Self::DEFAULT_MAX_BYTES }
    }

    /// Spends the space on one argument, or on a dotted path into it.
    pub fn argument(self, path: impl Into<Option<&'a str>>) -> Self {
        Self { argument: path.into(), ..self }
    }

    /// Spends the space on the fields inside the one with this id.
    pub fn fields_under(self, id: impl Into<Option<&'a str>>) -> Self {
        Self { fields_under: id.into(), ..self }
    }

    /// Sets the bound, which is at least 2,000 and at most 16 MB.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: max_bytes.clamp(2_000, 16_000_000), ..self }
    }
}

impl<'a> From<&'a str> for Describe<'a> {
    fn from(route: &'a str) -> Self {
        Self::new(route)
    }
}

/// Room for the notes in `cut`.
const NOTES_BYTES: usize = 450;
/// No field's JSON is shorter.
const LEAST_FIELD_BYTES: usize = 24;
/// However much room there is: a recursive schema has fields without end.
const MOST_FIELDS: usize = 5_000;

impl View {
    /// Describes an endpoint without its pinned arguments and hidden fields.
    ///
    /// # Errors
    /// `unknown_route` or the error of its source's import; `invalid_arguments` or `unknown_field`
    /// when the part that was asked for does not exist.
    pub fn describe<'a>(&self, request: impl Into<Describe<'a>>) -> Result<Description> {
        let request = request.into();
        let route = self.route(request.route)?;
        let mut description = Description::heading(&route, request.max_bytes / 8);
        let room = request.max_bytes.saturating_sub(json_len(&description) + NOTES_BYTES);

        let most = (room / LEAST_FIELD_BYTES).min(MOST_FIELDS);
        let fields = match request.fields_under {
            Some(id) => route.fields().under(id, most + 1)?,
            None => route.fields().list(most + 1),
        };
        let fields_share = match (request.argument, request.fields_under) {
            (Some(_), None) => 0,
            (None, Some(_)) => room * 3 / 4,
            _ => room / 3,
        };
        let schema_room = room - fields_share.min(json_len(&fields));
        let (schema, note) = input::fit(&route, request.argument, schema_room)?;
        description.cut.extend(note);
        description.fit_fields(fields, most, room.saturating_sub(json_len(&schema)));
        description.input_schema = schema;
        Ok(description)
    }
}

impl Description {
    /// Everything but the schema and the fields, with each foreign text cut to about `room` bytes.
    fn heading(route: &Route, room: usize) -> Self {
        let endpoint = route.endpoint();
        let (summary, details) = (endpoint.summary.trim(), endpoint.description.trim());
        let whole = if details.starts_with(summary) {
            details.to_owned()
        } else {
            format!("{summary}\n\n{details}").trim_end().to_owned()
        };
        let description = fit_text(&whole, room);
        let note = "the description is shortened; raise `max_bytes` for all of it";
        let annotations = Some(&endpoint.annotations).filter(|all| json_len(all) <= room / 2);
        Self {
            route: endpoint.route().to_owned(),
            method: endpoint.http.as_ref().map(|http| http.method.clone()),
            path: endpoint.http.as_ref().map(|http| fit_text(&http.path, room)),
            cut: (description != whole).then(|| note.to_owned()).into_iter().collect(),
            description,
            effect: endpoint.effect,
            policy: route.decision().verdict(),
            unsupported: endpoint
                .blocker()
                .map(|why| Blocker::new(why.code.clone(), fit_text(&why.message, room))),
            annotations: annotations.cloned().unwrap_or_default(),
            input_schema: Value::Null,
            fields: Vec::new(),
        }
    }

    /// Gives up deeper fields first, then the descriptions of the shallowest, then those too.
    fn fit_fields(&mut self, mut fields: Vec<FieldSpec>, most: usize, room: usize) {
        let found = fields.len();
        fields.truncate(most);
        let depth = |field: &FieldSpec| field.path.iter().filter(|step| *step != "*").count();
        let shallowest = fields.chunk_by(|a, b| depth(a) == depth(b)).next().map_or(0, <[_]>::len);
        let mut shortened = false;
        for (must_fit, chars) in [(found, 160), (shallowest, 60), (shallowest, 0)] {
            if fields.iter().take(must_fit).map(|field| json_len(field) + 1).sum::<usize>() <= room
            {
                break;
            }
            for field in fields.iter_mut().filter(|field| field.description.len() > chars) {
                let kept = shorten(&field.description, chars).into_owned();
                field.description = if chars == 0 { String::new() } else { kept };
                shortened = true;
            }
        }
        self.fields = take_within(fields, room, json_len);
        let what = match (self.fields.len() < found, shortened) {
            (true, _) => "only the shallowest fields are listed, though any can be selected",
            (false, true) => "the descriptions of fields are shortened",
            (false, false) => return,
        };
        self.cut.push(format!("{what}; set `fields_under` to a field's id, or raise `max_bytes`"));
    }
}

/// The first items whose sizes, each with a comma, fit into `room`.
fn take_within<T>(
    items: impl IntoIterator<Item = T>,
    mut room: usize,
    size: impl Fn(&T) -> usize,
) -> Vec<T> {
    let fits = |item: &T| room.checked_sub(size(item) + 1).map(|left| room = left).is_some();
    items.into_iter().take_while(fits).collect()
}

fn fit_text(text: &str, room: usize) -> String {
    let mut chars = room;
    while chars > 0 && json_len(&shorten(text, chars)) > room {
        chars = chars * 7 / 8;
    }
    shorten(text, chars).into_owned()
}

fn json_len(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}
