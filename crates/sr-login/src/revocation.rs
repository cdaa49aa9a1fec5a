//! Token revocation (RFC 7009). The `oauth2` crate's own refuses plain HTTP, even on loopback.

use http::Method;
use http::header::{CONTENT_TYPE, HeaderValue};
use sr_model::{Result, Url};
use sr_transport::{Auth, Client, Credentials, Masker, Request, TrustedHeaders};

use crate::LoginSettings;
use crate::metadata::MAX_REPLY_BYTES;
use crate::record::Record;

/// `None` if there is nothing to revoke, or nowhere. A refresh token takes its access tokens along.
pub(crate) async fn revoke(
    client: &Client,
    record: &Record,
    settings: &LoginSettings,
) -> Option<Result<()>> {
    let (url, tokens) = record.server.revocation_url.as_ref().zip(record.tokens.as_ref())?;
    let mut form = match &tokens.refresh {
        Some(refresh) => vec![("token", refresh.as_str()), ("token_type_hint", "refresh_token")],
        None => vec![("token", tokens.access.as_str()), ("token_type_hint", "access_token")],
    };
    let (id, mut auth) = (record.client.id.as_str(), Auth::default());
    let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    match record.client.secret(settings) {
        Some(secret) if record.client.sends_secret_in_body(settings) => {
            form.extend([("client_id", id), ("client_secret", secret)]);
        }
        Some(secret) => auth = Auth::basic(encoded(id), encoded(secret)),
        None => form.push(("client_id", id)),
    }
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
    let secrets = Masker::default().with(record.secrets().iter().chain(&settings.client_secret));
    let sent = async {
        let credentials = Credentials::new(&TrustedHeaders::default(), &auth)?.masking(&secrets);
        let request = Request::new(Method::POST, &Url::parse(url)?)
            .header(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"))
            .body(body)
            .credentials(&credentials)
            .max_bytes(MAX_REPLY_BYTES);
        client.send(request).await?.success().map(drop)
    };
    Some(sent.await)
}
