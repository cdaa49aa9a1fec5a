use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use sr_mcp::Source;
use sr_model::{ErrorCode, Outcome};

use crate::support::*;

#[tokio::test]
async fn one_process_serves_discovery_and_every_call() {
    let script = Script::new();
    let router = serving(script.source("")).await;
    assert_eq!([text(&router, "count").await, text(&router, "count").await], ["1", "2"]);
    assert_eq!(script.lines("starts").len(), 1);
}

#[tokio::test]
async fn a_banner_and_a_full_stderr_pipe_do_no_harm() {
    let script = Script::new();
    assert_eq!(text(&serving(script.source("banner")).await, "chatter").await, "done");
}

#[tokio::test]
async fn a_server_that_exits_on_the_probe_is_started_again_without_it() {
    let script = Script::new();
    assert_eq!(text(&serving(script.source("fragile")).await, "count").await, "1");
}

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_and_the_process_kept() {
    let script = Script::new();
    let router = serving(script.source("").timeout(Duration::from_secs(2))).await;
    let error = call(&router, "hang").await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::Timeout, Outcome::Unknown));
    eventually("the server is told", || script.lines("calls") == ["cancelled"]).await;
    assert_eq!((text(&router, "count").await, script.lines("starts").len()), ("1".into(), 1));
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let error = router().add(Source::command("s", ["./no-such-server"])).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UpstreamUnreachable);
    assert!(error.message().contains("no-such-server"), "{error}");
}

#[tokio::test]
async fn no_process_outlives_its_router() {
    for is_shut_down in [true, false] {
        let script = Script::new();
        let router = serving(script.source("helper")).await;
        let processes = [script.lines("starts").remove(0), script.lines("helper").remove(0)];
        assert!(!processes.iter().any(|pid| has_ended(pid)));
        if is_shut_down {
            router.shutdown().await;
        }
        drop(router);
        eventually("both have ended", || processes.iter().all(|pid| has_ended(pid))).await;
    }
}

/// Runs itself again as the host, which is then killed, so that no destructor runs.
#[tokio::test]
async fn no_process_outlives_a_killed_host() {
    const AS_HOST: &str = "SR_MCP_TEST_AS_HOST";
    if let Some(folder) = std::env::var_os(AS_HOST) {
        let source = Script::new().source("helper").configure(|s| s.cwd = Some(folder.into()));
        let _router = serving(source).await;
        println!("serving");
        return tokio::time::sleep(Duration::from_secs(60)).await;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut host = Command::new(std::env::current_exe().unwrap());
    host.args(["no_process_outlives_a_killed_host", "--nocapture"]).env(AS_HOST, folder.path());
    let mut host = host.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(host.stdout.take().unwrap()).lines();
    assert!(output.any(|line| line.unwrap().ends_with("serving")));
    let helper = std::fs::read_to_string(folder.path().join("helper")).unwrap();
    assert!(!has_ended(helper.trim()));

    host.kill().unwrap();
    host.wait().unwrap();
    eventually("the helper has ended", || has_ended(helper.trim())).await;
}

#[tokio::test]
async fn a_server_of_the_new_revision_may_be_slow_to_start() {
    let script = Script::new();
    assert_eq!(text(&serving(script.source("slow modern")).await, "count").await, "1");
    assert_eq!(script.lines("starts").len(), 1);
}
