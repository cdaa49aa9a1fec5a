//! A valid call to the bytes of its request.

mod body;
mod escape;
mod guard;
mod multipart;
mod pairs;
mod style;
mod target;

use serde_json::Value;
use sr_model::wire::WireRequest;
use sr_model::{Error, ErrorCode, FindingCode, Location, ParameterSpec, Result, text};
use sr_schema::ValidCall;

use self::guard::Guard;
use crate::layout::{self, Layout, RequestLayout};

/// Encodes a call to an endpoint that [`compile`](crate::compile()) made.
///
/// Arguments are written in the caller's order, and the same call always gives the same bytes.
///
/// # Errors
/// `invalid_arguments` for a value that cannot be placed safely, and `unsupported` for one whose
/// serialisation the specification does not define. Neither quotes the value.
pub fn encode(call: &ValidCall) -> Result<WireRequest> {
    let endpoint = call.endpoint();
    let route = endpoint.http.as_ref().ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, format!("`{}` has no method and path", endpoint.route()))
    })?;
    let layout: RequestLayout = layout::load(&endpoint.wire)?;
    let arguments = arguments(call, &layout)?;
    let mut guard = Guard::new(call, &layout.reserved);

    let template = layout.target.as_deref().unwrap_or(&route.path);
    let (path, query) = template.split_once('?').unwrap_or((template, ""));
    let path = target::path(path, &endpoint.spanning_variables, &arguments)?;
    let mut request = WireRequest::new(&route.method, path);
    request.query = target::query(query, &arguments, &mut guard)?;
    request.headers.extend(layout.accept.clone().map(|accept| ("Accept".to_owned(), accept)));
    for argument in located(&arguments, Location::Header) {
        let value = style::header(argument)?;
        request.headers.extend(value.map(|value| (argument.name.to_owned(), value)));
    }
    if let Some(spec) = &endpoint.body
        && let Some(body) = body::encode(spec, &arguments, &mut guard)?
    {
        request.headers.push(("Content-Type".to_owned(), body.media_type));
        request.body = Some(body.bytes.into());
        request.part_names = body.part_names;
    }
    Ok(request)
}

/// A value on its way out: an argument, or one member of a form that was given whole.
struct Argument<'a> {
    call: &'a ValidCall,
    parameter: &'a ParameterSpec,
    /// The name on the wire.
    name: &'a str,
    value: &'a Value,
    layout: Layout,
    /// Whether it is required or pinned, so that leaving it out would change the call's meaning.
    must_appear: bool,
    nested_brackets: bool,
}

impl Argument<'_> {
    fn invalid(&self, why: &str) -> Error {
        Error::new(ErrorCode::InvalidArguments, self.sentence(why))
    }

    fn undefined(&self, why: &str) -> Error {
        Error::new(ErrorCode::Unsupported, self.sentence(why))
            .with_detail("finding", FindingCode::PARAMETER_STYLE.as_str())
    }

    fn nested(&self) -> Error {
        let error = self.undefined("has a nested value, which its style does not define");
        match self.parameter.location {
            Location::Path | Location::Header => error,
            _ => error.with_help("set `nested_params: brackets` on the source to send `a[b][0]=c`"),
        }
    }

    /// Refuses to leave out what must appear. An object with no members leaves nothing out.
    fn may_vanish(&self) -> Result<()> {
        if self.must_appear && !self.value.as_object().is_some_and(|members| members.is_empty()) {
            return Err(
                self.invalid("must be sent, but a null or empty value cannot be written there")
            );
        }
        Ok(())
    }

    fn sentence(&self, predicate: &str) -> String {
        format!("the argument `{}` {predicate}", text::shorten(&self.parameter.name, 100))
    }
}

fn arguments<'a>(call: &'a ValidCall, layout: &RequestLayout) -> Result<Vec<Argument<'a>>> {
    let given = call.arguments().iter();
    let given = given.filter_map(|(name, value)| Some((call.endpoint().parameter(name)?, value)));
    given
        .map(|(parameter, value)| {
            Ok(Argument {
                call,
                parameter,
                name: &parameter.wire_name,
                value,
                layout: Layout::of(parameter)?,
                must_appear: parameter.required || call.pinned().contains(&parameter.name),
                nested_brackets: layout.nested_brackets,
            })
        })
        .collect()
}

fn located<'s, 'a>(
    arguments: &'s [Argument<'a>],
    location: Location,
) -> impl Iterator<Item = &'s Argument<'a>> {
    arguments.iter().filter(move |argument| argument.parameter.location == location)
}
