//! Styles: which one a document asks for, and which values it defines.

use serde::Deserialize;
use serde_json::Value;
use sr_model::{Blocker, FindingCode, Location, ParameterSpec, Style};
use sr_resolve::Node;

use super::reader::Reader;
use super::shapes::{Kinds, Shapes};
use super::values::flag;
use super::version::Version;
use crate::layout::Layout;

/// The style of a parameter that has a schema.
pub(super) fn of_parameter(
    reader: &Reader<'_>,
    node: &Node<'_>,
    spec: &ParameterSpec,
) -> Result<Layout, Blocker> {
    if spec.location == Location::QueryString {
        return Err(undefined(&spec.name, "is the whole query, but has no `content`"));
    }
    match reader.version {
        Version::Swagger2 => collection_format(node, &spec.name, spec.location),
        _ => declared(reader, node, &spec.name, spec.location),
    }
}

/// Reads `style`, `explode` and `allowReserved`. A form's members are written as the query's are.
pub(super) fn declared(
    reader: &Reader<'_>,
    node: &Node<'_>,
    name: &str,
    location: Location,
) -> Result<Layout, Blocker> {
    use Style::{DeepObject, Form, Label, Matrix, PipeDelimited, Simple, SpaceDelimited};
    let (default, others): (_, &[Style]) = match location {
        Location::Path => (Simple, &[Label, Matrix]),
        Location::Header => (Simple, &[]),
        _ => (Form, &[SpaceDelimited, PipeDelimited, DeepObject]),
    };
    let style = match node.value().get("style").filter(|style| !style.is_null()) {
        None => default,
        Some(written) => (Style::deserialize(written).ok())
            .filter(|style| *style == default || others.contains(style))
            .ok_or_else(|| undefined(name, &format!("cannot have the style {written} there")))?,
    };
    let mut layout = Layout::styled(style, flag(node, "explode").unwrap_or(style == Form));

    // Before 3.2 the flag means nothing in a path, and it never does in a header.
    let applies =
        default == Form || (location == Location::Path && reader.version >= Version::V3_2);
    layout.allow_reserved = applies && flag(node, "allowReserved") == Some(true);
    if layout.allow_reserved && !reader.options.allow_reserved {
        let message = format!(
            "`{name}` asks for reserved characters to be sent unencoded; \
             set `allow_reserved: true` on the source to allow that"
        );
        return Err(Blocker::new(FindingCode::ALLOW_RESERVED, message));
    }
    Ok(layout)
}

/// Reads Swagger's `collectionFormat`, of the parameter and of the arrays inside it.
pub(super) fn collection_format(
    node: &Node<'_>,
    name: &str,
    location: Location,
) -> Result<Layout, Blocker> {
    let has_pairs = !matches!(location, Location::Path | Location::Header);
    let commas = if has_pairs { Style::Form } else { Style::Simple };
    let levels = std::iter::successors(Some(node.value()), |level| level.get("items"));
    let arrays = levels.take_while(|level| level.get("type").is_some_and(|kind| kind == "array"));
    let mut layout = Layout::styled(commas, has_pairs);
    for (depth, array) in arrays.enumerate() {
        let format = array.get("collectionFormat").and_then(Value::as_str).unwrap_or("csv");
        let style = match format {
            "csv" => commas,
            "ssv" => Style::SpaceDelimited,
            "pipes" => Style::PipeDelimited,
            "tsv" if location != Location::Header => Style::TabDelimited,
            "multi" if has_pairs && depth == 0 => commas,
            _ => return Err(undefined(name, &format!("cannot have the format {format:?} there"))),
        };
        if depth == 0 {
            layout = Layout::styled(style, format == "multi");
        } else {
            layout.inner.push(style);
        }
    }
    Ok(layout)
}

fn undefined(name: &str, why: &str) -> Blocker {
    Blocker::new(FindingCode::PARAMETER_STYLE, format!("`{name}` {why}"))
}

/// How many of a schema's values a style can write.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Coverage {
    All,
    Some,
    None,
}

/// A style defines scalars, and arrays and objects of scalars; `deepObject` defines no array.
pub(super) fn coverage(shapes: Shapes<'_>, schema: &Value, layout: &Layout) -> Coverage {
    let kinds = shapes.kinds(schema);
    if layout.style.is_none() || !layout.inner.is_empty() || !kinds.may_be_structured() {
        return Coverage::All;
    }
    let as_member = |kinds: Kinds| match (kinds.may_be_structured(), kinds.is_structured()) {
        (false, _) => Coverage::All,
        (true, false) => Coverage::Some,
        (true, true) => Coverage::None,
    };
    let arrays = kinds.array.then(|| match layout.style {
        Some(Style::DeepObject) => Coverage::None,
        _ => shapes.items(schema).map_or(Coverage::All, |items| as_member(shapes.kinds(items))),
    });
    let objects = kinds.object.then(|| {
        let required = shapes.required(schema);
        let members = shapes.possible_properties(schema).into_iter().map(|(name, member)| {
            let worst = if required.contains(name) { Coverage::None } else { Coverage::Some };
            let kinds = shapes.kinds(member);
            let written = match layout.repeats_lists && kinds.array && !kinds.object {
                true => shapes.items(member).map(|items| shapes.kinds(items)).unwrap_or_default(),
                false => kinds,
            };
            as_member(written).min(worst)
        });
        members.max().unwrap_or(Coverage::All)
    });
    let each = [kinds.scalar.then_some(Coverage::All), arrays, objects].into_iter().flatten();
    each.reduce(|a, b| if a == b { a } else { Coverage::Some }).unwrap_or(Coverage::All)
}
