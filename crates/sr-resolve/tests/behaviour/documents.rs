use miette::Diagnostic;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use sr_model::{ErrorCode, Limits};
use sr_resolve::{Document, parse_json};

use crate::support::parse;

fn value(text: &str) -> Value {
    parse(text).unwrap().into_root()
}

#[test]
fn yaml_scalars_follow_version_1_2() {
    let text = "[2024-01-31, yes, no, on, 1_000, 12:30, .inf, -inf, 1.2.3, '1', !!str 2, !!int '3', \
                ~, True, 012, 0o17, 0x1F, -4, +5, 1e3, .5, 18446744073709551615]";
    let expected = json!([
        "2024-01-31",
        "yes",
        "no",
        "on",
        "1_000",
        "12:30",
        ".inf",
        "-inf",
        "1.2.3",
        "1",
        "2",
        3,
        null,
        true,
        12,
        15,
        31,
        -4,
        5,
        1000.0,
        0.5,
        u64::MAX
    ]);
    assert_eq!(value(text), expected);
}

#[test]
fn yaml_keys_are_their_text() {
    assert_eq!(value("200: a\n1.10: b\nnull: c"), json!({"200": "a", "1.10": "b", "null": "c"}));
}

#[test]
fn own_keys_win_a_merge_then_earlier_sources() {
    let document =
        parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b], '<<': 4}").unwrap();
    assert_eq!(document.root()["c"], json!({"x": 3, "y": 1, "z": 2, "<<": 4}));
    assert_eq!(document.findings(), []);
}

#[test]
fn files_as_editors_save_them_read_alike() {
    for clean in ["a: é\nb: |\n  x\n  y\n", "{\n\t\"a\": \"é\",\n\t\"b\": \"x\\ny\\n\"\n}\n"] {
        let marked = format!("\u{feff}{clean}");
        let variants = [
            marked.clone().into_bytes(),
            marked.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in variants {
            let document = Document::parse("doc", bytes, &Limits::STRICT).unwrap();
            assert_eq!(document.root(), &json!({"a": "é", "b": "x\ny\n"}));
            assert_eq!(document.line("/b"), parse(clean).unwrap().line("/b"));
        }
    }
    assert_eq!(value("---\na: 1\n---\n"), json!({"a": 1}));
    assert_eq!(value("{a: 1}"), json!({"a": 1}));
    assert_eq!(value("# nothing\n"), Value::Null);
}

#[test]
fn spacing_that_common_tools_accept_changes_no_value_or_line() {
    let text = "\
top:
  literal: |
    it's {
     \"kept
  plain: don't [
    stop
  list:
  - 'closed': { # it's a comment }
      a: [it's, \"]\\\"\"],
    }
  - &anchor [
  1
  ]
  quoted: 'it''s
at the margin'
  tabbed:\tvalue
";
    let expected = json!({"top": {
        "literal": "it's {\n \"kept\n",
        "plain": "don't [ stop",
        "list": [{"closed": {"a": ["it's", "]\""]}}, [1]],
        "quoted": "it's at the margin",
        "tabbed": "value",
    }});
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let document = parse(&text).unwrap();
        assert_eq!(document.root(), &expected);
        assert_eq!(document.line("/top/tabbed"), Some(16));
    }
}

#[test]
fn a_malformed_document_is_refused_with_its_cause_and_place() {
    let cases: [(&[u8], &str, usize); 8] = [
        (b"a: 1\nb: x\0y", "line 2: a NUL", 9),
        (b"a: 1\nb: caf\xe9", "line 2: not valid UTF-8", 11),
        (b"{\"a\": 1,\n}", "line 2: not valid JSON: trailing comma", 9),
        (b"{\n// note\n\"a\": 1}", "comments are not allowed", 2),
        (b"a: |\n  \xc3\xa9\xc3\xa9\nb: ]", "line 3: not valid YAML", 15),
        (b"a: 1\n---\nb", "line 3: a second YAML document", 9),
        (b"a: {{name}}", "line 1: a YAML key must be a scalar", 4),
        (b"a: {<<: 1}", "line 1: `<<` merges a mapping", 4),
    ];
    for (bytes, says, offset) in cases {
        let error = Document::parse("doc", bytes, &Limits::STRICT).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidDocument);
        assert!(error.message().contains(says), "{error}");
        assert_eq!(error.labels().unwrap().next().unwrap().offset(), offset, "{error}");
    }
}

