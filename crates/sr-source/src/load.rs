//! Loads a source's document and hands it to a protocol.

mod bundle;
mod overlay;
pub(crate) mod progress;
mod read;
mod refusal;

use std::path::Path;

use sr_model::wire::Bytes;
use sr_model::{Compiled, Result, Url};
use sr_ports::{CacheValidators, Import, Imported};
use sr_resolve::{Bundle, Document, Location};
use sr_transport::header::{ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use sr_transport::{HeaderMap, HeaderValue, Response, StatusCode};

use crate::load::read::{Bound, get, off_thread, off_thread_with, read_file, unreadable};
use crate::load::refusal::{check_not_a_page, successful};
use crate::protocol::unrecognised;
use crate::settings::identity;
use crate::settings::invalid_config;
use crate::{Context, Progress, Protocol};

impl Context {
    /// Reads the source's `url`, `file` or `text` and has `protocol` compile it, unless the server
    /// confirms `cached`. This is what [`Protocol::import`] does by default.
    pub async fn import_document<P: Protocol + ?Sized>(
        &self,
        protocol: &P,
        cached: Option<&CacheValidators>,
    ) -> Result<Import> {
        let settings = self.settings();
        let (name, bytes, validators) = match (&settings.url, &settings.file, &settings.text) {
            (Some(url), ..) => {
                let Some(reply) = self.get_if_changed(url, cached).await? else {
                    return Ok(Import::Unchanged);
                };
                (self.name_of(url), reply.body().clone(), self.validators(&reply))
            }
            (None, Some(path), _) => (path.display().to_string(), self.open(path).await?, None),
            (None, None, Some(text)) => {
                Bound::document(self).check(text)?;
                (settings.name.clone(), text.clone(), None)
            }
            (None, None, None) => {
                return Err(invalid_config("this kind of source needs `url` or `file`"));
            }
        };
        let mut imported = Imported::from(self.compile(protocol, name, bytes).await?);
        imported.validators = validators;
        Ok(Import::Fresh(imported))
    }

    async fn compile<P: Protocol + ?Sized>(
        &self,
        protocol: &P,
        name: String,
        bytes: Bytes,
    ) -> Result<Compiled> {
        if let Some(compiling) = protocol.compile_bytes(self, &name, &bytes) {
            if !self.settings().overlays.is_empty() {
                return Err(invalid_config("`overlays` apply only to JSON and YAML documents"));
            }
            return compiling.await;
        }
        let document = self.apply_overlays(self.parse_document(name, bytes).await?).await?;
        // With an explicit `kind`, the protocol's own complaint is the more precise one.
        if self.settings().kind.is_none() && !protocol.recognises(document.root()) {
            return Err(unrecognised(&document, protocol.kind()));
        }
        protocol.compile(self, document).await
    }

    /// Runs `compile` on a thread where it holds up no call.
    pub async fn compile_off_thread(
        &self,
        compile: impl FnOnce() -> Result<Compiled> + Send + 'static,
    ) -> Result<Compiled> {
        self.report(Progress::Compiling);
        off_thread(compile).await
    }

    /// Gathers what the source's document refers to, if `external_refs` is on, and runs `compile`
    /// on a thread where it holds up no call.
    pub async fn compile_bundle(
        &self,
        document: Document,
        compile: impl FnOnce(&Bundle) -> Result<Compiled> + Send + 'static,
    ) -> Result<Compiled> {
        let location = self.found_at().or_else(|| self.settings().url.clone().map(Location::Url));
        let bundle = match location {
            Some(first) if self.settings().external_refs => {
                bundle::gather(self, document, &first).await?
            }
            Some(first) => off_thread(move || Bundle::single(document, &first)).await?,
            None => Bundle::local(document),
        };
        self.report(Progress::Compiling);
        off_thread_with(bundle.lenient(self.settings().lenient), compile).await
    }

    /// Reads one more document from the source's own origin, with its schema headers and limits.
    pub async fn fetch(&self, url: &Url) -> Result<Document> {
        let bytes = self.fetch_bytes(url).await?.body().clone();
        self.parse_document(self.name_of(url), bytes).await
    }

    /// As [`Context::fetch`], for a document that is neither JSON nor YAML.
    pub async fn fetch_bytes(&self, url: &Url) -> Result<Response> {
        let reply = get(self, url, Bound::document(self), HeaderMap::new()).await;
        reply.and_then(successful).map_err(|error| error.context(self.name_of(url)))
    }

    async fn get_if_changed(
        &self,
        url: &Url,
        cached: Option<&CacheValidators>,
    ) -> Result<Option<Response>> {
        let conditions = cached.map(|cached| self.conditions(cached)).unwrap_or_default();
        let is_conditional = !conditions.is_empty();
        let named = |error: sr_model::Error| error.context(self.name_of(url));
        let reply = get(self, url, Bound::document(self), conditions).await.map_err(named)?;
        let is_unchanged = is_conditional && reply.status() == StatusCode::NOT_MODIFIED;
        let found_at = reply.redirected_to().unwrap_or(url).clone();
        let reply = if is_unchanged { None } else { Some(successful(reply).map_err(named)?) };
        self.set_found_at(Location::Url(found_at));
        Ok(reply)
    }

    /// Validators speak for one document only, not for its overlays or what it refers to, and the
    /// source's identity leaves query values out.
    fn can_revalidate(&self) -> bool {
        let settings = self.settings();
        !settings.external_refs
            && settings.overlays.is_empty()
            && settings.url.as_ref().is_some_and(|url| url.query().is_none())
    }

    fn conditions(&self, cached: &CacheValidators) -> HeaderMap {
        if !self.can_revalidate() || cached.source != identity::of_source(self.settings()) {
            return HeaderMap::new();
        }
        [(IF_NONE_MATCH, &cached.etag), (IF_MODIFIED_SINCE, &cached.last_modified)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, HeaderValue::from_str(value.as_ref()?).ok()?)))
            .collect()
    }

    fn validators(&self, reply: &Response) -> Option<CacheValidators> {
        let [etag, modified] =
            [ETAG, LAST_MODIFIED].map(|name| reply.header(name).map(String::from));
        (self.can_revalidate() && (etag.is_some() || modified.is_some()))
            .then(|| CacheValidators::new(identity::of_source(self.settings()), etag, modified))
    }

    /// A file that is missing may be back later, so its failure is transient.
    async fn open(&self, path: &Path) -> Result<Bytes> {
        let (name, path, bound) =
            (path.display().to_string(), path.to_owned(), Bound::document(self));
        let read = off_thread(move || {
            let bytes = read_file(&path, bound)?;
            // A pipe has no canonical path.
            let real = path.canonicalize().or_else(|_| std::path::absolute(&path));
            Ok((real.map_err(unreadable)?, bytes))
        });
        let (real, bytes) = read.await.map_err(|error| error.context(&name).transient(None))?;
        self.set_found_at(Location::File(real));
        Ok(bytes)
    }

    /// Parses JSON or YAML that a protocol got in its own way, within the source's limits and where
    /// it holds up no call. `name` appears in messages.
    pub async fn parse_document(&self, name: String, bytes: Bytes) -> Result<Document> {
        self.report(Progress::Parsing);
        check_not_a_page(&bytes).map_err(|error| error.context(&name))?;
        let limits = *self.limits();
        off_thread(move || Document::parse(&name, bytes, &limits)).await
    }

    fn name_of(&self, url: &Url) -> String {
        self.masker().text(&url.to_string()).into_owned()
    }
}
