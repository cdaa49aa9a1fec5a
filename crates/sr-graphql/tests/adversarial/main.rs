//! What a caller, a schema or a service cannot get past.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod arguments;
mod groups;
mod hiding;
mod nesting;
mod outcomes;
mod schemas;
#[path = "../support/mod.rs"]
mod support;

use sr_model::{ErrorCode, Outcome};
use sr_runtime::{Call, Router};

use crate::support::Service;

async fn assert_refused(service: &Service, router: &Router, call: Call, code: ErrorCode) {
    let error = router.call(call.clone()).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (code, Outcome::NotSent), "{call:?}: {error}");
    assert!(service.sent().is_empty());
}
