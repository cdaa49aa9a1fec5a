//! The steps from a caller's arguments to a valid call.

use serde_json::{Map, Value};
use sr_model::{
    Endpoint, Error, ErrorCode, FindingCode, Location, ParameterSpec, Result,
    text::{closest, shorten},
};
use sr_validate::{
    Deadline, Engine, JsonText, Options, Report, Token, Violation, summarize, within,
};

use crate::{ValidCall, ValidationSettings, validators::Pieces};

const MOST_NAMES_SHOWN: usize = 30;
const LONGEST_NAME: usize = 80;

/// Refuses arguments that are undeclared or pinned, adds the pins and returns their names.
pub(crate) fn apply_pins(
    endpoint: &Endpoint,
    arguments: &mut Map<String, Value>,
    pins: &Map<String, Value>,
) -> Result<Vec<String>> {
    let pin = |p: &ParameterSpec| crate::pin_for(p, pins);
    let is_open = |name: &str| endpoint.parameter(name).is_some_and(|p| pin(p).is_none());
    if let Some(name) = arguments.keys().find(|name| !is_open(name)) {
        let open = endpoint.parameters.iter().filter(|parameter| pin(parameter).is_none());
        return Err(not_an_argument(endpoint, name, &open.collect::<Vec<_>>()));
    }
    crate::pins::check_members(endpoint, arguments, pins)?;
    let mut pinned = Vec::new();
    for parameter in &endpoint.parameters {
        if let Some(value) = pin(parameter) {
            arguments.insert(parameter.name.clone(), value.clone());
            pinned.push(parameter.name.clone());
        }
    }
    Ok(pinned)
}

fn not_an_argument(endpoint: &Endpoint, name: &str, open: &[&ParameterSpec]) -> Error {
    let names = || open.iter().map(|parameter| parameter.name.as_str());
    let shown = shorten(name, LONGEST_NAME).escape_debug().to_string();
    if endpoint.parameter(name).is_some() {
        let message = format!("`{shown}` is set by the configuration and cannot be given");
        return Error::new(ErrorCode::InvalidArguments, message).with_help("leave it out");
    }
    let renamed = open.iter().find(|p| p.wire_name == name).map(|p| p.name.as_str());
    let help = match renamed.or_else(|| closest(name, names())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if open.is_empty() => "it takes no arguments".to_owned(),
        None => {
            let more = (open.len() > MOST_NAMES_SHOWN).then_some("…");
            let listed: Vec<_> = names().take(MOST_NAMES_SHOWN).chain(more).collect();
            format!("its arguments are {}", listed.join(", "))
        }
    };
    let message = format!("`{}` has no argument `{shown}`", endpoint.route());
    Error::new(ErrorCode::InvalidArguments, message).with_help(help)
}

/// `null` for an optional parameter of a URL or a header leaves it out. In a body it is a value.
pub(crate) fn drop_nulls(
    endpoint: &Endpoint,
    arguments: &mut Map<String, Value>,
    pinned: &[String],
) {
    let can_be_left_out = |it: &ParameterSpec| {
        !it.required
            && matches!(it.location, Location::Query | Location::QueryString | Location::Header)
    };
    arguments.retain(|name, value| {
        !value.is_null()
            || pinned.contains(name)
            || !endpoint.parameter(name).is_some_and(can_be_left_out)
    });
}

