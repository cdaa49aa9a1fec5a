//! The device flow (RFC 8628), for a machine with no browser.

use oauth2::{DeviceAuthorizationUrl, Scope, StandardDeviceAuthorizationResponse};
use sr_model::Result;

use crate::endpoint::{TokenEndpoint, malformed};
use crate::loopback::LOGIN_TIMEOUT;
use crate::metadata::follow;
use crate::record::OAuthClient;
use crate::{Attempt, LoggedIn, invalid_config};

/// A login that waits for the person to enter a code on another device.
pub struct DeviceFlow {
    attempt: Attempt,
    client: OAuthClient,
    endpoint: TokenEndpoint,
    url: String,
    codes: StandardDeviceAuthorizationResponse,
}

impl Attempt {
    /// Starts the device flow.
    pub async fn with_device(self) -> Result<DeviceFlow> {
        let configured = self.login.settings().device_authorization_url.as_ref();
        let start = self.endpoint(configured, &self.metadata.device_authorization_endpoint)?;
        let start = start.ok_or_else(|| {
            invalid_config(format!("{} is not known to have a device flow", self.issuer()))
                .with_help("set `device_authorization_url` under `auth.login`, or use a browser")
        })?;
        let client = self.client_for(None).await?;
        let endpoint = self.token_endpoint(&client)?;
        let url = DeviceAuthorizationUrl::new(start.as_str().to_owned()).map_err(malformed)?;
        let oauth = endpoint.oauth.clone().set_device_authorization_url(url);
        let scopes = self.scopes().iter().cloned().map(Scope::new);
        let request = oauth.exchange_device_code().add_scopes(scopes);
        let params = self.params(false).into_iter();
        let request = params.fold(request, |it, (name, value)| it.add_extra_param(name, value));
        let codes: StandardDeviceAuthorizationResponse =
            request.request_async(&endpoint.http).await.map_err(|it| endpoint.failed(it, ""))?;
        let url = follow(&start, codes.verification_uri().as_str())?.as_str().to_owned();
        Ok(DeviceFlow { attempt: self, client, endpoint, url, codes })
    }
}

impl DeviceFlow {
    /// The URL for the person to open, on any device.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The code to enter there.
    pub fn user_code(&self) -> &str {
        self.codes.user_code().secret()
    }

    /// Asks for the tokens at the server's pace until the person has answered, and saves them.
    pub async fn finish(self) -> Result<LoggedIn> {
        let Self { attempt, client, endpoint, codes, .. } = self;
        let mut request = endpoint.oauth.exchange_device_access_token(&codes);
        if let Some(resource) = &endpoint.resource {
            request = request.add_extra_param("resource", resource);
        }
        let timeout = Some(LOGIN_TIMEOUT.min(codes.expires_in()));
        let pause = |interval: std::time::Duration| tokio::time::sleep(interval.min(LOGIN_TIMEOUT));
        let reply = request.request_async(&endpoint.http, pause, timeout).await;
        attempt.save(&client, endpoint.granted(reply, codes.device_code().secret())?).await
    }
}
