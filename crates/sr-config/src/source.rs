//! One entry under `sources`.

use schemarouter::{Secret, SourceSettings, ToolOptions};
use serde_json::{Map, Value};
use sr_model::{Result, ToolSpec, text::pointer_token};

use crate::decode::{Decoder, enable_if_bare, keys_of};

/// The keys below which a substituted variable is, or is part of, a credential.
const CREDENTIAL_KEYS: &[&str] = &[
    "auth",
    "command",
    "credentials_by_principal",
    "env",
    "proxy",
    "schema_headers",
    "settings",
    "trusted_headers",
];

/// An entry holds both how to reach a source and what the router applies to it.
pub(crate) fn decode(
    decoder: &Decoder,
    name: &str,
    mut entry: Map<String, Value>,
    own_keys: &[&str],
) -> Result<SourceSettings> {
    enable_if_bare(&mut entry, "watch");
    let pointer = format!("/sources/{}", pointer_token(name));
    ToolSpec::check_name(name).map_err(|error| decoder.error_at(&pointer, error))?;
    let option_keys = option_keys();
    let known = [keys_of::<SourceSettings>(), option_keys, own_keys, &["plugin"]].concat();
    decoder.check_keys(&pointer, &entry, &known)?;
    let own = own_keys.iter().filter_map(|key| entry.remove_entry(*key)).collect();

    let (mut options, reach): (Map<_, _>, Map<_, _>) =
        entry.into_iter().partition(|(key, _)| option_keys.contains(&key.as_str()));
    let mut settings: SourceSettings = decoder.decode(&pointer, reach.into())?;
    settings.name = name.to_owned();
    settings.own = own;
    if settings.lenient {
        options.entry("responses").or_insert_with(|| "warn".into());
    }
    settings.options = decoder.decode(&pointer, options.into())?;
    settings.secrets = substituted(decoder, &pointer, CREDENTIAL_KEYS);
    settings.url_variables = substituted(decoder, &pointer, &["url", "base_url"]);
    Ok(settings)
}

/// The keys of what the router applies, whatever serves the source.
pub(crate) fn option_keys() -> &'static [&'static str] {
    keys_of::<ToolOptions>()
}

/// The values of the variables at or below these keys of a source.
fn substituted(decoder: &Decoder, source: &str, keys: &[&str]) -> Vec<Secret> {
    let is_wanted = |pointer: &str| {
        let key = pointer.strip_prefix(source)?.strip_prefix('/')?.split('/').next()?;
        Some(keys.contains(&key))
    };
    let expansions = decoder.expansions.iter();
    let secret = expansions.filter(|expansion| is_wanted(&expansion.pointer) == Some(true));
    secret.map(|expansion| expansion.value.as_str().into()).collect()
}
