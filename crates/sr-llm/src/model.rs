//! The connection to a model's server.

use std::{collections::HashMap, fmt, sync::Mutex, time::Duration};

use serde::de::DeserializeOwned;
use serde_json::Value;
use sr_model::{Error, Outcome, Result};
use sr_ports::models::Prefixes;
use sr_transport::{Auth, Client, Credentials, Request};

use crate::{ModelSettings, invalid_reply};

/// A model behind an OpenAI-compatible API: a `ChatModel`, or an `Embedder`.
pub struct RemoteModel {
    settings: ModelSettings,
    client: Client,
    credentials: Credentials,
    timeout: Duration,
    pub(crate) prefixes: Prefixes,
    /// The vectors of passages from a run of batches that has not ended well, for its next try.
    pub(crate) finished: Mutex<HashMap<String, Vec<f32>>>,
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
            prefixes: Prefixes::for_model(&settings.name),
            finished: Mutex::default(),
            settings: settings.clone(),
        })
    }

    /// Puts these before the texts to embed, and not those that the model's name calls for.
    #[must_use]
    pub fn prefixes(self, prefixes: impl Into<Option<Prefixes>>) -> Self {
        Self { prefixes: prefixes.into().unwrap_or(self.prefixes), ..self }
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

impl fmt::Debug for RemoteModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemoteModel").field("settings", &self.settings).finish_non_exhaustive()
    }
}
