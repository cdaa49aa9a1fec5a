//! Where an application's own code joins the pipeline.

use futures::future::{self, BoxFuture};
use sr_model::Result;
use sr_policy::Authorized;

use crate::Output;

/// Watches calls. It can stop one by failing, which gives `hook_failed`, but can change nothing.
pub trait Hook: Send + Sync {
    /// Runs once for each authorised call, before it is sent.
    fn before<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<()>> {
        let _ = call;
        Box::pin(future::ok(()))
    }

    /// Runs on the projected result. A failure withholds the result and never repeats the call.
    fn after<'a>(&'a self, call: &'a Authorized, output: &'a Output) -> BoxFuture<'a, Result<()>> {
        let _ = (call, output);
        Box::pin(future::ok(()))
    }
}

/// Is asked before each attempt whether it may be sent, as a shared rate limit must be.
pub trait Admission: Send + Sync {
    /// `attempt` counts from one. An error ends the call and reaches the caller with its own code.
    fn admit<'a>(&'a self, call: &'a Authorized, attempt: u32) -> BoxFuture<'a, Result<()>>;
}
