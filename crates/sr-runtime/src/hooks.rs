//! Where an application's own code joins the pipeline.

use futures::future::{self, BoxFuture};
use sr_model::Result;
use sr_policy::Authorized;

use crate::Output;

/// Watches calls. It can stop one by failing, which gives `hook_failed`, but can change nothing.
///
/// [`RouterBuilder::before`](crate::RouterBuilder::before) and
/// [`after`](crate::RouterBuilder::after) make one of a closure.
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

pub(crate) struct Before<F>(pub(crate) F);

impl<F: Fn(&Authorized) -> Result<()> + Send + Sync> Hook for Before<F> {
    fn before<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<()>> {
        Box::pin(future::ready((self.0)(call)))
    }
}

pub(crate) struct After<F>(pub(crate) F);

impl<F: Fn(&Authorized, &Output) -> Result<()> + Send + Sync> Hook for After<F> {
    fn after<'a>(&'a self, call: &'a Authorized, output: &'a Output) -> BoxFuture<'a, Result<()>> {
        Box::pin(future::ready((self.0)(call, output)))
    }
}

/// Is asked before each attempt whether it may be sent, as a shared rate limit must be.
pub trait Admission: Send + Sync {
    /// `attempt` counts from one. An error ends the call and reaches the caller with its own code.
    fn admit<'a>(&'a self, call: &'a Authorized, attempt: u32) -> BoxFuture<'a, Result<()>>;
}
