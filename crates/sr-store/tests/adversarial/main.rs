//! Races for an approval, and writers that are killed.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

use std::{
    collections::HashSet,
    env,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use futures::executor::block_on;
use serde_json::json;
use sr_ports::{
    events::{Event, EventKind, EventSink},
    stores::{Answer, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer},
};
use sr_store::{Store, StoreSettings};

const MINUTE: Duration = Duration::from_secs(60);
/// Set in the child processes of `killed_writers_lose_nothing_that_was_acknowledged`.
const WRITER: &str = "SR_STORE_TEST_WRITER";

fn open(path: &Path) -> Store {
    Store::new(&StoreSettings::at(path)).unwrap()
}

fn park(store: &Store, id: &str, lifetime: Duration) -> ParkedCall {
    let arguments = json!({"answer": "granted", "n": u64::MAX});
    block_on(store.park(ParkedCall::new(id, "digest", "shop.pay", arguments, lifetime))).unwrap()
}

#[test]
fn a_grant_is_spent_once_among_racing_connections() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    let store = open(&path);
    let parked = park(&store, "first", MINUTE);
    assert_eq!(park(&store, "second", MINUTE), parked);
    assert_eq!(block_on(store.spend("digest")).unwrap(), None);
    assert!(block_on(store.answer("first", Answer::Granted)).unwrap());
    assert_eq!(block_on(store.list()).unwrap()[0].arguments, parked.arguments);

    let spent: Vec<_> = thread::scope(|scope| {
        let spend = || block_on(open(&path).spend("digest")).unwrap();
        let racers: Vec<_> = (0..8).map(|_| scope.spawn(spend)).collect();
        racers.into_iter().filter_map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(spent, [Answer::Granted]);
}

#[test]
fn a_refusal_cannot_be_turned_into_a_grant() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder.path().join("store.db"));
    park(&store, "id", MINUTE);
    assert!(block_on(store.answer("id", Answer::Refused)).unwrap());
    assert!(!block_on(store.answer("id", Answer::Granted)).unwrap());
    assert_eq!(block_on(store.spend("digest")).unwrap(), Some(Answer::Refused));
}

#[test]
fn a_full_store_parks_no_new_call_and_still_knows_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    let store = open(&path);
    let parked = park(&store, "id", MINUTE);
    let fill = "WITH RECURSIVE up(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM up WHERE n < 10000)
        INSERT INTO approvals SELECT n, n, expires_at_ms, body FROM up, approvals";
    rusqlite::Connection::open(&path).unwrap().execute(fill, []).unwrap();

    let another = ParkedCall::new("another", "another", "shop.pay", json!({}), MINUTE);
    let another = another.with_subject("ann");
    assert!(block_on(store.park(another)).unwrap_err().to_string().contains("too many"));
    assert_eq!(park(&store, "again", MINUTE), parked);
}

#[test]
fn one_subject_cannot_fill_the_store_by_number_or_by_size() {
    let large = "x".repeat(6 << 20);
    for (text, most) in [("", ParkingLimit::PER_SUBJECT.calls), (&large, 2)] {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder.path().join("store.db"));
        let park = |subject: &str, n| {
            let id = format!("{subject}{n}");
            let call = ParkedCall::new(&id, &id, "shop.pay", json!(text), 60 * MINUTE);
            block_on(store.park(call.with_subject(subject))).is_ok()
        };
        assert!((0..most).all(|n| park("eve", n)));
        assert!(!park("eve", most) && park("ann", 0));
    }
}

#[test]
fn a_spent_or_expired_call_leaves_its_arguments_in_no_file_and_its_approver_on_record() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder.path().join("store.db"));
    let is_readable = || {
        let mut files = folder.path().read_dir().unwrap().map(|file| file.unwrap().path());
        files.any(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("hunter2"))
    };
    let park = |lifetime| {
        let arguments = json!("hunter2 ".repeat(2000));
        block_on(store.park(ParkedCall::new("id", "digest", "shop.pay", arguments, lifetime)))
    };
    let signed = SignedAnswer::new(Answer::Granted, Some("boss".to_owned()));
    park(MINUTE).unwrap();
    assert!(block_on(store.sign("id", signed.clone())).unwrap() && is_readable());
    assert_eq!(block_on(store.spend_signed("digest")).unwrap(), Some(signed.clone()));
    assert!(!is_readable());
    assert_eq!(block_on(store.history(5)).unwrap()[0].signed, signed);

    park(Duration::ZERO).unwrap();
    let pause = || thread::sleep(Duration::from_millis(50));
    assert!((0..1000).any(|_| {
        pause();
        block_on(store.spend("another")).is_ok() && !is_readable()
    }));
}

#[test]
fn reading_waits_for_no_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    let parked = park(&open(&path), "id", 60 * MINUTE);
    let writer = rusqlite::Connection::open(&path).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(block_on(open(&path).list()).unwrap(), [parked]);
}

#[test]
fn lost_events_are_counted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "this is no database ".repeat(100)).unwrap();
    let store = open(file.path());
    store.emit(&Event::new("run", 1, EventKind::RunStarted { principal: None }));
    assert!(block_on(store.flush()).is_err());
    assert_eq!(store.lost(), 1);
}

#[test]
fn an_expired_call_cannot_be_granted() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder.path().join("store.db"));
    park(&store, "id", Duration::ZERO);
    thread::sleep(Duration::from_millis(5));
    assert_eq!(block_on(store.list()).unwrap(), []);
    assert!(!block_on(store.answer("id", Answer::Granted)).unwrap());
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_file() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder.path().join("store.db"));
    park(&store, "id", MINUTE);
    for file in folder.path().read_dir().unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn killed_writers_lose_nothing_that_was_acknowledged() {
    if let Some(path) = env::var_os(WRITER) {
        return write_and_acknowledge(path.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--nocapture", "killed_writers"]).env(WRITER, &path).stdout(Stdio::piped());
    let writers = [command.spawn().unwrap(), command.spawn().unwrap()];

    let mut acknowledged = Vec::new();
    for mut writer in writers {
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut runs = lines.filter_map(|line| Some(line.split_once("kept ")?.1.to_owned()));
        acknowledged.extend(runs.by_ref().take(100));
        writer.kill().unwrap();
        writer.wait().unwrap();
        acknowledged.extend(runs);
    }

    let kept = block_on(open(&path).events("")).unwrap();
    let kept: HashSet<_> = kept.into_iter().map(|event| event.run).collect();
    assert!(acknowledged.len() >= 200);
    assert!(acknowledged.iter().all(|run| kept.contains(run)));
}

fn write_and_acknowledge(path: &Path) {
    let store = open(path);
    for number in 0..20_000 {
        let run = format!("{}-{number}", std::process::id());
        store.emit(&Event::new(&run, 1, EventKind::RunStarted { principal: None }));
        block_on(store.flush()).unwrap();
        println!("kept {run}");
    }
}
