//! `Error::source` has the cause of a failure, and never a secret.

use std::error::Error as _;
use std::io::{self, ErrorKind};

use serde_json::json;
use sr_model::{Error, ErrorCode};

use crate::support::*;

fn kind(error: &Error) -> Option<ErrorKind> {
    Some(error.source()?.downcast_ref::<io::Error>()?.kind())
}

#[tokio::test]
async fn the_systems_error_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let missing = import(&Source::file("api", folder.path().join("missing"))).await.unwrap_err();
    assert_eq!(kind(&missing), Some(ErrorKind::NotFound));

    // It holds a port, and does not listen.
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let base_url = format!("http://{}", deaf.local_addr().unwrap());
    let mock = serve(document(json!({})));
    let source = source(&mock, json!({"base_url": base_url, "auth": {"bearer": TOKEN}}));
    let refused = call(&source, json!({})).await.unwrap_err();
    assert_eq!(kind(&refused), Some(ErrorKind::ConnectionRefused));
}

#[test]
fn a_cause_that_holds_a_secret_at_any_depth_is_dropped() {
    let mock = serve(document(json!({})));
    let masker = source(&mock, json!({"auth": {"bearer": TOKEN}})).context().unwrap().masker();
    let caused_by = |cause| Error::new(ErrorCode::UpstreamError, "it failed").with_source(cause);
    let inner = Error::new(ErrorCode::UpstreamError, "it failed").with_source(TOKEN);
    assert!(masker.error(inner.clone()).source().is_none());
    assert!(masker.error(caused_by(inner)).source().is_none());
}
