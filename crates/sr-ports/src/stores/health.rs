//! Whether a store works.

use futures::future::BoxFuture;
use sr_model::Result;

/// A store that can be asked whether it works.
pub trait HealthCheck: Send + Sync {
    /// Makes one small write, since a store that can only be read is of no use. It ends in
    /// bounded time, and its error holds no credential.
    fn check(&self) -> BoxFuture<'_, Result<()>>;
}
