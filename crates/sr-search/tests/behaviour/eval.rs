use std::time::Duration;

use sr_model::{ErrorCode, ToolSpec};
use sr_search::eval::{Case, Evaluation};

use crate::support::shop;

const CASES: &str = r#"{"query": "a", "relevant": ["shop.listOrders", "GET /me"], "id": 1}
{"query": "b", "relevant": ["getInvoice", "getInvoice", "getInvoise"]}

{"query": "c", "relevant": []}
{"query": "d", "relevant": []}
"#;

#[test]
fn answers_are_summed_up() {
    let tool = ToolSpec::new(shop()).unwrap();
    let answers = [
        (&["getProfile", "listOrders"][..], true),
        (&["listOrders", "getInvoice", "getCustomer"], false),
        (&[], false),
        (&["listOrders"], true),
    ];
    let mut evaluation = Evaluation::new(2, tool.endpoints());
    let cases = Case::parse_lines("cases.jsonl", CASES).unwrap();
    for ((case, (names, confident)), millis) in cases.iter().zip(answers).zip([4, 1, 3, 2]) {
        let answer: Vec<_> = names.iter().map(|name| tool.endpoint(name).unwrap()).collect();
        evaluation.record(case, &answer, confident, Duration::from_millis(millis));
    }

    let report = evaluation.finish();
    assert_eq!((report.served, report.unserved, report.recall), (2, 2, Some(0.75)));
    assert_eq!((report.first_right, report.abstained_served, report.abstained_unserved), (1, 1, 1));
    assert_eq!((report.median_ms, report.p95_ms), (2.0, 4.0));
    assert_eq!(report.unknown_labels, ["getInvoise"]);
    assert_eq!(report.misses.iter().map(|miss| &miss.query).collect::<Vec<_>>(), ["b", "d"]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", CASES.trim_end().replace('\n', "\r\n"));
    assert_eq!(Case::parse_lines("f", &saved).unwrap(), Case::parse_lines("f", CASES).unwrap());
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    let misspelt = format!("{CASES}{{\"query\": \"e\", \"relevent\": []}}");
    for (text, cause) in [(misspelt.as_str(), "`relevant` at line 6"), ("\n", "no queries")] {
        let error = Case::parse_lines("cases.jsonl", text).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(error.message().starts_with("cases.jsonl") && error.message().contains(cause));
    }
}
