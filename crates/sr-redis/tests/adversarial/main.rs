//! Servers that do not answer. `cargo xtask interop` runs replicas against a real one.

use std::{net::TcpListener, time::Duration};

use sr_model::ErrorCode;
use sr_ports::stores::{ApprovalStore, Charge, CounterStore};
use sr_redis::{Redis, RedisSettings};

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
