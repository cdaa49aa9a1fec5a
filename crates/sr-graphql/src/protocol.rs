//! GraphQL as a kind of source: a service that answers introspection, or a schema in a document.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use sr_http::{Context, Protocol, SourceSettings};
use sr_model::wire::Bytes;
use sr_model::{
    Compiled, Effect, Endpoint, Error, ErrorCode, Finding, Limits, Result, ToolSpec, Url,
};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;

use crate::codec::Operations;
use crate::query::is_mutation;
use crate::read::{looks_like_sdl, schema_in};
use crate::{KIND, SchemaDocument, introspect};

const OPERATIONS_FILE: &str = "operations_file";
const SDL_SUFFIXES: [&str; 4] = [".graphql", ".graphqls", ".gql", ".sdl"];

/// A source of GraphQL queries and mutations. Start one with `Source::url` or `Source::file`.
pub type Source = sr_http::Source<GraphQl>;

/// The GraphQL protocol. Its own setting `operations_file` names a file of saved operations.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GraphQl;

#[derive(Deserialize)]
struct OwnSettings {
    operations_file: Option<PathBuf>,
}

impl Protocol for GraphQl {
    fn kind(&self) -> &str {
        KIND
    }

    fn own_keys(&self) -> Vec<&'static str> {
        vec![OPERATIONS_FILE]
    }

    fn claims(&self, settings: &SourceSettings) -> bool {
        let is_usual = |url: &Url| url.path().trim_end_matches('/').ends_with("/graphql");
        settings.url.as_ref().is_some_and(is_usual) || settings.own.contains_key(OPERATIONS_FILE)
    }

    fn recognises(&self, root: &Value) -> bool {
        schema_in(root).is_some()
    }

    fn import<'a>(
        &'a self,
        cx: &'a Context,
        cached: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        Box::pin(async move {
            let settings = cx.settings();
            let Some(url) = service(settings) else {
                // That the schema is unchanged says nothing of the operations.
                let cached = cached.filter(|_| !settings.own.contains_key(OPERATIONS_FILE));
                return cx.import_document(self, cached).await;
            };
            // It carries the credentials of calls, so it goes where calls go.
            let url = settings.base_url.as_ref().unwrap_or(url);
            let name = cx.masker().text(&url.to_string()).into_owned();
            let reply = introspect::fetch(cx, url).await.map_err(|error| error.context(&name))?;
            let document = cx.parse_document(name, reply).await?;
            self.compile(cx, cx.apply_overlays(document).await?).await.map(Import::from)
        })
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        Box::pin(compile(cx, move |_| SchemaDocument::from_introspection(&document)))
    }

    fn compile_bytes<'a>(
        &'a self,
        cx: &'a Context,
        name: &str,
        bytes: &Bytes,
    ) -> Option<BoxFuture<'a, Result<Compiled>>> {
        let content = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        let is_json_or_page = content.starts_with(b"{") || content.starts_with(b"<");
        let is_named = cx.settings().kind.is_some() || has_sdl_suffix(name.split('?').next()?);
        let (name, bytes) = (name.to_owned(), bytes.clone());
        let is_sdl =
            !is_json_or_page && !name.ends_with(".json") && (is_named || looks_like_sdl(&bytes));
        let parse = move |limits: &Limits| SchemaDocument::parse(&name, &bytes, limits);
        is_sdl.then(|| Box::pin(compile(cx, parse)) as _)
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        Some(if is_mutation(endpoint) { Effect::Mutating } else { Effect::ReadOnly })
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        let codec = Operations { has_destination: has_destination(cx.settings()) };
        match service(cx.settings()) {
            Some(url) => cx.bind_http_at(tool, codec, url),
            None => cx.bind_http(tool, codec),
        }
    }
}

fn has_destination(settings: &SourceSettings) -> bool {
    settings.base_url.is_some() || service(settings).is_some()
}

/// The source's URL, unless that names a document. Shopify's service is at `graphql.json`.
fn service(settings: &SourceSettings) -> Option<&Url> {
    settings.url.as_ref().filter(|url| {
        let path = url.path();
        !has_sdl_suffix(path) && (!path.ends_with(".json") || path.ends_with("/graphql.json"))
    })
}

fn has_sdl_suffix(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SDL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

async fn compile(
    cx: &Context,
    read: impl FnOnce(&Limits) -> Result<SchemaDocument> + Send + 'static,
) -> Result<Compiled> {
    let OwnSettings { operations_file } = cx.own_settings()?;
    let operations = operations_file.map(|path| cx.settings().folder.join(path));
    let (name, limits) = (cx.settings().name.clone(), *cx.limits());
    let compiled = cx.compile_off_thread(move || {
        let mut schema = read(&limits)?;
        if let Some(path) = operations {
            let (file, bytes) = (path.display().to_string(), read_operations(&path)?);
            schema = schema.with_operations(&file, &bytes, &Limits::LARGE)?;
        }
        schema.compile(&name, &limits)
    });
    let mut compiled = compiled.await?;
    if !has_destination(cx.settings()) {
        let message = "a schema names no server; calls need `base_url` or `--base-url`";
        compiled.findings.push(Finding::new(sr_http::codes::UNAPPROVED_SERVER, "", message));
    }
    Ok(compiled)
}

/// The file is part of the configuration, and has the limits of a local one.
fn read_operations(path: &Path) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), Limits::LARGE.max_document_bytes as u64 + 1);
    File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)).map_err(|why| {
        let message = format!("`{OPERATIONS_FILE}`: {} cannot be read: {why}", path.display());
        Error::new(ErrorCode::InvalidConfig, message)
    })?;
    Ok(bytes)
}
