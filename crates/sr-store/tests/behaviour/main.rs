//! Keeping, reading and pruning records.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

use std::{fs, num::NonZeroU32, path::Path};

use futures::executor::block_on;
use sr_model::{ErrorCode, Outcome};
use sr_ports::{
    events::{Event, EventKind, EventSink},
    stores::{Answer, ApprovalStore},
};
use sr_store::{Store, StoreSettings};

fn open(path: &Path) -> Store {
    Store::new(&StoreSettings::at(path)).unwrap()
}

fn started(run: &str) -> Event {
    Event::new(run, 1, EventKind::RunStarted { principal: None })
}

#[test]
fn runs_are_summarised_newest_first_and_found_by_prefix() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder.path().join("new/runs.db"));
    let (code, outcome) = (ErrorCode::PolicyDenied, Outcome::NotSent);
    let mut failed = Event::new("ab", 2, EventKind::Error { code, outcome, duration_ms: 0.5 });
    failed.route = Some("shop.'; DROP TABLE events".to_owned());
    let events = [started("ab"), failed, started("b")];
    events.iter().for_each(|event| store.emit(event));

    let runs = block_on(store.runs(5)).unwrap();
    assert!(runs.iter().map(|run| &run.id).eq(["b", "ab"]));
    assert_eq!((runs[1].routes.first(), &*runs[1].errors), (events[1].route.as_ref(), &[code][..]));
    assert_eq!(block_on(store.events("a")).unwrap(), events[..2]);
    assert_eq!(block_on(store.events("%")).unwrap(), []);
}

#[test]
fn old_events_are_pruned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runs.db");
    let mut old = started("old");
    old.at_ms -= 31 * 86_400_000;
    let earlier = open(&path);
    earlier.emit(&old);
    assert_eq!(block_on(earlier.runs(5)).unwrap().len(), 1);

    let later = open(&path);
    later.emit(&started("new"));
    assert!(block_on(later.runs(5)).unwrap().iter().map(|run| &run.id).eq(["new"]));
}

#[test]
fn reading_creates_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder.path().join("runs.db"));
    assert_eq!(block_on(store.list()).unwrap(), []);
    assert_eq!(block_on(store.spend("digest")).unwrap(), None);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn the_version_1_sample_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = StoreSettings::at(folder.path().join("v1.db"));
    settings.retention_days = NonZeroU32::MAX;
    let dump = include_str!("../../../../fixtures/store/v1.sql");
    rusqlite::Connection::open(&settings.path).unwrap().execute_batch(dump).unwrap();

    let store = Store::new(&settings).unwrap();
    assert_eq!(block_on(store.spend("d1")).unwrap(), Some(Answer::Granted));
    let kinds = block_on(store.events("")).unwrap().into_iter().map(|event| event.kind.name());
    assert!(kinds.eq(["run_started", "decision", "attempt", "result", "run_finished"]));
    assert_eq!(block_on(store.audit_records(5)).unwrap()[0].route, "shop.getOrder");
}

#[test]
fn the_version_2_sample_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = StoreSettings::at(folder.path().join("v2.db"));
    settings.retention_days = NonZeroU32::MAX;
    let dump = include_str!("../../../../fixtures/store/v2.sql");
    rusqlite::Connection::open(&settings.path).unwrap().execute_batch(dump).unwrap();

    let store = Store::new(&settings).unwrap();
    let listed = block_on(store.list()).unwrap();
    assert!(listed.iter().map(|call| &call.request.as_ref().unwrap().method).eq(["DELETE"]));
    let spent = block_on(store.spend_signed("d2")).unwrap().unwrap();
    assert_eq!(spent.answered_by.as_deref(), Some("boss"));
    assert_eq!(block_on(store.history(5)).unwrap()[0].signed, spent);
}

#[test]
fn a_later_version_and_a_foreign_database_are_refused_untouched() {
    let later =
        concat!(include_str!("../../../../fixtures/store/v1.sql"), "PRAGMA user_version = 99;");
    for (sql, cause) in [(later, "version 99"), ("CREATE TABLE mine (a)", "another program")] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("other.db");
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        let before = fs::read(&path).unwrap();

        let store = open(&path);
        store.emit(&started("run"));
        let error = block_on(store.flush()).unwrap_err();
        assert_eq!(error.code(), ErrorCode::StorageFailed);
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}
