//! A yes or no for the common keywords, several times sooner than boon gives it.
//!
//! It reads the same lowered schema as boon. A unit with any other keyword is left to boon whole,
//! and so is every explanation of a failure.

use boon::Format;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::{keyword::TYPES, unit};

/// A schema as the rules that must all hold.
#[derive(Default)]
pub(super) struct Quick(Vec<Rule>);

enum Rule {
    /// A set of the bits in [`TYPES`].
    Types(u8),
    /// Values that are equal only if they are written alike, which numbers are not.
    Among(Vec<Value>),
    /// A bound that is exact as a float, and how a number must compare with it.
    Number(f64, fn(&f64, &f64) -> bool),
    /// A bound on the size of one type of value, and how the size must compare with it.
    Size(fn(&Value) -> Option<usize>, usize, fn(&usize, &usize) -> bool),
    /// A step on the way to a check.
    Format(Format),
    Items(Quick),
    Members(Box<Members>),
    AnyOf(Vec<Quick>),
    OneOf(Vec<Quick>),
}

/// `properties`, `required` and `additionalProperties`, in one pass over an object.
#[derive(Default)]
struct Members {
    named: FxHashMap<String, Member>,
    required: usize,
    others: Quick,
}

#[derive(Default)]
struct Member {
    schema: Option<Quick>,
    is_required: bool,
}

impl Quick {
    /// `None` if a keyword anywhere in `lowered` is not among the common ones.
    pub(super) fn new(lowered: &Value) -> Option<Self> {
        let keywords = match lowered {
            Value::Bool(true) => return Some(Self::default()),
            Value::Bool(false) => return Some(Self(vec![Rule::Types(0)])),
            other => other.as_object()?,
        };
        let (mut rules, mut has_members) = (Vec::new(), false);
        for (name, value) in keywords {
            match name.as_str() {
                "properties" | "required" | "additionalProperties" => has_members = true,
                "allOf" => rules.extend(Self::list(value)?.into_iter().flat_map(|all| all.0)),
                _ => rules.push(Rule::new(name, value)?),
            }
        }
        if has_members {
            rules.push(Rule::Members(Box::new(Members::new(keywords)?)));
        }
        Some(Self(rules))
    }

    fn list(schemas: &Value) -> Option<Vec<Self>> {
        schemas.as_array()?.iter().map(Self::new).collect()
    }

    pub(super) fn holds(&self, value: &Value) -> bool {
        self.0.iter().all(|rule| rule.holds(value))
    }
}

impl Rule {
    fn new(keyword: &str, value: &Value) -> Option<Self> {
        let size = |of, admits| Some(Self::Size(of, value.as_u64()?.try_into().ok()?, admits));
        let among = |values: &[Value]| {
            let is_plain = |it: &Value| it.is_string() || it.is_boolean() || it.is_null();
            values.iter().all(is_plain).then(|| Self::Among(values.to_vec()))
        };
        let characters = |value: &Value| value.as_str().map(|text| text.chars().count());
        let items = |value: &Value| value.as_array().map(Vec::len);
        match keyword {
            "type" => {
                let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let listed = TYPES.iter().rev().map(|kind| names.iter().any(|name| name == kind));
                Some(Self::Types(listed.fold(0, |bits, is_listed| bits << 1 | u8::from(is_listed))))
            }
            "const" => among(std::slice::from_ref(value)),
            "enum" => among(value.as_array()?),
            "minimum" => Some(Self::Number(value.as_f64()?, f64::ge)),
            "maximum" => Some(Self::Number(value.as_f64()?, f64::le)),
            "exclusiveMinimum" => Some(Self::Number(value.as_f64()?, f64::gt)),
            "exclusiveMaximum" => Some(Self::Number(value.as_f64()?, f64::lt)),
            "minLength" => size(characters, usize::ge),
            "maxLength" => size(characters, usize::le),
            "minItems" => size(items, usize::ge),
            "maxItems" => size(items, usize::le),
            "format" => unit::format_named(value.as_str()?).map(Self::Format),
            "items" => Quick::new(value).map(Self::Items),
            "anyOf" => Quick::list(value).map(Self::AnyOf),
            "oneOf" => Quick::list(value).map(Self::OneOf),
            _ => None,
        }
    }

    #[inline]
    fn holds(&self, value: &Value) -> bool {
        match self {
            Self::Types(types) => types & types_of(value) != 0,
            Self::Among(values) => values.contains(value),
            Self::Number(bound, admits) => value.as_f64().is_none_or(|it| admits(&it, bound)),
            Self::Size(of, bound, admits) => of(value).is_none_or(|it| admits(&it, bound)),
            Self::Format(format) => (format.func)(value).is_ok(),
            Self::Items(each) => value.as_array().into_iter().flatten().all(|it| each.holds(it)),
            Self::Members(members) => value.as_object().is_none_or(|it| members.hold(it)),
            Self::AnyOf(choices) => choices.iter().any(|choice| choice.holds(value)),
            Self::OneOf(choices) => choices.iter().filter(|it| it.holds(value)).count() == 1,
        }
    }
}

