//! The authorization code flow of a source's login.

use serde_json::json;
use sr_model::{Fingerprint, Result};
use sr_transport::{Client, Secret};

use crate::attempt::OFFLINE;
use crate::metadata::{SET_URLS, lists};
use crate::pending::Pending;
use crate::{Attempt, LoggedIn, Login, invalid_config, invalid_response};

/// A login that waits for a browser to come back to its redirect.
pub struct CodeFlow {
    login: Login,
    http: Client,
    pending: Pending,
    url: String,
}

impl Attempt {
    /// Starts the code flow. The browser will be sent back to `redirect`, which can be any URL
    /// that the program answers; [`Login::listen`](crate::Login::listen) gives one on loopback.
    pub async fn with_browser(self, redirect: &str) -> Result<CodeFlow> {
        let settings = self.login.settings();
        let start = &self.metadata.authorization_endpoint;
        let start =
            self.endpoint(settings.authorization_url.as_ref(), start)?.ok_or_else(|| {
                invalid_config(format!("{} has no login in a browser", self.issuer()))
                    .with_help("use `--device`, or set `authorization_url` under `auth.login`")
            })?;
        // MCP reads a missing list as no support. For a configured issuer it proves nothing.
        let has_pkce = lists(&self.metadata.code_challenge_methods_supported, "S256");
        if !has_pkce.unwrap_or(settings.issuer.is_some() || settings.token_url.is_some()) {
            let message = format!("{} does not say that it supports PKCE", self.issuer());
            return Err(invalid_response(message).with_help(format!("if it does, {SET_URLS}")));
        }
        let client = self.client_for(Some(redirect)).await?;
        let (server, scopes) = (self.server.clone(), self.scopes().to_vec());
        let pending = Pending::new(&self.metadata, server, client, scopes, redirect);
        let url = pending.url(&start, self.params(true))?;
        Ok(CodeFlow { login: self.login, http: self.client, pending, url })
    }

    /// What an authorization request carries beside the parameters of its flow.
    pub(crate) fn params(&self, is_in_browser: bool) -> Vec<(String, String)> {
        let mut params = self.login.settings().params.clone();
        params.extend(self.server.resource.clone().map(|it| ("resource".to_owned(), it)));
        // OpenID Connect Core, 11: without the prompt, the scope is ignored.
        if is_in_browser && self.scopes().iter().any(|scope| scope == OFFLINE) {
            params.entry("prompt".to_owned()).or_insert("consent".to_owned());
        }
        params.into_iter().collect()
    }
}

impl CodeFlow {
    /// The URL for the person to open.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Whether a request to the redirect, with this query, answers this very login.
    pub fn is_answered_by(&self, query: &str) -> bool {
        self.pending.is_answered_by(query)
    }

    /// Exchanges the code in `query` for tokens, and saves them.
    ///
    /// # Errors
    /// `login_required` if consent was denied, and `invalid_response` if the answer is another
    /// login's or another server's. An earlier login then stays as it is.
    pub async fn finish(self, query: &str) -> Result<LoggedIn> {
        self.login.redeem(&self.http, self.pending, query).await
    }

    /// What [`Login::resume`] needs, for a server whose next request may go to another process.
    /// Keep it where nobody can read or change it.
    pub fn suspend(self) -> Secret {
        json!([self.login.id(), self.pending]).to_string().into()
    }
}

impl Login {
    /// [Finishes](CodeFlow::finish) a flow that was [suspended](CodeFlow::suspend).
    ///
    /// # Errors
    /// `invalid_response` too if the flow was another source's or another principal's.
    pub async fn resume(&self, client: &Client, flow: &Secret, query: &str) -> Result<LoggedIn> {
        match serde_json::from_str::<(Fingerprint, Pending)>(flow.expose()) {
            Ok((id, pending)) if id == self.id() => self.redeem(client, pending, query).await,
            _ => Err(invalid_response("the login was started for somebody or something else")),
        }
    }

    async fn redeem(&self, http: &Client, pending: Pending, query: &str) -> Result<LoggedIn> {
        let grant = pending.redeem(http, self.settings(), query).await?;
        self.keep(pending.server, pending.client, pending.scopes, grant).await
    }
}
