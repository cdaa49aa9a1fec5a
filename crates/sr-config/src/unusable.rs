//! A source whose settings could not be completed.

use futures::future;
use serde_json::json;
use sr_model::{Error, Fingerprint, Result, ToolSpec};
use sr_ports::{Adapter, Binding, BoxFuture, CacheValidators, Import, ToolOptions};

/// Holds the source's name in a router, so that calls to it say what is missing.
#[derive(Clone, Debug)]
pub(crate) struct Unusable {
    name: String,
    error: Error,
    options: ToolOptions,
}

impl Unusable {
    pub(crate) fn new(name: &str, error: Error) -> Self {
        Self { name: name.to_owned(), error, options: ToolOptions::default() }
    }
}

impl Adapter for Unusable {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> Fingerprint {
        Fingerprint::of("unusable source", &json!(self.name))
    }

    fn options(&self) -> &ToolOptions {
        &self.options
    }

    fn import<'a>(&'a self, _: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        Box::pin(future::err(self.error.clone()))
    }

    fn bind(&self, _: &ToolSpec) -> Result<Binding> {
        Err(self.error.clone())
    }
}
