//! What a script can count on.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

#[path = "../support/mod.rs"]
mod support;

use sr_model::{ErrorCode, Outcome};
use support::run;

#[tokio::test]
async fn scripts_return_json() {
    let cases = [
        ("", "null"),
        ("total = 1; return total // no `let`, and a comment at the end", "1"),
        ("return [new Map([['a', 1]]), new Set([2])]", r#"[{"a":1},[2]]"#),
        ("return (await read('r', {a: 1}, {fields: ['b']})).fields", r#"["b"]"#),
        (
            "const {n} = (await read('r', {n: 2n ** 63n - 1n})).arguments; return [typeof n, n]",
            r#"["bigint",9223372036854775807]"#,
        ),
        ("return typeof (await read('r', {n: 2 ** 53 - 1})).arguments.n", r#""number""#),
        ("try { await read('fail') } catch (e) { return e.outcome }", r#""rejected""#),
        ("return [btoa('\\xe9a'), atob('6W\\nE=')]", r#"["6WE=","éa"]"#),
        ("return new TextDecoder().decode(new TextEncoder().encode('größe'))", r#""größe""#),
        ("return new Date(0).getHours()", "0"),
        (
            "const many = Array.from({length: 40}, () => read('r', {text: 'x'.repeat(1e5)}));
             return (await Promise.all(many)).length",
            "40",
        ),
    ];
    for (code, expected) in cases {
        assert_eq!(run(code).await.result.unwrap(), expected, "{code}");
    }
}

#[tokio::test]
async fn errors_name_their_line() {
    let cases = [
        ("\nnull.x", "line 2: TypeError"),
        ("\n\nlet = = 1", "line 3: SyntaxError"),
        ("await read('r', {id: 9223372036854775807})", "line 1: RangeError: `id` may have been"),
        ("await read('r', {id: 0 / 0})", "line 1: RangeError: `id` is NaN"),
        ("return [read('r')]", "TypeError: a promise is no data"),
        ("await new Promise(() => {})", "the script awaits a promise"),
        ("throw {code: 'policy_denied'}", r#"{"code":"policy_denied"}"#),
    ];
    for (code, expected) in cases {
        let error = run(code).await.result.unwrap_err();
        assert_eq!(error.code(), ErrorCode::ScriptFailed);
        assert!(error.message().starts_with(expected), "{code}: {error}");
    }
}

#[tokio::test]
async fn a_failed_call_keeps_its_code_even_if_it_is_not_awaited() {
    for code in ["\nawait read('fail')", "\n[1].forEach(() => stage('fail')); return 1"] {
        let error = run(code).await.result.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, Outcome::Rejected));
        assert_eq!(error.message(), "line 2: no");
    }
}

#[tokio::test]
async fn logs_are_bounded_and_outlast_a_failure() {
    let ended =
        run("console.log('a', {b: 1n}); for (i = 0; i < 5000; i++) console.log(''); x").await;
    assert!(ended.result.is_err());
    assert_eq!(ended.logs[0], r#"a {"b":1}"#);
    assert!(ended.logs.len() < 3000 && ended.logs.last().unwrap().contains("limit"));
}