/// Validates each argument, then a flattened body as a whole.
pub(crate) fn validate(
    engine: &Engine,
    pieces: &Pieces,
    settings: &ValidationSettings,
    call: &ValidCall,
    deadline: &Deadline,
) -> Result<()> {
    let (mut all, options) = (Report::default(), Options::new(deadline));
    // The members of a flattened body, as JSON text.
    let mut body = Vec::new();
    for (parameter, piece) in call.endpoint.parameters.iter().zip(&pieces.parameters) {
        let at = || [Token::Key(parameter.name.clone())];
        let Some(value) = call.arguments.get(&parameter.name) else {
            let missing = || Violation::missing(&parameter.name);
            all.violations.extend(parameter.required.then(missing));
            continue;
        };
        if let Some(blocker) = &parameter.blocked {
            return Err(blocker
                .to_error()
                .context(format_args!("`{}` cannot be given", parameter.name)));
        }
        within("an argument's nesting", depth(value), settings.max_depth, "max_depth")?;
        let json = JsonText::from(value).into_string();
        all.absorb(engine.check(piece, &json, &options)?, |violation| violation.under(&at()));
        if parameter.location == Location::BodyField {
            body.push(format!("{}:{json}", Value::from(parameter.wire_name.as_str())));
        }
    }
    let is_sent = !body.is_empty() || call.endpoint.body.as_ref().is_some_and(|body| body.required);
    if let Some(piece) = pieces.flattened_body.as_ref().filter(|_| is_sent) {
        let json = format!("{{{}}}", body.join(","));
        all.absorb(engine.check(piece, &json, &options)?, |violation| {
            by_logical_name(call, violation)
        });
    }

    let explain = |violations: Vec<Violation>| {
        let discreet: Vec<_> = violations.into_iter().map(|v| without_pinned(call, v)).collect();
        summarize(&discreet).join("; ")
    };
    if !all.violations.is_empty() {
        let route = call.endpoint.route();
        let message = format!("the arguments do not fit `{route}`: {}", explain(all.violations));
        return Err(Error::new(ErrorCode::InvalidArguments, message)
            .with_help("`describe` shows the input schema; values are never converted"));
    }
    if !all.unenforced.is_empty() && !settings.allow_unenforced {
        return Err(Error::new(ErrorCode::Unsupported, explain(all.unenforced))
            .with_help("leave it out, or set `validation.allow_unenforced` to send it unchecked")
            .with_detail("finding", FindingCode::UNENFORCED_KEYWORD.as_str()));
    }
    Ok(())
}

/// Validates one argument apart from the others.
pub(crate) fn validate_one(
    engine: &Engine,
    pieces: &Pieces,
    settings: &ValidationSettings,
    endpoint: &Endpoint,
    name: &str,
    value: &Value,
) -> Result<()> {
    let mut declared = endpoint.parameters.iter().zip(&pieces.parameters);
    let Some((_, piece)) = declared.find(|(parameter, _)| parameter.name == name) else {
        return Err(not_an_argument(endpoint, name, &[]).with_help("`describe` lists them"));
    };
    within("an argument's nesting", depth(value), settings.max_depth, "max_depth")?;
    let (mut report, json) = (Report::default(), JsonText::from(value));
    let found = engine.check(piece, json.as_str(), &Options::new(&Deadline::default()))?;
    report.absorb(found, |v| v.under(&[Token::Key(name.to_owned())]));
    if report.violations.is_empty() {
        return Ok(());
    }
    let faults = summarize(&report.violations).join("; ");
    let message = format!("the arguments do not fit `{}`: {faults}", endpoint.route());
    Err(Error::new(ErrorCode::InvalidArguments, message))
}

/// Restates a violation of a flattened body with the name that the caller knows.
fn by_logical_name(call: &ValidCall, mut violation: Violation) -> Violation {
    let mut members = call.endpoint.parameters.iter().filter(|p| p.location == Location::BodyField);
    if let Some(Token::Key(key)) = violation.path.first_mut()
        && let Some(member) = members.find(|member| member.wire_name == *key)
    {
        key.clone_from(&member.name);
    }
    violation
}

/// Neither the keys of a pinned value nor the values that it might have been are shown.
fn without_pinned(call: &ValidCall, mut violation: Violation) -> Violation {
    if call.pinned.iter().any(|name| violation.keys().next() == Some(name)) {
        violation.path.truncate(1);
        violation.message = "is pinned to a value that cannot be accepted".to_owned();
    }
    violation
}

pub(crate) fn depth(root: &Value) -> usize {
    let (mut deepest, mut pending, mut next) = (0, Vec::new(), Some((root, 0)));
    while let Some((value, level)) = next {
        deepest = deepest.max(level);
        let members = value.as_object().into_iter().flat_map(Map::values);
        pending
            .extend(members.chain(value.as_array().into_iter().flatten()).map(|v| (v, level + 1)));
        next = pending.pop();
    }
    deepest
}