impl Members {
    fn new(keywords: &Map<String, Value>) -> Option<Self> {
        let mut named = FxHashMap::<_, Member>::default();
        for (name, schema) in
            keywords.get("properties").and_then(Value::as_object).into_iter().flatten()
        {
            named.entry(name.clone()).or_default().schema = Some(Quick::new(schema)?);
        }
        for name in keywords.get("required").and_then(Value::as_array).into_iter().flatten() {
            named.entry(name.as_str()?.to_owned()).or_default().is_required = true;
        }
        let required = named.values().filter(|member| member.is_required).count();
        let others = Quick::new(keywords.get("additionalProperties").unwrap_or(&Value::Bool(true)));
        Some(Self { named, required, others: others? })
    }

    fn hold(&self, object: &Map<String, Value>) -> bool {
        let mut missing = self.required;
        let all_hold = object.iter().all(|(name, value)| {
            let member = self.named.get(name);
            missing -= usize::from(member.is_some_and(|member| member.is_required));
            member.and_then(|member| member.schema.as_ref()).unwrap_or(&self.others).holds(value)
        });
        all_hold && missing == 0
    }
}

/// One bit for each of [`TYPES`], the first lowest. A whole number is of two.
fn types_of(value: &Value) -> u8 {
    match value {
        Value::Null => 1,
        Value::Bool(_) => 1 << 1,
        Value::Number(number) => {
            let is_whole = !number.is_f64() || number.as_f64().is_some_and(|it| it.fract() == 0.0);
            u8::from(is_whole) << 2 | 1 << 3
        }
        Value::String(_) => 1 << 4,
        Value::Array(_) => 1 << 5,
        Value::Object(_) => 1 << 6,
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::super::unit::Unit;
    use super::*;

    fn some(rng: &mut Rng, mut one: impl FnMut(&mut Rng) -> Value) -> Vec<Value> {
        (0..rng.usize(1..4)).map(|_| one(rng)).collect()
    }

    fn name(rng: &mut Rng) -> Value {
        json!(rng.choice(["a", "bé", "cde"]))
    }

    fn by_name(rng: &mut Rng, mut one: impl FnMut(&mut Rng) -> Value) -> Value {
        let names = some(rng, name);
        names.iter().filter_map(Value::as_str).map(|name| (name, one(rng))).collect()
    }

    fn value(rng: &mut Rng, depth: u8) -> Value {
        match rng.u8(..if depth == 0 { 5 } else { 9 }) {
            0 => json!(rng.choice([None, Some(true), Some(false)])),
            1 => json!(rng.i8(-1..4)),
            2 => json!(f64::from(rng.i8(-2..8)) / 2.0),
            3 => name(rng),
            4 => json!(rng.choice([json!([]), json!({}), json!(u64::MAX)])),
            5 | 6 => some(rng, |rng| value(rng, depth - 1)).into(),
            _ => by_name(rng, |rng| value(rng, depth - 1)),
        }
    }

    fn schema(rng: &mut Rng, depth: u8) -> Value {
        const BOUNDS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum minLength \
                              maxLength minItems maxItems";
        if depth == 0 {
            return json!(rng.u8(..4) > 0);
        }
        let inner = |rng: &mut Rng| schema(rng, depth - 1);
        let keyword = |rng: &mut Rng| match rng.u8(..10) {
            0 => ("type", json!(rng.choice(TYPES))),
            1 => ("type", some(rng, |rng| json!(rng.choice(TYPES))).into()),
            2 => ("enum", some(rng, |rng| value(rng, 0)).into()),
            3 => ("const", value(rng, 0)),
            4 => ("required", some(rng, name).into()),
            5 => ("properties", by_name(rng, inner)),
            6 => (if rng.bool() { "items" } else { "additionalProperties" }, inner(rng)),
            7 => (rng.choice(["allOf", "anyOf", "oneOf"]).unwrap(), some(rng, inner).into()),
            _ => (BOUNDS.split_whitespace().nth(rng.usize(..8)).unwrap(), json!(rng.u8(..4))),
        };
        (0..rng.usize(1..4)).map(|_| keyword(rng)).collect()
    }

    #[test]
    fn agrees_with_boon() {
        let rng = &mut Rng::with_seed(7);
        let (mut valid, mut invalid) = (0, 0);
        for _ in 0..1500 {
            let schema = schema(rng, 3);
            let unit = Unit::new(schema.clone(), Vec::new(), 8).unwrap();
            let Some(quick) = &unit.quick else { continue };
            for _ in 0..40 {
                let value = value(rng, 2);
                let expected = unit.schemas.validate(&value, unit.root).is_ok();
                assert_eq!(quick.holds(&value), expected, "{value} under {schema}");
                *if expected { &mut valid } else { &mut invalid } += 1;
            }
        }
        assert!(valid > 5000 && invalid > 5000, "{valid} valid, {invalid} invalid");
    }
}
