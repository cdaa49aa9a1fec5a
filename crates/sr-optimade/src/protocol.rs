//! OPTIMADE as a kind of source: `/info`, then `/info/TYPE` for each entry type.

use serde_json::Value;
use sr_http::{Context, Protocol};
use sr_model::{Compiled, Effect, Endpoint, Error, ErrorCode, Result, ToolSpec, Url};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;

use crate::KIND;
use crate::codec::JsonApi;
use crate::contract::Contract;
use crate::info::{Info, index_refusal};

/// An OPTIMADE database. Give `Source::url` its base URL, with or without `/v1` and `/info`.
pub type Source = sr_http::Source<Optimade>;

/// The OPTIMADE protocol, version 1.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Optimade;

impl Protocol for Optimade {
    fn kind(&self) -> &str {
        KIND
    }

    fn recognises(&self, root: &Value) -> bool {
        Info::recognise(root).is_some()
    }

    /// An unchanged `/info` says nothing about the properties, so no import is conditional.
    fn import<'a>(
        &'a self,
        cx: &'a Context,
        _: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        Box::pin(async move {
            let info = Database::of(cx)?.read("info").await?;
            import(cx, &info).await.map(Import::from)
        })
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        Box::pin(async move { import(cx, document.root()).await })
    }

    fn effect_of(&self, _: &Endpoint) -> Option<Effect> {
        Some(Effect::ReadOnly)
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        cx.bind_http_at(tool, JsonApi, &Database::of(cx)?.base.parse()?)
    }
}

async fn import(cx: &Context, info: &Value) -> Result<Compiled> {
    if !cx.settings().overlays.is_empty() {
        let message = "an OPTIMADE database has no one document for `overlays` to correct";
        return Err(Error::new(ErrorCode::InvalidConfig, message));
    }
    let (database, info) = (Database::of(cx)?, Info::read(info)?);
    if info.is_index() {
        return Err(index_refusal(database.read("links").await));
    }
    let (entry_types, limit) = (info.entry_types(), cx.limits().max_ref_documents);
    if entry_types.len() > limit {
        return Err(Error::limit("the number of entry types", limit, "max_ref_documents"));
    }
    let mut contract = Contract::new(&cx.settings().name, &info);
    for entry_type in entry_types {
        let described = database.describe(entry_type).await;
        match described.and_then(|entry_info| contract.add(entry_type, &entry_info)) {
            Err(error) if is_lasting_and_local(&error) => contract.skip(entry_type, &error),
            added => added?,
        }
    }
    contract.finish()
}

/// A passing failure must not look like a withdrawn entry type, and a limit stops the whole import.
fn is_lasting_and_local(error: &Error) -> bool {
    !error.is_transient()
        && matches!(error.code(), ErrorCode::UpstreamError | ErrorCode::InvalidDocument)
}

struct Database<'c> {
    cx: &'c Context,
    /// The versioned base URL, without a final slash.
    base: String,
    /// The source URL's query, with its `?`. It goes with requests for descriptions only.
    query: String,
}

impl<'c> Database<'c> {
    fn of(cx: &'c Context) -> Result<Self> {
        let message = "an OPTIMADE source needs the `url` of a database";
        let url = cx
            .settings()
            .url
            .as_ref()
            .ok_or_else(|| Error::new(ErrorCode::InvalidConfig, message))?;
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self { cx, base: versioned_base(url), query })
    }

    async fn read(&self, path: &str) -> Result<Value> {
        let url = format!("{}/{path}{}", self.base, self.query).parse()?;
        self.cx.fetch(&url).await.map(Document::into_root)
    }

    async fn describe(&self, entry_type: &str) -> Result<Value> {
        // The name is the database's own text, and is about to become a path.
        let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if entry_type.is_empty() || !entry_type.chars().all(is_safe) {
            return Err(Error::new(ErrorCode::InvalidDocument, "its name is not an identifier"));
        }
        self.read(&format!("info/{entry_type}")).await
    }
}

/// Every database must answer under `/v1`; one need not answer without a version.
fn versioned_base(url: &Url) -> String {
    let path = url.path().trim_end_matches('/');
    let version = path.rsplit_once("/v").map(|(_, version)| version);
    let is_versioned =
        version.is_some_and(|version| version.split('.').all(|part| part.parse::<u32>().is_ok()));
    match path.strip_suffix("/info") {
        Some(base) => format!("{}{base}", url.origin()),
        None if is_versioned => format!("{}{path}", url.origin()),
        None => format!("{}{path}/v1", url.origin()),
    }
}
