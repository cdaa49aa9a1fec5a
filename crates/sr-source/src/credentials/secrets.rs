//! Which values of a source's settings are masked, beside its headers and `auth`.

use sr_model::{Origin, Url};
use sr_transport::{Masker, Secret};

use crate::SourceSettings;

/// Letters alone, up to this many, make a word of a path and not a key.
const LONGEST_WORD: usize = 13;
/// A shorter run of letters and digits is no key.
const SHORTEST_KEY: usize = 8;

/// Masks registered secrets, query values, and what variables put into the paths of URLs.
/// An origin is never masked.
pub(crate) fn masker(settings: &SourceSettings) -> Masker {
    let urls = || settings.url.iter().chain(&settings.base_url);
    let mut values: Vec<_> = urls().flat_map(Secret::in_query).collect();
    for variable in &settings.url_variables {
        values.extend(secrets_in(variable, urls()));
    }
    // A variable in a token URL is registered like any other under `auth`.
    let all_auth = settings.credentials_by_principal.iter().map(|entry| &entry.auth);
    let token_urls: Vec<_> = all_auth.chain([&settings.auth]).flat_map(|a| a.token_url()).collect();
    for secret in &settings.secrets {
        values.extend(secrets_in(secret, token_urls.iter().copied()));
    }
    Masker::default().with(&values)
}

/// Masks what a document's server is told, and so may echo.
///
/// Other secrets are left out: a tenant's name in a trusted header must not alter a contract.
pub(crate) fn document_masker(settings: &SourceSettings) -> Masker {
    let query = settings.url.as_ref().and_then(Url::query).unwrap_or_default();
    let is_sent =
        |secret: &&Secret| settings.schema_headers.hold(secret) || query.contains(secret.expose());
    let sent = settings.secrets.iter().chain(&settings.url_variables).filter(is_sent);
    let mut values = PathKeys::of(settings).0;
    values.extend(settings.url.iter().flat_map(Secret::in_query).chain(sent.cloned()));
    Masker::default().with(&values)
}

/// The secrets in the path of a document's URL, in their order there.
///
/// A document may repeat them in its servers and paths. They are masked in the contract, and put
/// back when a call is made.
pub(crate) struct PathKeys(Vec<Secret>);

impl PathKeys {
    pub(crate) fn of(settings: &SourceSettings) -> Self {
        let Some(url) = &settings.url else { return Self(Vec::new()) };
        let mut keys = Vec::new();
        for value in settings.url_variables.iter().chain(&settings.secrets) {
            match after_origin(value.expose(), url.origin()) {
                Some(rest) => keys.extend(segments(rest).filter(|segment| is_key(segment))),
                None => keys.extend(segments(value.expose())),
            }
        }
        keys.retain(|key| key.len() >= SHORTEST_KEY && url.path().contains(key));
        keys.sort_by_key(|key| url.path().find(key));
        keys.dedup();
        Self(keys.into_iter().map(Secret::from).collect())
    }

    /// `text` with the keys in place of its masks, in the segments where `declared` has one.
    /// So a caller's argument never turns into a key.
    #[cfg(feature = "http")]
    pub(crate) fn restore(&self, text: &str, declared: &str) -> String {
        use sr_transport::MASK;

        let Some(last) = self.0.last().filter(|_| declared.contains(MASK)) else {
            return text.to_owned();
        };
        let (mut keys, mut declared) = (self.0.iter(), declared.split('/'));
        let restored = text.split('/').map(|segment| match declared.next() {
            Some(template) if template.contains(MASK) => {
                segment.replacen(MASK, keys.next().unwrap_or(last).expose(), 1)
            }
            _ => segment.to_owned(),
        });
        restored.collect::<Vec<_>>().join("/")
    }
}

/// What is secret in a value that may be part of one of `urls`.
fn secrets_in<'a>(value: &Secret, mut urls: impl Iterator<Item = &'a Url>) -> Vec<Secret> {
    let text = value.expose().trim();
    let is_word = |path: &str| path.len() <= LONGEST_WORD && path.chars().all(char::is_alphabetic);
    let mut is_in_path = false;
    let rest = urls.find_map(|url| {
        is_in_path |= url.path().contains(text.trim_matches('/'));
        after_origin(text, url.origin())
    });
    let whole = match rest {
        Some(rest) => rest.split('?').next().map(|path| path.trim_matches('/')),
        None if is_in_path => Some(text.trim_matches('/')),
        None => return vec![value.clone()],
    };
    // A variable that holds a whole URL says nothing about which part is the key.
    let whole = whole.filter(|path| rest.is_none() || !is_word(path));
    let keys = segments(rest.unwrap_or(text)).filter(|segment| is_key(segment));
    keys.chain(whole).map(Secret::from).collect()
}

/// The path and query in a value that gives all or part of `origin`.
fn after_origin<'a>(value: &'a str, origin: &Origin) -> Option<&'a str> {
    let value = value.trim();
    let value = value.split_once("://").map_or(value, |(_, rest)| rest);
    let (authority, rest) = value.split_at(value.find(['/', '?']).unwrap_or(value.len()));
    let (whole, given) = (format!("{}:{}", origin.host(), origin.port()), authority.to_lowercase());
    let fits = match rest {
        "" => whole.contains(&given),
        _ => whole.ends_with(&given) || origin.host().ends_with(&given),
    };
    (fits && !given.is_empty()).then_some(rest)
}

fn segments(text: &str) -> impl Iterator<Item = &str> {
    text.trim().split('?').next().unwrap_or_default().split('/')
}

/// Whether a segment has a long run of letters and digits that is neither a word nor a version.
fn is_key(segment: &str) -> bool {
    let is_word = |run: &str| run.len() <= LONGEST_WORD && run.chars().all(char::is_alphabetic);
    let is_version =
        |run: &str| run.starts_with('v') && ["alpha", "beta"].iter().any(|w| run.contains(w));
    let mut runs = segment.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= SHORTEST_KEY && !is_word(run) && !is_version(run))
}
