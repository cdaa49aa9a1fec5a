//! Values as named pairs, which a query, a URL-encoded form and a multipart body all consist of.

use percent_encoding::percent_encode;
use serde_json::Value;
use sr_model::{Location, Result, Style};

use super::escape::{self, escape};
use super::guard::Guard;
use super::style::{self, Flat};
use super::{Argument, body};
use crate::layout::Format;
use crate::media;

/// One name and its value, before any escaping.
pub(super) struct Pair {
    pub(super) key: String,
    pub(super) content: Content,
}

pub(super) enum Content {
    Text(String),
    /// Items that share the pair, with the style that delimits them.
    Joined(Vec<String>, Style),
    /// Text of a media type.
    Typed(String, String),
    /// A file, its media type and its name.
    Bytes(Vec<u8>, String, Option<String>),
}

/// The members of a form that was given as one argument, each with its declared layout.
pub(super) fn members<'a>(whole: &Argument<'a>) -> Result<Vec<Argument<'a>>> {
    let members = whole.value.as_object();
    let members =
        members.ok_or_else(|| whole.invalid("is sent as a form, so it must be an object"))?;
    let member = |(name, value): (&'a String, _)| Argument {
        name,
        value,
        layout: whole.layout.fields.get(name).cloned().unwrap_or_default(),
        must_appear: false,
        ..*whole
    };
    Ok(members.iter().map(member).collect())
}

/// An argument's pairs, once the guard has seen every name in them.
///
/// With `brackets`, what is nested and has no layout of its own gets those instead of being JSON.
pub(super) fn checked<'a>(
    argument: &Argument<'a>,
    brackets: bool,
    guard: &mut Guard<'a>,
) -> Result<Vec<Pair>> {
    let pairs = match (argument.layout.style, argument.layout.format) {
        (Some(style), _) => styled(argument, style)?,
        (None, None) if brackets && has_objects(argument.value) => bracketed(argument)?,
        (None, _) => by_content(argument)?,
    };
    if pairs.is_empty() {
        argument.may_vanish()?;
    }
    pairs.iter().try_for_each(|pair| guard.admit(argument, &pair.key))?;
    Ok(pairs)
}

/// An argument's pairs as `key=value`.
pub(super) fn url_encoded<'a>(
    argument: &Argument<'a>,
    guard: &mut Guard<'a>,
) -> Result<Vec<String>> {
    let layout = &argument.layout;
    // With no style, a form's member follows the rules of HTML, where a space is `+`.
    let is_html = layout.style.is_none() && argument.parameter.location != Location::Query;
    let (whole, item) = match layout.allow_reserved {
        true => (escape::RESERVED_IN_QUERY, escape::RESERVED_IN_ITEM),
        false => (escape::STRICT, escape::STRICT),
    };
    let write = |bytes: &[u8], set| match is_html {
        true => form_urlencoded::byte_serialize(bytes).collect(),
        false => percent_encode(bytes, set).to_string(),
    };
    let encoded = checked(argument, argument.nested_brackets, guard)?.into_iter().map(
        |Pair { key, content }| {
            let value = match content {
                Content::Text(text) | Content::Typed(text, _) => write(text.as_bytes(), whole),
                Content::Bytes(bytes, ..) => write(&bytes, whole),
                Content::Joined(items, style) => {
                    style::join_escaped(argument, &items, style, |text| escape(text, item))?
                }
            };
            Ok(format!("{}={value}", write(key.as_bytes(), escape::STRICT)))
        },
    );
    encoded.collect()
}

fn styled(argument: &Argument<'_>, style: Style) -> Result<Vec<Pair>> {
    let own = |content| Pair { key: argument.name.to_owned(), content };
    let flat = Flat::of(argument)?;
    let flat = flat.filter(|flat| !matches!((flat, style), (Flat::List(_), Style::DeepObject)));
    Ok(match (flat, argument.layout.explode) {
        (None, _) if argument.layout.repeats_lists => repeated(argument)?,
        (None, _) if !argument.nested_brackets => return Err(argument.nested()),
        (None, _) => bracketed(argument)?,
        (Some(Flat::Undefined), _) => Vec::new(),
        (Some(Flat::Scalar(text)), _) => vec![own(Content::Text(text))],
        (Some(_), _) if style == Style::DeepObject => bracketed(argument)?,
        (Some(Flat::List(items)), true) => items.into_iter().map(Content::Text).map(own).collect(),
        (Some(Flat::Members(members)), true) => members
            .into_iter()
            .map(|(key, text)| Pair { key, content: Content::Text(text) })
            .collect(),
        (Some(joined), false) => vec![own(Content::Joined(joined.into_items(), style))],
    })
}

