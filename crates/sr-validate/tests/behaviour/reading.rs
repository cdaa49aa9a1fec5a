use serde_json::json;
use sr_validate::{Deadline, Options};

use crate::support::Schema;

#[test]
fn an_unpaired_surrogate_becomes_the_replacement_character() {
    let (parsed, _) =
        Schema::new(&json!(true)).read(r#"{"\udc00":"a\ud83d\ud83d\ude00\ud83d"}"#).unwrap();
    assert_eq!(parsed.text.as_str(), "{\"\u{fffd}\":\"a\u{fffd}😀\u{fffd}\"}");
}

#[test]
fn only_an_integer_beyond_64_bits_is_rounded() {
    let read = |text| Schema::new(&json!(true)).read(text).unwrap().0;
    let exact = "[18446744073709551615,-9223372036854775808,1e20]";
    assert_eq!((read(exact).text.as_str(), read(exact).has_rounded_integers), (exact, false));
    let rounded = read("[18446744073709551616]");
    assert!(rounded.has_rounded_integers);
    assert_eq!(rounded.text.as_str(), json!([18_446_744_073_709_551_616.0]).to_string());
}

#[test]
fn a_wide_object_has_each_required_member_counted_once() {
    let names: Vec<_> = (0..200).map(|n| format!("k{n}")).collect();
    let schema = Schema::new(&json!({"required": names}));
    let members: Vec<_> =
        (0..200).map(|n| format!("\"k{}\":0", if n == 150 { 149 } else { n })).collect();
    let text = format!("{{{}}}", members.join(","));
    assert_eq!(schema.violations(&text), ["`k150` is missing (required)"]);
}

#[test]
fn a_forgiven_null_neither_fails_nor_meets_a_condition() {
    let tagged = |tag| json!({"properties": {"kind": {"const": tag}}});
    let deadline = Deadline::default();
    let mut options = Options::new(&deadline);
    options.forgives_null = true;
    for schema in [
        tagged("a"),
        json!({"oneOf": [tagged("a"), tagged("b")]}),
        json!({"not": tagged("a")}),
        json!({"if": tagged("a"), "then": false}),
    ] {
        let (_, report) = Schema::new(&schema).read_with(r#"{"kind":null}"#, &options).unwrap();
        assert_eq!(report.violations, [], "{schema}");
    }
}
