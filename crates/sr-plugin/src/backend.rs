//! A decision backend that a plugin serves.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, Result, text};
use sr_ports::BoxFuture;
use sr_ports::models::{Decision, DecisionBackend, DecisionRequest};
use sr_transport::Secret;

use crate::launch::Launch;
use crate::session::Session;
use crate::{Manifest, invalid_config};

/// A decision is a few ids and scores.
const MAX_REPLY_BYTES: usize = 1 << 20;

/// A plugin as a [`DecisionBackend`]. [`Catalog::backend`](crate::Catalog::backend) makes one.
///
/// Its program starts on the first decision and is kept. Clones share it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Backend {
    session: Arc<Session>,
    settings_variable: Option<String>,
}

/// What a report may say about a backend. It holds no value of a setting.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BackendDescription {
    /// The plugin's name.
    pub name: String,
    /// The package that ships it.
    pub package: String,
    /// That package's version.
    pub version: String,
    /// The environment variable that its settings came from.
    pub settings_variable: Option<String>,
    /// The top-level keys of its settings, sorted.
    pub setting_keys: Vec<String>,
}

impl Backend {
    pub(crate) fn new(manifest: Manifest) -> Self {
        let mut launch = Launch::new(manifest);
        launch.limits.max_response_bytes = MAX_REPLY_BYTES;
        Self { session: Session::new(launch), settings_variable: None }
    }

    /// Takes its settings from the JSON object in the variable `name`, which `look_up` reads.
    /// Every text in them is masked wherever the plugin echoes it.
    ///
    /// # Errors
    /// `invalid_config` if the variable is unset or holds anything else. Its value is not quoted.
    pub fn settings_from(
        self,
        name: &str,
        look_up: impl FnOnce(&str) -> Option<String>,
    ) -> Result<Self> {
        // Somebody who passes the settings in place of the name must not see them printed.
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(invalid_config(
                "a backend's settings are named by an environment variable",
            )
            .with_help("give the variable's name, not its value"));
        }
        let fault = |fault| invalid_config(format!("the environment variable `{name}` {fault}"));
        let text = look_up(name).ok_or_else(|| fault("is not set"))?;
        let Ok(Value::Object(settings)) = serde_json::from_str(&text) else {
            return Err(fault("does not hold a JSON object"));
        };
        let session = self.session.with(|launch| {
            launch.secrets = settings.values().flat_map(texts).collect();
            launch.settings = settings;
        });
        Ok(Self { session, settings_variable: Some(name.to_owned()) })
    }

    /// Sets the deadline of each decision. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { session: self.session.with(|launch| launch.timeout = timeout), ..self }
    }

    /// What a report may say about it.
    pub fn description(&self) -> BackendDescription {
        let Launch { manifest, settings, .. } = &self.session.launch;
        let mut setting_keys: Vec<_> = settings.keys().cloned().collect();
        setting_keys.sort_unstable();
        BackendDescription {
            name: manifest.name.clone(),
            package: manifest.package.clone(),
            version: manifest.version.clone(),
            settings_variable: self.settings_variable.clone(),
            setting_keys,
        }
    }

    async fn ask(&self, request: &DecisionRequest) -> Result<Decision> {
        let answer = self.session.request("decide", &json!(request)).await?;
        Decision::deserialize(&answer.data).map_err(|cause| {
            let cause = cause.to_string();
            let message = format!("its decision is malformed: {}", text::shorten(&cause, 200));
            self.session.blame(Error::new(ErrorCode::InvalidResponse, message))
        })
    }
}

impl DecisionBackend for Backend {
    /// Whatever became of the question, no call was sent.
    fn decide<'a>(&'a self, request: &'a DecisionRequest) -> BoxFuture<'a, Result<Decision>> {
        Box::pin(async { self.ask(request).await.map_err(|e| e.with_outcome(Outcome::NotSent)) })
    }
}

/// The texts in a value, at any depth.
fn texts(value: &Value) -> Vec<Secret> {
    match value {
        Value::String(text) => vec![text.as_str().into()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(members) => members.values().flat_map(texts).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}
