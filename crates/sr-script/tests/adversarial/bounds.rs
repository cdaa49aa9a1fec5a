//! Scripts that never end, or reach for more than they have.

use serde_json::json;
use sr_model::ErrorCode;

use crate::support::{echo, engine, run, settings};

#[tokio::test]
async fn endless_work_ends_at_the_deadline() {
    let one_second = settings(json!({"max_seconds": 1}));
    for code in ["for (;;) try { for (;;); } catch {}", "/(a+)+$/.test('a'.repeat(64) + '!')"] {
        let ended = engine().run(code.to_owned(), &one_second, echo).await;
        assert_eq!(ended.result.unwrap_err().code(), ErrorCode::Timeout, "{code}");
    }
}

#[tokio::test]
async fn endless_memory_is_refused() {
    let small = settings(json!({"max_memory_mb": 4}));
    let growths = ["a.push(new Uint8Array(1e6))", "a = {a}", "a.push(await read('x'.repeat(1e5)))"];
    for growth in growths {
        let ended = engine().run(format!("let a = []; for (;;) {growth}"), &small, echo).await;
        let error = ended.result.unwrap_err();
        assert!(error.message().contains("max_memory_mb"), "{growth}: {error}");
    }
}

#[tokio::test]
async fn endless_recursion_is_an_error() {
    for code in ["const f = () => f() + 1; f()", "JSON.parse('['.repeat(1e6))"] {
        let error = run(code).await.result.unwrap_err();
        assert!(error.message().contains("stack"), "{code}: {error}");
    }
}

#[tokio::test]
async fn a_script_finds_no_way_out_and_nothing_of_an_earlier_one() {
    run("globalThis.kept = 1").await.result.unwrap();
    let names = "['kept', 'fetch', 'require', 'process', 'std', 'os', 'Proxy', 'performance']";
    let found = run(&format!("return {names}.filter(name => name in globalThis)")).await;
    assert_eq!(found.result.unwrap(), "[]");
    assert_eq!(run("await import('os')").await.result.unwrap_err().code(), ErrorCode::ScriptFailed);
}
