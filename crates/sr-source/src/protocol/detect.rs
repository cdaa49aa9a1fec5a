//! A protocol that picks among others.

use serde_json::Value;
use sr_model::wire::Bytes;
use sr_model::{Compiled, Effect, Endpoint, Error, ErrorCode, Result, ToolSpec};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;

use crate::protocol::unrecognised;
use crate::{Context, Protocol, SourceSettings};

/// Picks a protocol by the `kind` setting, else by the location, else by the document's bytes
/// or content; that is fetched only once. The first protocol that fits wins.
pub struct Detect {
    protocols: Vec<Box<dyn Protocol>>,
    kinds: String,
}

impl Detect {
    /// Picks among `protocols`.
    pub fn new(protocols: Vec<Box<dyn Protocol>>) -> Self {
        let kinds: Vec<_> = protocols.iter().map(|protocol| protocol.kind()).collect();
        Self { kinds: kinds.join(", "), protocols }
    }

    fn find(&self, fits: impl Fn(&dyn Protocol) -> bool) -> Option<&dyn Protocol> {
        self.protocols.iter().map(Box::as_ref).find(|&protocol| fits(protocol))
    }
}

impl Protocol for Detect {
    fn kind(&self) -> &str {
        &self.kinds
    }

    fn serves(&self, kind: &str) -> bool {
        self.find(|protocol| protocol.serves(kind)).is_some()
    }

    fn own_keys(&self) -> Vec<&'static str> {
        self.protocols.iter().flat_map(|protocol| protocol.own_keys()).collect()
    }

    fn claims(&self, settings: &SourceSettings) -> bool {
        self.find(|protocol| protocol.claims(settings)).is_some()
    }

    fn recognises(&self, root: &Value) -> bool {
        self.find(|protocol| protocol.recognises(root)).is_some()
    }

    fn import<'a>(
        &'a self,
        cx: &'a Context,
        cached: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        let chosen = match &cx.settings().kind {
            Some(kind) => self.find(|protocol| protocol.serves(kind)),
            None => self.find(|protocol| protocol.claims(cx.settings())),
        };
        match chosen {
            Some(protocol) => protocol.import(cx, cached),
            None => Box::pin(cx.import_document(self, cached)),
        }
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        match self.find(|protocol| protocol.recognises(document.root())) {
            Some(protocol) => protocol.compile(cx, document),
            None => Box::pin(std::future::ready(Err(unrecognised(&document, &self.kinds)))),
        }
    }

    fn compile_bytes<'a>(
        &'a self,
        cx: &'a Context,
        name: &str,
        bytes: &Bytes,
    ) -> Option<BoxFuture<'a, Result<Compiled>>> {
        self.protocols.iter().find_map(|protocol| protocol.compile_bytes(cx, name, bytes))
    }

    fn suspends_on_change(&self, tool: &ToolSpec) -> bool {
        self.find(|it| it.serves(tool.kind())).is_none_or(|it| it.suspends_on_change(tool))
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        self.find(|it| it.serves(endpoint.tool().kind()))?.effect_of(endpoint)
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        let protocol = self.find(|protocol| protocol.serves(tool.kind())).ok_or_else(|| {
            let message = format!("no enabled adapter calls a contract of kind {:?}", tool.kind());
            Error::new(ErrorCode::Unsupported, message)
        })?;
        cx.settings().check_own_keys(protocol)?;
        protocol.bind(cx, tool)
    }
}
