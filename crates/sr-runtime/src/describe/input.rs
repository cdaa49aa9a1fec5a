//! The fullest form of an input schema that fits.

use serde_json::{Map, Value, json};
use sr_model::text::{closest, shorten};
use sr_model::{Definitions, Error, ErrorCode, Location, Result, walk};

use super::outline::{Detail, Outliner};
use super::{json_len, take_within};
use crate::Route;

/// Ever sparser outlines. The arguments themselves are the first level.
const LADDER: &[Detail] = &[
    Detail { depth: 6, text: 300, choices: 60 },
    Detail { depth: 4, text: 160, choices: 40 },
    Detail { depth: 3, text: 100, choices: 25 },
    Detail { depth: 2, text: 100, choices: 25 },
    Detail { depth: 1, text: 160, choices: 25 },
    Detail { depth: 1, text: 70, choices: 12 },
    Detail { depth: 1, text: 30, choices: 8 },
    Detail { depth: 1, text: 0, choices: 8 },
    Detail { depth: 1, text: 0, choices: 0 },
];

/// The schema of the arguments, or of the one at `path`, and a note if anything is missing from it.
///
/// It takes `room` bytes, or up to `most_room` if that lets it name every argument.
pub(super) fn fit(
    route: &Route,
    path: Option<&str>,
    room: usize,
    most_room: usize,
) -> Result<(Value, Option<String>)> {
    let definitions = route.endpoint().definitions();
    let (schema, levels_above) = match path {
        Some(path) => narrow(definitions, &with_field_arguments(route, path)?, path)?,
        None => (route.input_references(), 0),
    };
    let mut whole = definitions.standalone(schema.clone());
    walk::rewrite(&mut whole, drop_extensions);
    if json_len(&whole) <= room {
        return Ok((whole, None));
    }
    let outline = |detail: &Detail, levels: usize, room: usize| {
        let detail = Detail { depth: detail.depth + levels, ..*detail };
        let outline = Outliner::new(definitions, detail, room).outline(&schema)?;
        (json_len(&outline) <= room).then_some(outline)
    };
    let fullest = |levels| {
        let sparsest = LADDER.iter().skip(LADDER.len() - 2);
        let usual = LADDER.iter().find_map(|detail| outline(detail, levels, room));
        usual.or_else(|| sparsest.clone().find_map(|detail| outline(detail, levels, most_room)))
    };
    // The members of a body that is one argument are as important as other endpoints' arguments.
    let has_body = path.is_none() && route.parameters().any(|it| it.location == Location::Body);
    let outline = has_body.then(|| fullest(1)).flatten().or_else(|| fullest(levels_above));
    let (schema, what) = match outline {
        Some(outline) => (outline, "the input schema is an outline"),
        None => (first_names(&schema, most_room), "arguments are only named, as far as they fit"),
    };
    let how = "set `argument` to a name or a dotted path, or raise `max_bytes`";
    Ok((schema, Some(format!("{what}; {how}"))))
}

/// The schema of the arguments. If `path` leads into those of an output field, it declares them.
fn with_field_arguments(route: &Route, path: &str) -> Result<Value> {
    let holder = route.endpoint().field_arguments().map(|parameter| parameter.name.as_str());
    let inside = holder.and_then(|name| Some((name, path.strip_prefix(name)?.strip_prefix('.')?)));
    let Some((name, inside)) = inside else { return Ok(route.input_references()) };
    // The path may go on into an argument, so the field is the longest start of it that is one.
    let ids = std::iter::successors(Some(inside), |id| Some(id.rsplit_once('.')?.0));
    let fields = route.fields();
    let id = ids.take(MOST_STEPS).find(|id| fields.contains(id)).unwrap_or(inside);
    Ok(json!({"properties": {name: {"properties": {id: fields.arguments(id)?}}}}))
}

/// Takes out the keywords that are meant for a vendor's own tools. A unit is for the caller.
fn drop_extensions(schema: &mut Value) {
    if let Value::Object(keywords) = schema {
        keywords.retain(|keyword, _| !keyword.starts_with("x-") || keyword == "x-unit");
    }
}

/// A schema with only the member at the dotted `path`, and the number of levels down to it.
fn narrow(definitions: &Definitions, schema: &Value, path: &str) -> Result<(Value, usize)> {
    let mut steps = Vec::new();
    let (mut here, mut rest) = (schema, path);
    while !rest.is_empty() && steps.len() < MOST_STEPS {
        let members = members(definitions, here);
        let fitting = members.iter().filter_map(|member| Some((member, member.consume(rest)?)));
        let Some((member, after)) = fitting.max_by_key(|(member, _)| member.name.len()) else {
            return Err(no_member(path, closest(rest, members.iter().map(|member| member.name))));
        };
        steps.push((member.name, member.in_list));
        (here, rest) = (member.schema, after);
    }
    let wrapped = steps.iter().rev().fold(here.clone(), |inner, &(name, in_list)| {
        let object = json!({"type": "object", "properties": {name: inner}});
        if in_list { json!({"type": "array", "items": object}) } else { object }
    });
    Ok((wrapped, steps.len()))
}

/// A recursive schema has paths of any length.
const MOST_STEPS: usize = 16;

struct Member<'a> {
    name: &'a str,
    schema: &'a Value,
    /// Whether it belongs to the items of a list.
    in_list: bool,
}

impl Member<'_> {
    /// What follows this member's name in `path`, if the path starts with it.
    fn consume<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(self.name)?.trim_start_matches("[]");
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    }
}

fn members<'a>(definitions: &'a Definitions, schema: &'a Value) -> Vec<Member<'a>> {
    let own = definitions.branches(schema);
    let items = own.iter().filter_map(|branch| branch.get("items"));
    let of_items = items.flat_map(|items| definitions.branches(items)).map(|branch| (branch, true));
    let branches = own.iter().map(|&branch| (branch, false)).chain(of_items);
    branches
        .flat_map(|(branch, in_list)| {
            let properties =
                branch.get("properties").and_then(Value::as_object).into_iter().flatten();
            properties.map(move |(name, schema)| Member { name, schema, in_list })
        })
        .collect()
}

fn no_member(path: &str, meant: Option<&str>) -> Error {
    let message = format!("there is no argument {:?}", shorten(path, 200));
    let error = Error::new(ErrorCode::InvalidArguments, message);
    match meant {
        Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
        None => error,
    }
}

/// As many names as fit, the required ones first.
fn first_names(schema: &Value, room: usize) -> Value {
    let required = schema.get("required").and_then(Value::as_array);
    let is_required = |name: &str| required.is_some_and(|all| all.iter().any(|one| one == name));
    let properties = schema.get("properties").and_then(Value::as_object);
    let mut names: Vec<_> = properties.into_iter().flat_map(Map::keys).collect();
    names.sort_by_cached_key(|name| !is_required(name));
    let bare = json!({"type": "object", "properties": {}, "required": []});
    let names = take_within(names, room.saturating_sub(json_len(&bare)), |name| {
        (json_len(name) + 3) * if is_required(name) { 2 } else { 1 }
    });
    let properties: Map<_, _> = names.iter().map(|&name| (name.clone(), json!({}))).collect();
    let required: Vec<_> = names.into_iter().filter(|name| is_required(name)).collect();
    json!({"type": "object", "properties": properties, "required": required})
}
