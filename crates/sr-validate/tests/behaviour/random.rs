//! Random schemas, values and spellings, over few enough names and numbers that they meet.

use fastrand::Rng;
use serde_json::{Value, json};

const NAMES: [&str; 5] = ["a", "bé", "c\"d", "😀/\u{1}", "a rather long name for a key"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
const COUNTS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength \
                      minItems maxItems minProperties maxProperties minContains maxContains";
const SINGLE: &str = "items additionalProperties contains propertyNames unevaluatedItems \
                      unevaluatedProperties not if then else";

fn some(rng: &mut Rng, mut one: impl FnMut(&mut Rng) -> Value) -> Vec<Value> {
    (0..rng.usize(1..4)).map(|_| one(rng)).collect()
}

fn word<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn name(rng: &mut Rng) -> Value {
    json!(rng.choice(NAMES))
}

fn by_name(rng: &mut Rng, mut one: impl FnMut(&mut Rng) -> Value) -> Value {
    let names = some(rng, name);
    names.iter().filter_map(Value::as_str).map(|name| (name, one(rng))).collect()
}

pub(crate) fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 12 }) {
        0 => json!(rng.choice([None, Some(true), Some(false)])),
        1 => json!(rng.i8(-1..4)),
        2 => json!(f64::from(rng.i8(-2..8)) / 2.0),
        3 => name(rng),
        4 => json!(rng.choice([json!([]), json!({}), json!(u64::MAX), json!(1e-7)])),
        5..=7 => some(rng, |rng| value(rng, depth - 1)).into(),
        _ => by_name(rng, |rng| value(rng, depth - 1)),
    }
}

/// A schema that may refer to the definition `d`, if `may_refer` or once it has entered the value.
pub(crate) fn schema(rng: &mut Rng, depth: u8, may_refer: bool) -> Value {
    if depth == 0 {
        return json!(rng.u8(..4) > 0);
    }
    let same = |rng: &mut Rng| schema(rng, depth - 1, may_refer);
    let inner = |rng: &mut Rng| schema(rng, depth - 1, true);
    let keyword = |rng: &mut Rng| match rng.u8(..20) {
        0 => ("type", json!(rng.choice(TYPES))),
        1 => ("type", some(rng, |rng| json!(rng.choice(TYPES))).into()),
        2 => ("enum", some(rng, |rng| value(rng, 1)).into()),
        3 => ("required", some(rng, name).into()),
        4 | 5 => ("properties", by_name(rng, inner)),
        6 => ("patternProperties", json!({word(rng, "^a é d$"): inner(rng), "a": inner(rng)})),
        7 => ("prefixItems", some(rng, inner).into()),
        8 => ("dependentSchemas", by_name(rng, same)),
        9 => ("dependentRequired", by_name(rng, |rng| some(rng, name).into())),
        10 | 11 => (word(rng, "allOf anyOf oneOf"), some(rng, same).into()),
        12 if may_refer => ("$ref", json!("#/$defs/d")),
        13 => match rng.u8(..4) {
            0 => ("const", value(rng, 1)),
            1 => ("uniqueItems", json!(true)),
            2 => ("pattern", json!(word(rng, "^a é"))),
            _ => ("multipleOf", json!(0.5)),
        },
        14..=17 => match word(rng, SINGLE) {
            keyword @ ("not" | "if" | "then" | "else") => (keyword, same(rng)),
            keyword => (keyword, inner(rng)),
        },
        _ => (word(rng, COUNTS), json!(rng.u8(..4))),
    };
    (0..rng.usize(1..5)).map(|_| keyword(rng)).collect()
}

/// `value` as a careless server might write it: with spaces, escapes and keys that are overruled.
pub(crate) fn spelling(rng: &mut Rng, value: &Value) -> String {
    let text = match value {
        Value::String(text) if rng.u8(..4) == 0 => {
            let units: String = text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
            format!("\"{units}\"")
        }
        Value::String(_) if rng.bool() => value.to_string().replace('/', "\\/"),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| spelling(rng, item)).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            let overruled = members.keys().next().filter(|_| rng.u8(..6) == 0);
            let overruled = overruled.map(|key| (key, self::value(rng, 1)));
            let all = overruled.iter().map(|(key, value)| (*key, value)).chain(members);
            let member = |(key, value)| spelling(rng, &json!(key)) + ":" + &spelling(rng, value);
            format!("{{{}}}", all.map(member).collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    };
    if rng.u8(..12) == 0 { format!(" \n{text}\t\r") } else { text }
}
