//! Keeping, reading and pruning records.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod suite;

use std::{cell::Cell, fs, num::NonZeroU32, path::Path};

use futures::executor::block_on;
use sr_model::ErrorCode;
use sr_ports::{
    events::{Event, EventKind, EventSink},
    stores::{Answer, ApprovalStore, RecordQuery, RecordStore},
};
use sr_store::{Store, StoreSettings};

fn open(path: &Path) -> Store {
    Store::new(&StoreSettings::at(path)).unwrap()
}

fn sample(folder: &Path, dump: &str) -> Store {
    let mut settings = StoreSettings::at(folder.join("sample.db"));
    settings.retention_days = NonZeroU32::MAX;
    rusqlite::Connection::open(&settings.path).unwrap().execute_batch(dump).unwrap();
    Store::new(&settings).unwrap()
}

fn started(run: &str) -> Event {
    Event::new(run, 1, EventKind::RunStarted { principal: None })
}

#[test]
fn it_does_what_every_store_must() {
    let (folder, files) = (tempfile::tempdir().unwrap(), Cell::new(0));
    let fresh = || {
        let path = folder.path().join(format!("new/{}.db", files.replace(files.get() + 1)));
        Ok([open(&path), open(&path)])
    };
    let mut failures = Vec::new();
    let report = |case: &str, result: anyhow::Result<()>| {
        failures.extend(result.err().map(|error| format!("{case}: {error:#}")));
    };
    block_on(suite::run(fresh, report)).unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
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
    let store = sample(folder.path(), include_str!("../../../../fixtures/store/v1.sql"));
    assert_eq!(block_on(store.spend("d1")).unwrap(), Some(Answer::Granted));
    let kinds = block_on(store.events("")).unwrap().into_iter().map(|event| event.kind.name());
    assert!(kinds.eq(["run_started", "decision", "attempt", "result", "run_finished"]));
    assert_eq!(block_on(store.audit_records(5)).unwrap()[0].route, "shop.getOrder");
}

#[test]
fn the_version_2_sample_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let store = sample(folder.path(), include_str!("../../../../fixtures/store/v2.sql"));
    let listed = block_on(store.list()).unwrap();
    assert!(listed.iter().map(|call| &call.request.as_ref().unwrap().method).eq(["DELETE"]));
    let spent = block_on(store.spend_signed("d2")).unwrap().unwrap();
    assert_eq!(spent.answered_by.as_deref(), Some("boss"));
    assert_eq!(block_on(store.history(5)).unwrap()[0].signed, spent);
}

#[test]
fn the_version_3_sample_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let store = sample(folder.path(), include_str!("../../../../fixtures/store/v3.sql"));
    let mut query = RecordQuery::latest(5);
    query.principal = block_on(store.pseudonym_of("analyst")).unwrap();
    let record = block_on(store.audit(&query)).unwrap().items.remove(0);
    assert_eq!((record.principal, record.comment.as_deref()), (query.principal, Some("agreed")));
    assert_eq!(block_on(store.spend_signed("d1")).unwrap().unwrap().comment, record.comment);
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
