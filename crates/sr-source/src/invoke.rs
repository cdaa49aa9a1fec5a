//! Calls over HTTP. The rest of the crate never uses this module.

mod codec;
mod coding;
mod destination;
mod guard;
mod headers;
mod invoker;
mod preview;

use sr_model::{Result, ToolSpec, Url};
use sr_ports::Binding;

pub use self::codec::Codec;
use self::invoker::HttpInvoker;
use crate::Context;
use crate::settings::approval::Approval;

impl Context {
    /// Binds a contract to `base_url` or, failing that, to servers on the document's own origin.
    pub fn bind_http(&self, tool: &ToolSpec, codec: impl Codec) -> Result<Binding> {
        Ok(HttpInvoker::bind(self, tool, &self.approval(), codec))
    }

    /// Binds a contract to `base_url` or, failing that, to `url`, whatever servers it declares.
    /// `url` must come from the settings, never from a document.
    pub fn bind_http_at(&self, tool: &ToolSpec, codec: impl Codec, url: &Url) -> Result<Binding> {
        let url = self.settings().base_url.as_ref().unwrap_or(url);
        Ok(HttpInvoker::bind(self, tool, &Approval::Explicit(url.clone()), codec))
    }
}
