//! Which client a login is made with: a configured one, a metadata document, or a new one.

use serde::Deserialize;
use serde_json::json;
use sr_model::{Result, Url};
use sr_transport::{Request, Secret};

use crate::metadata::{MAX_REPLY_BYTES, Metadata, lists};
use crate::record::OAuthClient;
use crate::{Attempt, invalid_config, invalid_response};

const BASIC: &str = "client_secret_basic";
const POST: &str = "client_secret_post";
const REGISTER: &str = "register an OAuth application with the service, and set its `client_id` \
                        under `auth.login`";

/// RFC 7591, 3.2.1.
#[derive(Deserialize)]
struct Registered {
    client_id: String,
    client_secret: Option<String>,
    token_endpoint_auth_method: Option<String>,
}

impl OAuthClient {
    pub(crate) fn configured(id: &Secret, metadata: &Metadata) -> Self {
        let takes = |method| lists(&metadata.token_endpoint_auth_methods_supported, method);
        let secret_in_body = takes(BASIC) == Some(false) && takes(POST) == Some(true);
        Self { id: id.expose().trim().into(), secret: None, secret_in_body }
    }
}

impl Attempt {
    /// `redirect` is absent in the device flow.
    pub(crate) async fn client_for(&self, redirect: Option<&str>) -> Result<OAuthClient> {
        let settings = self.login.settings();
        if let Some(id) = &settings.client_id {
            return Ok(OAuthClient::configured(id, &self.metadata));
        }
        let takes_documents = self.metadata.client_id_metadata_document_supported == Some(true);
        if let Some(url) = settings.client_metadata_url.as_ref().filter(|_| takes_documents) {
            return Ok(OAuthClient {
                id: url.as_str().into(),
                secret: None,
                secret_in_body: false,
            });
        }
        match self.endpoint(None, &self.metadata.registration_endpoint)? {
            Some(url) => self.register(&url, redirect).await,
            None => Err(invalid_config(format!("{} registers no client by itself", self.issuer()))
                .with_help(REGISTER)),
        }
    }

    /// Each login registers anew: a client that the server has forgotten would leave the person
    /// on an error page, and a redirect's port changes.
    async fn register(&self, url: &Url, redirect: Option<&str>) -> Result<OAuthClient> {
        let method = ["none", BASIC, POST].into_iter().find(|it| self.takes(it) == Some(true));
        let method = method.unwrap_or("none");
        let grant = redirect
            .map_or("urn:ietf:params:oauth:grant-type:device_code", |_| "authorization_code");
        let refreshes = lists(&self.metadata.grant_types_supported, "refresh_token") != Some(false);
        let grants: Vec<_> =
            [grant].into_iter().chain(refreshes.then_some("refresh_token")).collect();
        let is_web = redirect.is_some_and(|url| url.starts_with("https:"));
        let description = json!({
            "client_name": "SchemaRouter",
            "application_type": if is_web { "web" } else { "native" },
            "redirect_uris": Vec::from_iter(redirect),
            "response_types": Vec::from_iter(redirect.map(|_| "code")),
            "grant_types": grants,
            "token_endpoint_auth_method": method,
        });
        let request = Request::post_json(url, &description).max_bytes(MAX_REPLY_BYTES);
        let reply = self.client.send(request).await?.success();
        let reply =
            reply.map_err(|it| it.context("cannot register a client").with_help(REGISTER))?;
        let client: Registered = serde_json::from_slice(reply.body())
            .map_err(|_| invalid_response("the registration gave no `client_id`"))?;
        let method = client.token_endpoint_auth_method.as_deref().unwrap_or(method);
        let is_public = client.token_endpoint_auth_method.as_deref() == Some("none");
        Ok(OAuthClient {
            secret_in_body: method == POST,
            secret: client.client_secret.filter(|secret| !is_public && !secret.is_empty()),
            id: client.client_id,
        })
    }

    fn takes(&self, method: &str) -> Option<bool> {
        lists(&self.metadata.token_endpoint_auth_methods_supported, method)
    }
}
