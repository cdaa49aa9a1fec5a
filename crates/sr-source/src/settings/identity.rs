//! What identifies a source and a binding, without their credentials.

use std::borrow::Cow;
use std::path::Path;

use serde_json::json;
use sr_model::{Fingerprint, Url};
use sr_transport::{Masker, Secret, TrustedHeaders};

use crate::{NestedParams, SourceSettings};

/// Covers where the source is and how it is compiled. Rotating a credential leaves it alone.
pub(crate) fn of_source(settings: &SourceSettings) -> Fingerprint {
    digest(settings, |path| Some(path.to_string_lossy()))
}

/// The same without the paths of local files. How those are spelled depends on how the
/// configuration was named, and what the files say is in the contract's fingerprints.
pub(crate) fn of_source_anywhere(settings: &SourceSettings) -> Fingerprint {
    digest(settings, |_| None)
}

fn digest(settings: &SourceSettings, spell: fn(&Path) -> Option<Cow<'_, str>>) -> Fingerprint {
    let masker = masker(settings);
    let masked = |text: &str| masker.text(text).into_owned();
    let command = settings.command.iter().flatten().map(|word| masked(word.expose()));
    let mut outline = json!({
        "url": settings.url.as_ref().map(|url| masked(&url.to_string())),
        "file": settings.file.as_deref().and_then(spell),
        "command": command.collect::<Vec<_>>(),
        "kind": settings.kind,
        "external_refs": settings.external_refs,
        "brackets": settings.nested_params == NestedParams::Brackets,
        "allow_reserved": settings.allow_reserved,
    });
    let overlays: Vec<_> = settings.overlays.iter().filter_map(|it| spell(it)).collect();
    // These are left out while they are unused, so that stored identities stay.
    let later = [
        ("own", (!settings.own.is_empty()).then(|| json!(settings.own))),
        ("text", settings.text.as_ref().map(|it| json!(String::from_utf8_lossy(it)))),
        ("lenient", settings.lenient.then(|| json!(true))),
        ("overlays", (!overlays.is_empty()).then(|| json!(overlays))),
        ("ref_root", settings.ref_root.as_deref().and_then(spell).map(|it| json!(it))),
    ];
    if let Some(members) = outline.as_object_mut() {
        members.extend(later.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    }
    Fingerprint::of("source", &outline)
}

/// Takes credentials out of an identity. Locks and approvals store identities, so this must not
/// change. A variable in a URL's path stays in, since it may choose the destination.
pub(crate) fn masker(settings: &SourceSettings) -> Masker {
    let urls = settings.url.iter().chain(&settings.base_url).chain(settings.auth.token_url());
    let values: Vec<_> = urls.flat_map(Secret::in_query).collect();
    Masker::default().with(values.iter().chain(&settings.secrets))
}

/// The named values that go with each call, and that an identity may leave out as secret.
pub(crate) fn unidentified_values(settings: &SourceSettings) -> impl Iterator<Item = (&str, &str)> {
    let holders = settings.credentials_by_principal.iter().map(|holder| &holder.trusted_headers);
    let headers = holders.chain([&settings.trusted_headers]).flat_map(TrustedHeaders::iter);
    let variables = settings.env.iter().map(|(name, value)| (name.as_str(), value));
    let queries = settings.url.iter().chain(&settings.base_url).filter_map(Url::query);
    let pairs = queries.flat_map(|query| query.split('&')).filter_map(|pair| pair.split_once('='));
    // An identity does not list a program's variables, so even having none is a setting.
    let program = settings.command.as_ref().map(|_| ("command", ""));
    headers.chain(variables).map(|(name, value)| (name, value.expose())).chain(pairs).chain(program)
}
