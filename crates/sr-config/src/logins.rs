//! A source's `auth.login` and `auth.exchange`.

use std::sync::Arc;

use schemarouter::{Auth, SourceSettings};
use serde_json::{Map, Value};
use sr_console::ConnectLinks;
use sr_login::{ExchangeSettings, Login};
use sr_model::{Result, text::pointer_token};
use sr_tokens::TokenStore;

use crate::decode::{Decoder, enable_if_bare, keys_of};
use crate::{Config, invalid_config, source};

/// The keys of a login or an exchange whose values are no credentials, even from a variable.
/// Masking them would hide the service's own address in its replies.
const PLAIN_KEYS: &[&str] = &["audience", "issuer", "redirect_url", "resource", "scopes"];

impl Config {
    /// The login of a source that has `auth.login`.
    pub fn login(&self, source: &str) -> Option<&Login> {
        self.logins.get(source)
    }
}

/// Decodes a source's entry, and makes its calls use its login or exchange. With the `links` of a
/// console, each caller has a login of their own.
pub(crate) fn decode_source(
    decoder: &Decoder,
    name: &str,
    mut entry: Map<String, Value>,
    own_keys: &[&str],
    tokens: impl FnOnce() -> Result<Arc<dyn TokenStore>>,
    links: Option<&ConnectLinks>,
) -> Result<(SourceSettings, Option<Login>)> {
    let pointer = format!("/sources/{}/auth", pointer_token(name));
    let (mut login, mut exchange) = (None, None);
    if let Some(Value::Object(auth)) = entry.get_mut("auth") {
        decoder.check_keys(
            &pointer,
            auth,
            &[keys_of::<Auth>(), &["login", "exchange"]].concat(),
        )?;
        enable_if_bare(auth, "login");
        (login, exchange) = (auth.shift_remove("login"), auth.shift_remove("exchange"));
    }
    let mut settings = source::decode(decoder, name, entry, own_keys)?;
    let refuse = |why: &str| Err(decoder.error_at(&pointer, invalid_config(why)));
    let (key, value) = match (login, exchange) {
        (None, None) => return Ok((settings, None)),
        (Some(_), Some(_)) => return refuse("choose one of `login` and `exchange`"),
        _ if settings.command.is_some() => return refuse("a program takes no bearer token"),
        (Some(login), None) => ("login", login),
        (None, Some(exchange)) => ("exchange", exchange),
    };
    let pointer = format!("{pointer}/{key}");
    settings.secrets.retain(|secret| !is_plain(decoder, &pointer, secret.expose()));
    let located = |error| decoder.error_at(&pointer, error);
    if key == "exchange" {
        let exchange: ExchangeSettings = decoder.decode(&pointer, value)?;
        exchange.attach(&mut settings).map_err(located)?;
        return Ok((settings, None));
    }
    let store = tokens().map_err(located)?;
    let login = Login::new(decoder.decode(&pointer, value)?, &settings, store).map_err(located)?;
    match links.filter(|_| !login.is_shared()).cloned() {
        Some(links) => {
            let name = name.to_owned();
            login.attach_personal(&mut settings, move |caller| links.url(&name, caller));
        }
        None => login.attach(&mut settings),
    }
    Ok((settings, Some(login)))
}

/// Whether every variable with this value stands in a plain key below `pointer`, or gives the
/// origin of a URL there.
fn is_plain(decoder: &Decoder, pointer: &str, value: &str) -> bool {
    let is_origin = value.contains("://") && value.trim_end_matches('/').matches('/').count() == 2;
    let uses = decoder.expansions.iter().filter(|expansion| expansion.value == value);
    let mut keys = uses.filter(|it| !it.pointer.ends_with("url") || !is_origin).map(|expansion| {
        expansion.pointer.strip_prefix(pointer).and_then(|rest| rest.split('/').nth(1))
    });
    keys.all(|key| key.is_some_and(|key| PLAIN_KEYS.contains(&key)))
}
