//! Passwords, and servers that are away or misbehave. `xtask interop postgres` has a real one.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread;

use sr_model::ErrorCode;
use sr_ports::events::{Event, EventKind, EventSink};
use sr_ports::stores::{ApprovalStore, HealthCheck, RecordStore};
use sr_postgres::{Postgres, PostgresSettings};

fn settings(listener: &TcpListener, query: &str) -> std::io::Result<PostgresSettings> {
    let address = listener.local_addr()?;
    Ok(PostgresSettings::new(format!("postgres://user:hunter2@{address}/db{query}")))
}

#[test]
fn a_faulty_url_or_key_is_refused_without_being_quoted() {
    let faulty = [
        "host=localhost password=hunter2",
        "mysql://user:hunter2@localhost/db",
        "postgres://user:a@hunter2@localhost/db",
        "postgres://user:hunter2/db",
        "postgres://user:hunter2@/db",
        "postgres://localhost/db?password=a&hunter2=b",
    ];
    let mut short_key = PostgresSettings::new("postgres://localhost/db");
    short_key.token_key = Some("hunter2".into());
    for settings in faulty.map(PostgresSettings::new).iter().chain([&short_key]) {
        let error = Postgres::new(settings).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(!format!("{error:?} {error} {settings:?}").contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn a_server_that_never_answers_fails_every_operation_and_lost_events_are_counted() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let store = Postgres::new(&settings(&silent, "").unwrap()).unwrap();
    store.emit(&Event::new("run", 1, EventKind::RunStarted { principal: None }));
    let (health, spent, flushed) = tokio::join!(store.check(), store.spend("d"), store.flush());
    for error in [health.unwrap_err(), spent.unwrap_err(), flushed.unwrap_err()] {
        assert_eq!(error.code(), ErrorCode::StorageFailed);
        assert!(!format!("{error:?} {store:?}").contains("hunter2"));
    }
    assert_eq!(store.lost(), 1);
}

#[tokio::test]
async fn a_server_that_declines_tls_is_sent_nothing_more() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let store = Postgres::new(&settings(&listener, "?sslmode=verify-full").unwrap()).unwrap();
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0; 8]).unwrap();
        stream.write_all(b"N").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap()
    });
    let error = store.check().await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::StorageFailed);
    assert!(format!("{error:?}").contains("sslmode=disable"), "{error:?}");
    assert_eq!(server.join().unwrap(), 0);
}
