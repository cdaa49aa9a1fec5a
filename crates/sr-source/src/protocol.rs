//! What one kind of source adds.

pub(crate) mod detect;
pub(crate) mod registry;

use serde_json::Value;
use sr_model::wire::Bytes;
use sr_model::{Compiled, Effect, Endpoint, Error, ErrorCode, Result, ToolSpec};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;

use crate::{Context, SourceSettings};

/// One kind of source. A value of it belongs to one [`Source`](crate::Source), so it may keep
/// state such as a connection.
pub trait Protocol: Send + Sync + 'static {
    /// Its name in the `kind` setting, and the kind of the contracts that it compiles.
    fn kind(&self) -> &str;

    /// Whether it serves a source whose `kind` setting is this.
    fn serves(&self, kind: &str) -> bool {
        kind == self.kind()
    }

    /// The keys that its sources take beside the common ones. [`Context::own_settings`] reads them.
    fn own_keys(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether the location alone shows that the source is of this kind, as a command does.
    fn claims(&self, _settings: &SourceSettings) -> bool {
        false
    }

    /// Whether a document with this root is of this kind.
    fn recognises(&self, _root: &Value) -> bool {
        false
    }

    /// Reads and compiles the source. Override it where there is more to do than load a document.
    fn import<'a>(
        &'a self,
        cx: &'a Context,
        cached: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        Box::pin(cx.import_document(self, cached))
    }

    /// Compiles the source's document, usually through [`Context::compile_bundle`].
    fn compile<'a>(
        &'a self,
        _cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        Box::pin(std::future::ready(Err(unrecognised(&document, self.kind()))))
    }

    /// Compiles the document called `name` if it is in a format of this protocol's own. After
    /// `None` from every protocol, the bytes are read as JSON or YAML.
    ///
    /// They are within the limit on a document's size. Compile with [`Context::compile_off_thread`].
    fn compile_bytes<'a>(
        &'a self,
        _cx: &'a Context,
        _name: &str,
        _bytes: &Bytes,
    ) -> Option<BoxFuture<'a, Result<Compiled>>> {
        None
    }

    /// Binds a contract, usually through `Context::bind_http`. There may have been no import.
    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding>;

    /// See [`Adapter::suspends_on_change`](sr_ports::Adapter::suspends_on_change).
    fn suspends_on_change(&self, tool: &ToolSpec) -> bool {
        tool.kind() == "mcp"
    }

    /// See [`Adapter::effect_of`](sr_ports::Adapter::effect_of).
    fn effect_of(&self, _endpoint: &Endpoint) -> Option<Effect> {
        None
    }
}

pub(crate) fn unrecognised(document: &Document, kinds: &str) -> Error {
    let help = match document.text().trim_start().chars().next() {
        _ if document.root().is_null() => "it is empty",
        Some('<') => "this is a web page; name the JSON or YAML document that it displays",
        _ => "name the API's own description, or set `kind` to say what this is",
    };
    let message = format!("{}: not a document of a known kind ({kinds})", document.name());
    Error::new(ErrorCode::InvalidDocument, message).with_help(help)
}
