//! The path and the query of a request.

use sr_model::{Error, ErrorCode, Location, Result};

use super::escape::{self, escape};
use super::guard::Guard;
use super::{Argument, located, pairs, style};
use crate::layout::Format;
use crate::template::{Piece, is_dot_segment, pieces};

/// Fills in the path. A value never removes or empties a segment, and only that of a `spanning`
/// variable can add one.
pub(super) fn path(
    template: &str,
    spanning: &[String],
    arguments: &[Argument<'_>],
) -> Result<String> {
    let mut path = String::with_capacity(template.len());
    let mut placed = Vec::new();
    for piece in pieces(template) {
        match piece {
            Piece::Literal(text) => path.push_str(&escape::literal(text)),
            Piece::Variable(name) => {
                let argument = variable(name, arguments)?;
                let value = style::in_path(argument, argument.layout.allow_reserved)?;
                let spans = spanning.iter().any(|it| it == name);
                let segments = value.splitn(if spans { usize::MAX } else { 1 }, "%2F");
                for (index, segment) in segments.enumerate() {
                    path.extend((index > 0).then_some('/'));
                    placed.push((path.len(), argument));
                    path.push_str(segment);
                }
            }
        }
    }
    for (offset, argument) in placed {
        let segment = segment_at(&path, offset);
        if segment.is_empty() || is_dot_segment(segment) {
            return Err(argument.invalid("would make a segment of the path empty, `.` or `..`"));
        }
    }
    Ok(path)
}

fn segment_at(path: &str, offset: usize) -> &str {
    let start = path.split_at(offset).0.rfind('/').map_or(0, |slash| slash + 1);
    path.split_at(start).1.split('/').next().unwrap_or_default()
}

fn variable<'s, 'a>(name: &str, arguments: &'s [Argument<'a>]) -> Result<&'s Argument<'a>> {
    located(arguments, Location::Path).find(|argument| argument.name == name).ok_or_else(|| {
        Error::new(ErrorCode::InvalidArguments, format!("the path needs a value for `{name}`"))
    })
}

/// The path's own query, then the arguments.
pub(super) fn query<'a>(
    template: &str,
    arguments: &[Argument<'a>],
    guard: &mut Guard<'a>,
) -> Result<String> {
    let own = pieces(template).map(|piece| match piece {
        Piece::Literal(text) => Ok(escape::literal(text)),
        Piece::Variable(name) => style::in_path(variable(name, arguments)?, false),
    });
    let mut parts = vec![own.collect::<Result<String>>()?];
    for argument in arguments {
        match (argument.parameter.location, argument.layout.format) {
            (Location::Query, _) => parts.extend(pairs::url_encoded(argument, guard)?),
            (Location::QueryString, Some(Format::Form)) => {
                for member in pairs::members(argument)? {
                    parts.extend(pairs::url_encoded(&member, guard)?);
                }
            }
            (Location::QueryString, Some(format)) => {
                let text = style::formatted(argument, format, argument.value)?;
                parts.push(escape(&text, escape::STRICT));
            }
            _ => {}
        }
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("&"))
}