#[test]
fn the_last_of_two_keys_counts_and_is_reported() {
    for text in
        ["l:\n- 0\n- a/b:\n    k: 1\n    k: 2", "{\"l\":\n[0,\n{\"a/b\":\n{\"k\": 1,\n\"k\": 2}}]}"]
    {
        let document = parse(text).unwrap();
        assert_eq!(document.root(), &json!({"l": [0, {"a/b": {"k": 2}}]}));
        let pointers: Vec<_> = document.findings().into_iter().map(|found| found.pointer).collect();
        assert_eq!(pointers, ["/l/1/a~1b/k"]);
        assert_eq!(document.line(&pointers[0]), Some(5));
    }
}

#[test]
fn a_span_covers_the_key_or_else_its_nearest_ancestor() {
    let spelled =
        |text: &str, pointer| text.get(parse(text).unwrap().span(pointer)).unwrap().to_owned();
    assert_eq!(spelled("é: {ü: 1, key: 2}", "/é/key"), "key");
    assert_eq!(spelled("a:\n  'key': 2", "/a/key/missing"), "'key'");
    assert_eq!(spelled("a:\n  - first: 1", "/a/0"), "first");
    assert_eq!(spelled(r#" {"a": [1, 22]}"#, "/a/1"), "22");
    assert_eq!(spelled(r#"{"a": {"key": 2}}"#, "/a/key/missing"), r#""key""#);
    let mixed = r#"{"s": "{", "a\u002fb" :
        {"list": [[0], {"in": {"deep": 1}}], "n": 5}, "twice": 1, "twice": [7]}"#;
    for (pointer, expected) in [
        ("/s/inside", r#""s""#),
        ("/a~1b", r#""a\u002fb""#),
        ("/a~1b/list/0/0", "0"),
        ("/a~1b/list/1", "{"),
        ("/a~1b/list/1/in/deep", r#""deep""#),
        ("/a~1b/n/0", r#""n""#),
        ("/twice/0", "7"),
        ("/absent", ""),
    ] {
        assert_eq!(spelled(mixed, pointer), expected, "{pointer}");
    }
}

#[test]
fn only_integers_beyond_64_bits_are_oversized() {
    let text = r#"{"fit": [18446744073709551615, -9223372036854775808, 1e30, "18446744073709551616"],
                   "over": [18446744073709551616, {"n": -9223372036854775809}]}"#;
    let parsed = parse_json(text.as_bytes()).unwrap();
    assert_eq!(parsed.value["fit"][0], json!(u64::MAX));
    assert_eq!(parsed.oversized_integers, ["/over/0", "/over/1/n"]);
    assert_eq!(
        parse_json(b"\xef\xbb\xbf 99999999999999999999\n").unwrap().oversized_integers,
        [""]
    );
    assert!(parse_json(b"a: 1").is_err());
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = || prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 32, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_value_reads_the_same_as_json_and_as_yaml(inner in any_json()) {
        let expected = json!({"v": inner});
        prop_assert_eq!(&value(&expected.to_string()), &expected);
        prop_assert_eq!(&value(&format!("v: {inner}")), &expected);
    }
}

#[test]
fn a_common_slip_is_named_as_the_cause() {
    for (text, cause) in [
        ("```json\n{\"a\": 1}\n```\n", "code fence"),
        ("// saved today\n{\n  \"a\": 1\n}", "comments"),
        ("{\"a\": -Infinity}", "Infinity"),
        ("{\"a\": “b”}", "straight double quotes"),
        ("a:\n  b:\u{a0}1\n  c: 2\n", "no-break space"),
    ] {
        let error = Document::parse("api", text.as_bytes(), &Limits::STRICT).unwrap_err();
        assert!(error.message().contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_json_file_from_powershell_reads_like_any_other() {
    let bytes: Vec<u8> =
        "\u{feff}{\"a\": \"é\"}\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(sr_resolve::parse_json_file("args", &bytes).unwrap().value, json!({"a": "é"}));
}
