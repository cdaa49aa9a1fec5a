//! What stands for the client in a build without the `client` feature.

use std::{convert::Infallible, time::Duration};

use sr_model::{Error, ErrorCode, Result};
use sr_ports::BoxFuture;
use sr_ports::stores::{
    Answer, ApprovalStore, Charge, Charged, CounterStore, HealthCheck, ParkedCall, ResultStore,
};

use crate::RedisSettings;

/// A Redis or Valkey server, which this build cannot reach.
#[derive(Clone, Debug)]
pub struct Redis(Infallible);

impl Redis {
    /// Always refuses.
    pub fn new(_: &RedisSettings) -> Result<Self> {
        Err(Error::new(ErrorCode::InvalidConfig, "this build cannot use Redis")
            .with_help("build with the `redis` feature"))
    }
}

impl ApprovalStore for Redis {
    fn park(&self, _: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        match self.0 {}
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        match self.0 {}
    }

    fn answer<'a>(&'a self, _: &'a str, _: Answer) -> BoxFuture<'a, Result<bool>> {
        match self.0 {}
    }

    fn spend<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        match self.0 {}
    }
}

impl CounterStore for Redis {
    fn charge<'a>(&'a self, _: &'a [Charge]) -> BoxFuture<'a, Result<Charged>> {
        match self.0 {}
    }
}

impl ResultStore for Redis {
    fn put<'a>(&'a self, _: &'a str, _: Vec<u8>, _: Duration) -> BoxFuture<'a, Result<()>> {
        match self.0 {}
    }

    fn get<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        match self.0 {}
    }
}

impl HealthCheck for Redis {
    fn check(&self) -> BoxFuture<'_, Result<()>> {
        match self.0 {}
    }
}
