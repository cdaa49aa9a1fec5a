//! What in a source's settings is secret, and what identifies the source without it.

use serde_json::json;
use sr_model::{Fingerprint, Url};
use sr_transport::{Masker, Secret};

use crate::{NestedParams, SourceSettings};

/// Covers where the source is and how it is compiled. Rotating a credential leaves it alone.
pub(crate) fn of_source(settings: &SourceSettings) -> Fingerprint {
    let masker = masker(settings);
    let masked = |text: &str| masker.text(text).into_owned();
    let command = settings.command.iter().flatten().map(|word| masked(word.expose()));
    let outline = json!({
        "url": settings.url.as_ref().map(|url| masked(&url.to_string())),
        "file": settings.file.as_ref().map(|path| path.to_string_lossy()),
        "command": command.collect::<Vec<_>>(),
        "kind": settings.kind,
        "external_refs": settings.external_refs,
        "brackets": settings.nested_params == NestedParams::Brackets,
        "allow_reserved": settings.allow_reserved,
    });
    Fingerprint::of("source", &outline)
}

/// Masks the secrets that are not headers or `auth`: registered ones, and query values.
pub(crate) fn masker(settings: &SourceSettings) -> Masker {
    let urls = settings.url.iter().chain(&settings.base_url).chain(settings.auth.token_url());
    let values: Vec<_> = urls.flat_map(query_values).collect();
    Masker::default().with(values.iter().chain(&settings.secrets))
}

/// Masks what a document's server is told, and so may echo.
///
/// Other secrets are left out: a tenant's name in a trusted header must not alter a contract.
pub(crate) fn document_masker(settings: &SourceSettings) -> Masker {
    let is_sent = |secret: &&Secret| {
        settings.schema_headers.hold(secret)
            || settings
                .url
                .as_ref()
                .and_then(Url::query)
                .is_some_and(|q| q.contains(secret.expose()))
    };
    let values: Vec<_> = settings.url.iter().flat_map(query_values).collect();
    Masker::default().with(values.iter().chain(settings.secrets.iter().filter(is_sent)))
}

fn query_values(url: &Url) -> impl Iterator<Item = Secret> {
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value).into())
}
