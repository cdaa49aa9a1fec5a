use fastrand::Rng;
use serde_json::{Value, json};
use sr_validate::JsonPart;

use crate::{random, support::Schema};

#[test]
fn verdicts_are_those_of_boon_on_the_tree() {
    const LOCATION: &str = "https://json-schema.org/test";
    let (rng, mut counts) = (&mut Rng::with_seed(7), [0, 0]);
    for _ in 0..600 {
        let mut schema = random::schema(rng, 3, true);
        schema["$defs"] = json!({"d": random::schema(rng, 2, false)});
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.add_resource(LOCATION, schema.clone()).unwrap();
        let (root, ours) =
            (compiler.compile(LOCATION, &mut schemas).unwrap(), Schema::new(&schema));
        for _ in 0..20 {
            let value = random::value(rng, 3);
            let text = if rng.bool() { random::spelling(rng, &value) } else { value.to_string() };
            let (parsed, report) = ours.read(&text).unwrap();
            let is_valid = schemas.validate(&value, root).is_ok();
            assert_eq!(report.violations.is_empty(), is_valid, "{text} under {schema}");
            assert!(
                report.violations.iter().all(|it| it.keyword != "schema"),
                "{text} under {schema}"
            );
            assert_eq!(parsed.text.as_str(), value.to_string(), "{text}");
            assert_eq!(from_parts(parsed.text.root()), value);
            counts[usize::from(is_valid)] += 1;
        }
    }
    assert!(counts.iter().all(|count| *count > 1500), "{counts:?}");
}

fn from_parts(part: JsonPart<'_>) -> Value {
    let key = |key: JsonPart<'_>| serde_json::from_str::<String>(key.as_str()).unwrap();
    match (part.items(), part.members()) {
        (Some(items), _) => items.map(from_parts).collect(),
        (_, Some(members)) => members.map(|(name, it)| (key(name), from_parts(it))).collect(),
        _ => part.to_value().unwrap(),
    }
}

#[test]
fn a_damaged_text_is_refused_exactly_when_serde_refuses_it() {
    let (rng, mut refused) = (&mut Rng::with_seed(7), 0);
    for _ in 0..1000 {
        let mut schema = random::schema(rng, 2, false);
        schema["$defs"] = json!({"d": true});
        let schema = Schema::new(&schema);
        for _ in 0..20 {
            let mut text: Vec<_> = random::value(rng, 3).to_string().chars().collect();
            let (at, stray) =
                (rng.usize(..text.len()), rng.choice("[]{}\",:\\-+.e0 \n\0tx".bytes()));
            text.splice(at..at + rng.usize(..2), stray.filter(|_| rng.u8(..4) > 0).map(char::from));
            let text = String::from_iter(text);
            let ours = schema.read(&text).ok().map(|(parsed, _)| parsed.text.to_value().unwrap());
            assert_eq!(ours, serde_json::from_str::<Value>(&text).ok(), "{text}");
            refused += usize::from(ours.is_none());
        }
    }
    assert!((5000..18_000).contains(&refused), "{refused}");
}
