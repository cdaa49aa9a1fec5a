use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sr_model::{ErrorCode, Limits};
use sr_resolve::{Document, parse_json};

use crate::support::parse;

fn assert_exceeds(text: &str, setting: &str) {
    let error = parse(text).unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded, "{error}");
    assert!(error.message().contains(setting), "{error}");
}

#[test]
fn an_alias_bomb_is_refused_under_both_profiles() {
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{},", n - 1).repeat(9));
    let bomb = format!("l0: &l0 x\n{}", (1..20).map(level).collect::<String>());
    assert_exceeds(&bomb, "max_yaml_expanded_nodes");
    let error = Document::parse("doc", bomb.as_bytes(), &Limits::LARGE).unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
}

#[test]
fn aliases_of_one_long_string_count_by_their_bytes() {
    assert_exceeds(
        &format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(100)),
        "max_document_bytes",
    );
}

#[test]
fn aliases_cannot_stack_up_depth() {
    let level = |n: usize| format!("l{n}: &l{n} [[[[*l{}]]]]\n", n - 1);
    assert_exceeds(
        &format!("l0: &l0 x\n{}", (1..20).map(level).collect::<String>()),
        "max_yaml_depth",
    );
}

#[test]
fn a_cyclic_alias_is_refused() {
    for text in ["a: &a [*a]", "a: &a {<<: *a}", "a: &a {b: &b [*a]}"] {
        assert_eq!(parse(text).unwrap_err().code(), ErrorCode::InvalidDocument);
    }
}

#[test]
fn each_yaml_count_admits_its_limit_and_no_more() {
    type Text = fn(usize) -> String;
    let counts: [(Text, usize, &str); 4] = [
        (|n| format!("- &a x\n{}", "- *a\n".repeat(n)), 256, "max_yaml_aliases"),
        (|n| "- &a x\n".repeat(n), 256, "max_yaml_anchors"),
        (|n| "- x\n".repeat(n - 1), 100_000, "max_yaml_nodes"),
        (|n| "- ".repeat(n), 64, "max_yaml_depth"),
    ];
    for (text, limit, setting) in counts {
        assert!(parse(&text(limit)).is_ok(), "{setting}");
        assert_exceeds(&text(limit + 1), &format!("{limit} (`limits.{setting}`)"));
    }
}

#[test]
fn json_is_bounded_by_size_and_depth_alone() {
    assert!(parse(&format!("[{}0]", "0,".repeat(100_001))).is_ok());
    assert!(parse(&format!("{}{}", "[".repeat(127), "]".repeat(127))).is_ok());
    assert_exceeds(&" ".repeat((5 << 20) + 1), "max_document_bytes");
    assert_exceeds(&"[".repeat(100_000), "JSON nesting");
    assert!(parse_json("[".repeat(100_000).as_bytes()).is_err());
}

#[test]
fn no_setting_lets_nesting_overflow_the_stack() {
    let mut limits = Limits::LARGE;
    limits.max_yaml_depth = usize::MAX;
    let error = Document::parse("doc", "- ".repeat(100_000).as_bytes(), &limits).unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
}

#[test]
fn mending_indentation_cannot_inflate_a_document() {
    let text = format!("{}a: [{}\n]", " ".repeat(50_000), "\n1,".repeat(50_000));
    assert_eq!(parse(&text).unwrap_err().code(), ErrorCode::InvalidDocument);
}

#[test]
fn large_floats_cannot_crowd_out_an_oversized_integer() {
    let text = format!("[{}99999999999999999999]", "1e30,".repeat(500));
    assert_eq!(parse_json(text.as_bytes()).unwrap().oversized_integers, ["/500"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_spans_inside_it_or_a_coded_error(pieces in prop::collection::vec(
        prop::sample::select(&["a", "é", ": ", "- ", "? ", "\n", "\r", " ", "\t", "[", "]", "{", "}", ",", "&a ", "*a ", "<<", "\"", "'", "|", "#", "---", "!!int ", "0"][..]), 0..16,
    )) {
        match parse(&pieces.concat()) {
            Ok(document) => for pointer in ["/a", "/0/a", "/é/0"] {
                prop_assert!(document.text().get(document.span(pointer)).is_some());
            },
            Err(error) => prop_assert_eq!(error.code(), ErrorCode::InvalidDocument),
        }
    }
}
