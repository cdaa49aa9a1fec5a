//! Turns boon's tree of errors into a flat list. No message quotes the value that was judged.

use boon::{ErrorKind, InstanceToken, ValidationError};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::Value;
use sr_model::text::shorten;

use super::{address, check::Bound, run::Failure};
use crate::violation::{Token, Violation};

const MOST_ALTERNATIVES: usize = 12;
const LONGEST_QUOTATION: usize = 60;

/// The distinct violations behind `error`.
pub(super) fn violations(error: &ValidationError<'_, '_>) -> Vec<Violation> {
    let mut found = IndexSet::new();
    collect(error, &mut found);
    found.into_iter().collect()
}

fn collect(error: &ValidationError<'_, '_>, found: &mut IndexSet<Violation>) {
    let token = |token: &InstanceToken<'_>| match token {
        InstanceToken::Prop(name) => Token::Key(name.to_string()),
        InstanceToken::Item(index) => Token::Index(*index),
    };
    let path: Vec<_> = error.instance_location.tokens.iter().map(token).collect();
    let member = |name: &str, keyword, message: &str| {
        Violation::new(keyword, message).under(&[Token::Key(name.to_owned())]).under(&path)
    };
    match &error.kind {
        ErrorKind::Group | ErrorKind::Schema { .. } | ErrorKind::AllOf => {
            error.causes.iter().for_each(|cause| collect(cause, found));
        }
        ErrorKind::AnyOf | ErrorKind::OneOf(None) => {
            found.extend(likeliest(error.causes.iter().map(violations).collect(), path.len()));
        }
        ErrorKind::Format { err, .. } => {
            found.extend(err.downcast_ref::<Failure>().into_iter().flat_map(|f| f.under(&path)));
        }
        ErrorKind::Required { want } => {
            found.extend(want.iter().map(|name| Violation::missing(name).under(&path)));
        }
        ErrorKind::DependentRequired { missing, .. } => {
            let message = "is missing, and another member needs it";
            found.extend(missing.iter().map(|name| member(name, "dependentRequired", message)));
        }
        ErrorKind::AdditionalProperties { got } => {
            found.extend(
                got.iter().map(|name| member(name, "additionalProperties", "is not declared")),
            );
        }
        ErrorKind::PropertyName { prop } => {
            found.insert(member(prop, "propertyNames", "has a name that is not allowed"));
        }
        other => drop(found.insert(describe(other).under(&path))),
    }
}

/// The violations of the alternative that the value, `depth` steps down, most likely meant.
fn likeliest(mut alternatives: Vec<Vec<Violation>>, depth: usize) -> Vec<Violation> {
    // A wrong type, or a wrong tag in a member, shows that another alternative was meant.
    let rules_out = |violation: &Violation| match violation.keyword {
        "type" => violation.path.len() == depth,
        "const" | "enum" => violation.path.len() <= depth + 1,
        _ => false,
    };
    alternatives.sort_by_cached_key(|all| {
        let at_top = all.iter().any(|v| rules_out(v) && v.path.len() == depth);
        (at_top, all.iter().any(rules_out), all.len())
    });
    let mut best = alternatives.first().cloned().unwrap_or_default();
    if let Some(tag) = best.iter_mut().find(|violation| rules_out(violation)) {
        let same_place =
            alternatives.iter().flatten().filter(|v| rules_out(v) && v.path == tag.path);
        let wanted =
            same_place.flat_map(|v| v.message.trim_start_matches("must be ").split(" or "));
        tag.message = must_be(wanted.collect::<IndexSet<_>>().into_iter().map(str::to_owned));
    }
    best
}

fn describe(kind: &ErrorKind<'_, '_>) -> Violation {
    let count = |keyword, relation, want: &usize, things| {
        Violation::new(keyword, format!("must have {relation} {want} {things}"))
    };
    match kind {
        ErrorKind::Type { want, .. } => {
            Violation::new("type", must_be(want.iter().map(|t| t.to_string())))
        }
        ErrorKind::Const { want } => Violation::new("const", must_be([quote(want)].into_iter())),
        ErrorKind::Enum { want } if !want.is_empty() => {
            Violation::new("enum", must_be(want.iter().map(quote)))
        }
        ErrorKind::Minimum { want, .. } => Bound::Minimum.violation(want),
        ErrorKind::Maximum { want, .. } => Bound::Maximum.violation(want),
        ErrorKind::ExclusiveMinimum { want, .. } => Bound::ExclusiveMinimum.violation(want),
        ErrorKind::ExclusiveMaximum { want, .. } => Bound::ExclusiveMaximum.violation(want),
        ErrorKind::MinLength { want, .. } => count("minLength", "at least", want, "characters"),
        ErrorKind::MaxLength { want, .. } => count("maxLength", "at most", want, "characters"),
        ErrorKind::MinItems { want, .. } => count("minItems", "at least", want, "items"),
        ErrorKind::MaxItems { want, .. } => count("maxItems", "at most", want, "items"),
        ErrorKind::MinProperties { want, .. } => {
            count("minProperties", "at least", want, "members")
        }
        ErrorKind::MaxProperties { want, .. } => count("maxProperties", "at most", want, "members"),
        ErrorKind::MinContains { want, .. } => {
            count("minContains", "at least", want, "matching items")
        }
        ErrorKind::MaxContains { want, .. } => {
            count("maxContains", "at most", want, "matching items")
        }
        ErrorKind::Contains => Violation::new("contains", "must have a matching item"),
        ErrorKind::UniqueItems { .. } => Violation::new("uniqueItems", "must not repeat an item"),
        ErrorKind::Not => Violation::new("not", "matches a schema that it must not match"),
        ErrorKind::OneOf(_) => Violation::new("oneOf", "matches more than one alternative"),
        _ => Violation::new("false", "is not allowed"),
    }
}

fn must_be(mut alternatives: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = alternatives.by_ref().take(MOST_ALTERNATIVES).collect();
    shown.extend(alternatives.next().map(|_| "…".to_owned()));
    format!("must be {}", shown.join(" or "))
}

/// A constant of the schema. A compound one may spell out a hidden field, so it is only named.
fn quote(constant: &Value) -> String {
    match constant {
        Value::Object(_) => "a listed object".to_owned(),
        Value::Array(_) => "a listed array".to_owned(),
        scalar => shorten(&scalar.to_string(), LONGEST_QUOTATION).into_owned(),
    }
}

/// Finds in `root` the values that met an unenforced keyword, which `noted` holds by address.
pub(super) fn unenforced(root: &Value, mut noted: FxHashMap<usize, String>) -> Vec<Violation> {
    let unchecked = |keyword| {
        Violation::new("unenforced_keyword", format!("has a `{keyword}` that cannot be evaluated"))
    };
    let mut found = Vec::new();
    if noted.is_empty() {
        return found;
    }
    let (mut pending, mut path) = (vec![(root, 0, None)], Vec::new());
    while let Some((value, parents, token)) = pending.pop() {
        path.truncate(parents);
        path.extend(token);
        found.extend(noted.remove(&address(value)).map(|keyword| unchecked(keyword).under(&path)));
        let members =
            value.as_object().into_iter().flatten().map(|(k, v)| (Token::Key(k.clone()), v));
        let items = value.as_array().into_iter().flat_map(|items| items.iter().enumerate());
        let children = members.chain(items.map(|(index, item)| (Token::Index(index), item)));
        pending.extend(children.map(|(token, child)| (child, path.len(), Some(token))));
    }
    found.reverse();
    // What is left was noted for a property name, which is no part of the tree.
    found.extend(noted.into_values().next().map(unchecked));
    found
}
