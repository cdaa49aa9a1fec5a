//! Describes one endpoint in a bounded number of bytes, and says what was left out.

mod fields;
mod input;
mod outline;

use serde::Serialize;
use serde_json::Value;
use sr_model::text::shorten;
use sr_model::{Blocker, Effect, Endpoint, FieldSpec, Result};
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
    content_type: Option<&'a str>,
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
    /// The media types that the body can have, if there are several. The first is described.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub content_types: Vec<String>,
    /// A self-contained schema of the arguments. If it is cut, it accepts more than calls do.
    pub input_schema: Value,
    /// The fields that can be selected, shallowest first. If not all fit, the most useful ones.
    pub fields: Vec<FieldSpec>,
    /// The ids of further fields. `user.{id,email}` stands for `user.id` and `user.email`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_fields: Vec<String>,
    /// What was left out to keep this short, and how to ask for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut: Vec<String>,
}

impl<'a> Describe<'a> {
    /// The bound on a description's JSON, unless another is set.
    pub const DEFAULT_MAX_BYTES: usize = 4_000;

    /// Asks about a whole endpoint.
    pub fn new(route: &'a str) -> Self {
        Self {
            route,
            argument: None,
            fields_under: None,
            content_type: None,
            max_bytes: Self::DEFAULT_MAX_BYTES,
        }
    }

    /// Spends the space on one argument, or on a dotted path into it.
    pub fn argument(self, path: impl Into<Option<&'a str>>) -> Self {
        Self { argument: path.into(), ..self }
    }

    /// Spends the space on the fields inside the one with this id.
    pub fn fields_under(self, id: impl Into<Option<&'a str>>) -> Self {
        Self { fields_under: id.into(), ..self }
    }

    /// Shows the arguments for this media type of the body, and not for the default one.
    pub fn content_type(self, media_type: impl Into<Option<&'a str>>) -> Self {
        Self { content_type: media_type.into(), ..self }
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

/// Room for the notes in `cut`, and for the name of `more_fields`.
const NOTES_BYTES: usize = 360;
/// No field's JSON is shorter.
const LEAST_FIELD_BYTES: usize = 24;
/// How many fields are looked at: enough to choose among, while a recursive schema has no end.
const FIELDS_READ: (usize, usize) = (600, 5_000);

impl View {
    /// Describes an endpoint without its pinned arguments and hidden fields.
    ///
    /// # Errors
    /// `unknown_route` or the error of its source's import; `invalid_arguments` or `unknown_field`
    /// when the part that was asked for does not exist.
    pub fn describe<'a>(&self, request: impl Into<Describe<'a>>) -> Result<Description> {
        let request = request.into();
        let target = self.registry.visible(request.route, self.principal())?;
        let route = self.present(target.with_content_type(request.content_type)?);
        let mut description = Description::heading(&route, request.max_bytes / 8);
        description.content_types = content_types(&route, &target.endpoint, request.max_bytes / 8);
        let room = request.max_bytes.saturating_sub(json_len(&description) + NOTES_BYTES);

        let most = (room / LEAST_FIELD_BYTES).clamp(FIELDS_READ.0, FIELDS_READ.1);
        let mut fields = match request.fields_under {
            Some(id) => route.fields().under(id, most + 1)?,
            None => route.fields().list(most + 1),
        };
        let is_all = fields.len() <= most;
        fields.truncate(most);
        // The fields get their share, unless the arguments need it to be named at all.
        let (share, least) = match (request.argument, request.fields_under) {
            (Some(_), None) => (0, 0),
            (None, Some(_)) => (room * 3 / 4, room * 3 / 4),
            _ => (room * 2 / 5, room / 10),
        };
        let needed = json_len(&fields);
        let [usual, most] = [share, least].map(|kept| room - kept.min(needed));
        let (schema, note) = input::fit(&route, request.argument, usual, most)?;
        let fields = fields::fit(fields, is_all, room.saturating_sub(json_len(&schema)));

        let how = "set `fields_under` to a field's id, or raise `max_bytes`";
        description.cut.extend(note);
        description.cut.extend(fields.note.map(|what| format!("{what}; {how}")));
        description.input_schema = schema;
        (description.fields, description.more_fields) = (fields.listed, fields.named);
        Ok(description)
    }

    /// The schema of a route's arguments in `usual` bytes, or in up to `most` to name them all.
    pub(crate) fn input_schema_within(
        &self,
        route: &str,
        usual: usize,
        most: usize,
    ) -> Result<Value> {
        Ok(input::fit(&self.route(route)?, None, usual, most)?.0)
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
            content_types: Vec::new(),
            input_schema: Value::Null,
            fields: Vec::new(),
            more_fields: Vec::new(),
        }
    }
}

/// The media type of `route`, and then the others that its `usual` form declares, if any.
fn content_types(route: &Route, usual: &Endpoint, room: usize) -> Vec<String> {
    let chosen = route.endpoint().content_types().next();
    let others = usual.content_types().filter(|other| Some(*other) != chosen);
    let all: Vec<_> = chosen.into_iter().chain(others).map(str::to_owned).collect();
    if all.len() > 1 { take_within(all, room, json_len) } else { Vec::new() }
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

pub(crate) fn json_len(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}
