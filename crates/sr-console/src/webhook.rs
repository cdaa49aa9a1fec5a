//! Announces a parked call to a URL, signed as the Standard Webhooks specification says.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderValue, Method, StatusCode};
use ring::hmac;
use serde::Deserialize;
use serde_json::json;
use sr_model::{Result, Url};
use sr_ports::stores::ParkedCall;
use sr_toolbox::ParkingListener;
use sr_transport::{Client, Request, Secret, TlsSettings};
use tokio::sync::Semaphore;

use crate::access::rights::routes_of;
use crate::{ConnectLinks, ROOT, invalid_config, now_seconds, require_private};

const LEAST_KEY_BYTES: usize = 24;
/// The pause before each attempt.
const PAUSES: [u64; 4] = [0, 1, 5, 30];
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 64 << 10;
/// Announcements that are not delivered yet, and those of them that are being sent.
const MAX_QUEUED: usize = 1000;
const MAX_SENDING: usize = 8;

/// The `webhook` section of a configuration.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WebhookSettings {
    /// Where announcements go: HTTPS, or loopback.
    pub url: Url,
    /// The key of their signatures: `whsec_` and base64, or else the bytes of the text.
    pub secret: Secret,
    /// An extra CA certificate to trust, or a client certificate.
    #[serde(default)]
    pub tls: TlsSettings,
}

struct Webhook {
    client: Client,
    url: Url,
    key: hmac::Key,
    sending: Semaphore,
}

impl WebhookSettings {
    /// Reads relative paths from `folder`, as a configuration file means them.
    #[must_use]
    pub fn relative_to(self, folder: &Path) -> Self {
        Self { tls: self.tls.relative_to(folder), ..self }
    }

    /// For a gateway's settings. With a console, each announcement links to its call there.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn listener(&self, console: Option<&ConnectLinks>) -> Result<ParkingListener> {
        require_private("webhook.url", &self.url)?;
        let webhook = Arc::new(Webhook {
            client: Client::builder().tls(self.tls.clone()).build()?,
            url: self.url.clone(),
            key: self.key()?,
            sending: Semaphore::new(MAX_SENDING),
        });
        let origin = console.map(|links| links.origin().to_owned());
        let queue = Arc::new(Semaphore::new(MAX_QUEUED));
        Ok(ParkingListener::new(move |call| {
            let Ok(place) = Arc::clone(&queue).try_acquire_owned() else {
                return tracing::warn!(approval_id = call.id, "the webhook's queue is full");
            };
            let (webhook, id) = (Arc::clone(&webhook), call.id.clone());
            let body = announcement(call, origin.as_deref());
            tokio::spawn(async move {
                webhook.deliver(&id, &body).await;
                drop(place);
            });
        }))
    }

    fn key(&self) -> Result<hmac::Key> {
        let secret = self.secret.expose().trim();
        let bytes = match secret.strip_prefix("whsec_") {
            Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap_or_default(),
            None => secret.as_bytes().to_vec(),
        };
        if bytes.len() < LEAST_KEY_BYTES {
            return Err(invalid_config(format!(
                "`webhook.secret` needs {LEAST_KEY_BYTES} bytes, as text or as base64 after `whsec_`"
            )));
        }
        Ok(hmac::Key::new(hmac::HMAC_SHA256, &bytes))
    }
}

/// A URL's path is often a credential too.
impl std::fmt::Debug for WebhookSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WebhookSettings").field("origin", self.url.origin()).finish_non_exhaustive()
    }
}

impl Webhook {
    /// Only codes are logged, since a message could quote the URL.
    async fn deliver(&self, id: &str, body: &str) {
        let mut failure = String::new();
        for pause in PAUSES {
            tokio::time::sleep(Duration::from_secs(pause)).await;
            let _turn = self.sending.acquire().await;
            let (cause, may_pass) = match self.send(id, body).await {
                Ok(status) if status.is_success() => return,
                Ok(status) => (
                    status.to_string(),
                    status.is_server_error() || matches!(status.as_u16(), 408 | 429),
                ),
                Err(error) => (error.code().to_string(), error.is_transient()),
            };
            failure = cause;
            if !may_pass {
                break;
            }
        }
        tracing::warn!(approval_id = id, cause = failure, "the webhook was not delivered");
    }

    async fn send(&self, id: &str, body: &str) -> Result<StatusCode> {
        let now = now_seconds().to_string();
        let signature = hmac::sign(&self.key, format!("{id}.{now}.{body}").as_bytes());
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", id),
            ("webhook-timestamp", &now),
            ("webhook-signature", &format!("v1,{}", BASE64_STANDARD.encode(signature))),
        ];
        let mut request = Request::new(Method::POST, &self.url).body(body.to_owned());
        for (name, value) in headers {
            let value =
                HeaderValue::from_str(value).map_err(|it| invalid_config(it.to_string()))?;
            request = request.header(name, value);
        }
        Ok(self.client.send(request.timeout(TIMEOUT).max_bytes(MAX_REPLY_BYTES)).await?.status())
    }
}

/// Chat services show `text` and read markup in it, so it holds nothing foreign.
fn announcement(call: &ParkedCall, origin: Option<&str>) -> String {
    let url = origin.map(|origin| format!("{origin}{ROOT}/approvals/{}", call.id));
    let mut routes = routes_of(call);
    let calls = routes.len();
    routes.sort_unstable();
    routes.dedup();
    json!({
        "type": "call.parked",
        "timestamp": sr_report::time(call.parked_at_ms),
        "text": format!("A call waits for approval: {}", url.as_ref().unwrap_or(&call.id)),
        "data": {
            "id": call.id, "routes": routes, "calls": calls, "subject": call.subject,
            "reason": call.reason, "expires_at": sr_report::time(call.expires_at_ms), "url": url,
        },
    })
    .to_string()
}
