//! Servers that misbehave. `cargo xtask interop valkey` runs the scripts on a real one.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod server;

use std::{net::TcpListener, time::Duration};

use sr_model::ErrorCode;
use sr_ports::stores::{Answer, ApprovalStore, Charge, Charged, CounterStore, ResultStore};
use sr_redis::{Redis, RedisSettings};

use self::server::{HANG_UP, NIL, STALL, Server};

async fn charge(redis: &Redis) -> Result<Charged, ErrorCode> {
    let charges = [Charge::new("calls", 1, 10, Duration::from_secs(1))];
    redis.charge(&charges).await.map_err(|error| error.code())
}

#[tokio::test]
async fn an_operation_that_may_have_arrived_is_not_repeated_and_the_next_one_reconnects() {
    for mishap in [HANG_UP, STALL] {
        let (server, redis) = Server::start(&[mishap, NIL]);
        assert_eq!(charge(&redis).await, Err(ErrorCode::StorageFailed));
        assert_eq!(server.operations().len(), 1);
        assert_eq!(charge(&redis).await, Ok(Charged::Accepted));
    }
}

#[tokio::test]
async fn a_restart_in_a_quiet_time_costs_no_operation() {
    let (server, redis) = Server::start(&[NIL, NIL]);
    assert_eq!(charge(&redis).await, Ok(Charged::Accepted));
    server.restart();
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert_eq!(charge(&redis).await, Ok(Charged::Accepted));
}

#[tokio::test]
async fn after_a_failover_the_new_primary_is_charged_once() {
    const READ_ONLY: &str = "-READONLY a replica\r\n";
    // The configured address leads to the new primary.
    let (_server, redis) = Server::start(&[READ_ONLY, "*3\r\n+master\r\n:0\r\n*0\r\n", NIL]);
    assert_eq!(charge(&redis).await, Ok(Charged::Accepted));

    // It still leads to the old one, which names its primary.
    let (primary, _) = Server::start(&[NIL, NIL]);
    let role = format!("*5\r\n+slave\r\n+127.0.0.1\r\n:{}\r\n+connected\r\n:0\r\n", primary.port);
    let (demoted, redis) = Server::start(&[READ_ONLY, role.leak()]);
    assert_eq!([charge(&redis).await, charge(&redis).await], [Ok(Charged::Accepted); 2]);
    assert_eq!((demoted.operations().len(), primary.operations().len()), (2, 2));
}

#[tokio::test]
async fn a_grant_without_a_signature_is_honoured() {
    let (_server, redis) = Server::start(&["*2\r\n+\"granted\"\r\n$-1\r\n"]);
    assert_eq!(redis.spend_signed("digest").await.unwrap(), Some(Answer::Granted.into()));
}

#[tokio::test]
async fn an_error_or_a_strange_reply_grants_nothing() {
    for reply in [
        "-OOM no memory\r\n",
        "-READONLY a replica\r\n",
        "+OK\r\n",
        ":1\r\n",
        "HTTP/1.1 200 OK\r\n",
    ] {
        let (_server, redis) = Server::start(&[reply; 2]);
        assert_eq!(charge(&redis).await, Err(ErrorCode::StorageFailed), "{reply}");
        assert_eq!(redis.spend("digest").await.unwrap_err().code(), ErrorCode::StorageFailed);
    }
}

#[tokio::test]
async fn a_callers_text_stays_inside_one_key_of_its_own_kind() {
    let (server, redis) = Server::start(&[NIL, NIL]);
    let text = "*\r\nPING\r\n";
    assert!(!redis.answer(text, Answer::Granted).await.unwrap());
    assert_eq!(redis.get(text).await.unwrap(), None);
    let get = |kind| ["GET".to_owned(), format!("schemarouter:v1:{kind}:{text}")];
    assert_eq!(server.operations(), [get("approval-id"), get("result")]);
}

#[tokio::test]
async fn a_server_without_tls_is_sent_nothing_over_rediss() {
    let plain = sr_demo::Mock::start().unwrap();
    let redis = Redis::new(&RedisSettings::new(format!("rediss://{}", plain.address()))).unwrap();
    assert_eq!(charge(&redis).await, Err(ErrorCode::StorageFailed));
    assert!(plain.requests().is_empty());
}

#[tokio::test]
async fn a_silent_server_grants_nothing_and_no_error_holds_its_password() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://:hunter2@{}", silent.local_addr().unwrap());
    let redis = Redis::new(&RedisSettings::new(url)).unwrap();

    let charges = [Charge::new("calls", 1, 10, Duration::from_secs(1))];
    let (charged, spent) = tokio::join!(redis.charge(&charges), redis.spend("digest"));
    for error in [charged.unwrap_err(), spent.unwrap_err()] {
        assert_eq!(error.code(), ErrorCode::StorageFailed);
        assert!(!format!("{error:?} {redis:?}").contains("hunter2"));
    }
}

#[test]
fn a_malformed_url_is_not_quoted() {
    let error = Redis::new(&RedisSettings::new("http://:hunter2@cache.example")).unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidConfig);
    assert!(!format!("{error:?}").contains("hunter2"));
}
