//! A next URL as arguments. Its host and path are never used.

use serde_json::Value;
use sr_model::Location;
use sr_schema::{ValidCall, parse_argument};

use crate::names::{self, fold};
use crate::{Arguments, Scheme};

/// The URL with this relation in a `Link` header (RFC 8288).
pub(crate) fn related<'a>(header: &'a str, relation: &str) -> Option<&'a str> {
    header.split('<').filter_map(|link| link.split_once('>')).find_map(|(url, parameters)| {
        let mut parameters = parameters.split([';', ',']).filter_map(|it| it.split_once('='));
        let (_, relations) =
            parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        relations.split(['"', '\'', ' ']).any(|it| it.eq_ignore_ascii_case(relation)).then_some(url)
    })
}

pub(crate) fn is_url(text: &str) -> bool {
    text.contains('?') || text.starts_with("https://") || text.starts_with("http://")
}

/// The caller's arguments with those of the URL's query, if that moves on in the list.
pub(crate) fn arguments(
    url: &str,
    scheme: &Scheme,
    call: &ValidCall,
    given: &Arguments,
) -> Option<Arguments> {
    let query = url.split('#').next()?.split_once('?')?.1;
    let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    let only = |key: &str| {
        let mut values = pairs.iter().filter(|(name, _)| name == key).map(|(_, it)| &**it);
        values.next().filter(|value| !value.is_empty() && values.next().is_none())
    };
    let (endpoint, mut next) = (call.endpoint(), given.clone());
    let in_query = || endpoint.parameters.iter().filter(|it| it.location == Location::Query);
    let is_open = |name: &String| !call.pinned().contains(name);

    let mut has_position = false;
    for slot in scheme.positions().chain(&scheme.size).filter(|slot| is_open(&slot.argument)) {
        let is_position = Some(slot) != scheme.size.as_ref();
        match slot.query_key.as_deref().map(only) {
            Some(Some(text)) => {
                slot.set(&mut next, text.into());
                has_position |= is_position;
            }
            Some(None) if is_position => slot.remove(&mut next),
            _ => {}
        }
    }
    if has_position {
        return (next != *given).then_some(next);
    }

    // The position is an argument of another name, such as `since`, or one that is not declared.
    let is_undeclared_position = |key: &str| {
        let kinds = [names::CURSOR, names::LAST_ID, names::PAGE, names::OFFSET];
        kinds.iter().any(|kind| kind.has(&fold(key)))
            && !in_query().any(|it| it.wire_name == key && is_open(&it.name))
    };
    if pairs.iter().any(|(key, _)| is_undeclared_position(key)) {
        return None;
    }
    let is_size = |name: &String| scheme.size.as_ref().is_some_and(|size| size.argument == *name);
    let mut has_moved = false;
    for parameter in in_query().filter(|it| is_open(&it.name) && !is_size(&it.name)) {
        let value =
            only(&parameter.wire_name).map(|it| parse_argument(endpoint, &parameter.name, it));
        if let Some(value) = value.filter(|it| !matches!(it, Value::Array(_) | Value::Object(_))) {
            has_moved |= given.get(&parameter.name) != Some(&value);
            next.insert(parameter.name.clone(), value);
        }
    }
    has_moved.then_some(next)
}
