//! Counters, parked approvals and cut results in Redis or Valkey. It knows no router.
//!
//! Each operation is one atomic script that runs at most once. While the server is away
//! operations fail, so that callers refuse what they cannot account for; the next one reconnects.
//! The server's clock alone decides what has expired.
//!
//! ```
//! use sr_ports::stores::CounterStore;
//! use sr_redis::{Redis, RedisSettings};
//!
//! // Nothing is dialled until the first operation.
//! let redis = Redis::new(&RedisSettings::new("redis://127.0.0.1:6379"))?;
//! let counters: Box<dyn CounterStore> = Box::new(redis);
//! # Ok::<(), sr_model::Error>(())
//! ```

#[cfg(not(feature = "client"))]
mod absent;
#[cfg(feature = "client")]
mod approvals;
#[cfg(feature = "client")]
mod connection;
#[cfg(feature = "client")]
mod counters;
#[cfg(feature = "client")]
mod link;
#[cfg(feature = "client")]
mod results;
mod settings;

#[cfg(not(feature = "client"))]
pub use absent::Redis;
#[cfg(feature = "client")]
pub use connection::Redis;
pub use settings::RedisSettings;
