//! The connection to a model's server.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use sr_model::{Error, Outcome, Result};
use sr_transport::{Auth, Client, Credentials, Request};

use crate::{ModelSettings, invalid_reply};

/// A model behind an OpenAI-compatible API: a `ChatModel`, or an `Embedder`.
#[derive(Debug)]
pub struct RemoteModel {
    settings: ModelSettings,
    client: Client,
    credentials: Credentials,
    timeout: Duration,
}

impl RemoteModel {
    /// Checks the settings. Nothing is sent before the first question.
    pub fn new(settings: &ModelSettings) -> Result<Self> {
        let auth = settings.api_key.clone().map(Auth::bearer).unwrap_or_default();
        let client = Client::builder().tls(settings.tls.clone()).proxy(settings.proxy.clone());
        Ok(Self {
            client: client.build()?,
            credentials: Credentials::new(&settings.headers, &auth)?,
            timeout: settings.timeout()?,
            settings: settings.clone(),
        })
    }

    /// Posts the members of `body`, with the model's name and the configured parameters.
    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        operation: &str,
        mut body: Value,
    ) -> Result<T> {
        if let Value::Object(members) = &mut body {
            members.insert("model".to_owned(), self.settings.name.as_str().into());
            members.extend(self.settings.parameters.clone());
            members.retain(|_, value| !value.is_null());
        }
        let request = Request::post_json(&self.settings.url_of(operation)?, &body);
        let request = request.credentials(&self.credentials).timeout(self.timeout);
        let reply = self.client.send(request).await?.success()?;
        serde_json::from_slice(reply.body()).map_err(|_| {
            invalid_reply(format!("the reply is not one of OpenAI's `{operation}`"))
                .with_help("check that `url` is the API's base, which usually ends in `/v1`")
                .with_upstream(Some(reply.status().as_u16()), sr_transport::excerpt(reply.body()))
        })
    }

    /// Names the model in a failure. An outcome speaks of a call to a source, and none was made.
    pub(crate) fn failed(&self, error: Error) -> Error {
        error.context(format_args!("model `{}`", self.settings.name)).with_outcome(Outcome::NotSent)
    }
}