/// An exploded object whose lists are exploded in turn: `page=0&sort=name&sort=id`.
fn repeated(argument: &Argument<'_>) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for (key, member) in argument.value.as_object().ok_or_else(|| argument.nested())? {
        let items = member.as_array().map_or(std::slice::from_ref(member), Vec::as_slice);
        for item in items.iter().filter(|_| !member.is_null()) {
            let text = style::scalar(item).ok_or_else(|| argument.nested())?;
            pairs.push(Pair { key: key.clone(), content: Content::Text(text) });
        }
    }
    Ok(pairs)
}

/// `a[b][0]=c`. An exploded object's members keep their own names, as they do when they are flat.
fn bracketed(argument: &Argument<'_>) -> Result<Vec<Pair>> {
    let layout = &argument.layout;
    let spreads = layout.explode && layout.style != Some(Style::DeepObject);
    let start = Some(argument.name).filter(|_| !(spreads && argument.value.is_object()));
    let mut pairs = Vec::new();
    add_leaves(argument, start, argument.value, &mut pairs)?;
    Ok(pairs)
}

fn add_leaves(
    of: &Argument<'_>,
    key: Option<&str>,
    value: &Value,
    pairs: &mut Vec<Pair>,
) -> Result<()> {
    let mut descend = |step: &str, child| {
        if step.is_empty() || step.contains(['[', ']']) {
            return Err(of.invalid("has a key that is empty or holds a bracket"));
        }
        let key = key.map_or_else(|| step.to_owned(), |key| format!("{key}[{step}]"));
        add_leaves(of, Some(&key), child, pairs)
    };
    match value {
        Value::Object(members) => members.iter().try_for_each(|(name, it)| descend(name, it)),
        Value::Array(items) => {
            items.iter().enumerate().try_for_each(|(index, it)| descend(&index.to_string(), it))
        }
        leaf => {
            let pair =
                |(key, text): (&str, _)| Pair { key: key.into(), content: Content::Text(text) };
            pairs.extend(key.zip(style::scalar(leaf)).map(pair));
            Ok(())
        }
    }
}

/// Whether a form's member is more than a scalar or a list of scalars.
fn has_objects(value: &Value) -> bool {
    let is_structured = |value: &Value| value.is_object() || value.is_array();
    value.as_array().map_or(value.is_object(), |items| items.iter().any(is_structured))
}

/// Without a style: in the declared format, or else scalars as text and the rest as JSON.
fn by_content(argument: &Argument<'_>) -> Result<Vec<Pair>> {
    let layout = &argument.layout;
    let values = match argument.value {
        Value::Null if layout.format != Some(Format::Json) => &[],
        Value::Array(items) if layout.explode || layout.format.is_none() => items.as_slice(),
        whole => std::slice::from_ref(whole),
    };
    let media_type = |usual: &str| layout.media_type.clone().unwrap_or_else(|| usual.to_owned());
    let pairs = values.iter().map(|value| {
        let content = match (layout.format, style::scalar(value)) {
            (None, Some(text)) => Content::Text(text),
            (None, None) if value.is_null() => {
                return Err(argument.undefined("has a null item, which a form cannot hold"));
            }
            (Some(Format::Binary), _) => {
                let file = argument.call.file_at(value);
                let given = file.and_then(|file| file.media_type.clone());
                let media_type = given
                    .filter(|it| it != media::BYTES)
                    .unwrap_or_else(|| media_type(media::BYTES));
                let name = file.and_then(|file| file.name.clone());
                Content::Bytes(body::bytes(argument, value)?, media_type, name)
            }
            (format, _) => {
                let text = style::formatted(argument, format.unwrap_or(Format::Json), value)?;
                Content::Typed(text, media_type(media::JSON))
            }
        };
        Ok(Pair { key: argument.name.to_owned(), content })
    });
    pairs.collect()
}
