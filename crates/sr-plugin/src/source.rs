//! A source that an adapter plugin serves.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use sr_model::{
    Effect, Endpoint, Fingerprint, LimitSettings, Outcome, Profile, RawOutput, RequestPreview,
    Result, ToolSpec,
};
use sr_policy::Authorized;
use sr_ports::{Adapter, Binding, BoxFuture, CacheValidators, Import, Invoker, ToolOptions};
use sr_schema::ValidCall;
use sr_transport::Secret;

use crate::launch::Launch;
use crate::session::Session;
use crate::{Manifest, contract};

/// A source that a plugin serves, as the router takes it. [`Adapters::source`] makes one.
///
/// Its program starts on import and is kept. It gets one call at a time, unless it asks for more.
/// Clones share it.
///
/// [`Adapters::source`]: crate::Adapters::source
#[derive(Clone, Debug)]
#[must_use]
pub struct PluginSource {
    name: String,
    options: ToolOptions,
    session: Arc<Session>,
}

impl PluginSource {
    pub(crate) fn new(name: String, manifest: Manifest) -> Self {
        Self { name, options: ToolOptions::default(), session: Session::new(Launch::new(manifest)) }
    }

    /// Gives the plugin a setting. Register a credential in one with [`PluginSource::secret`].
    pub fn setting(self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.launch(|launch| launch.settings.extend([(key.into(), value.into())]))
    }

    /// Gives the plugin an environment variable, whose value is masked in all that it says.
    pub fn env(self, name: impl Into<String>, value: impl Into<Secret>) -> Self {
        self.launch(|launch| launch.environment.extend([(name.into(), value.into())]))
    }

    /// Masks a further value wherever the plugin echoes it.
    pub fn secret(self, value: impl Into<Secret>) -> Self {
        self.launch(|launch| launch.secrets.push(value.into()))
    }

    /// Tells the plugin where relative paths in its settings start; by default, the working folder.
    pub fn relative_to(self, folder: impl Into<PathBuf>) -> Self {
        self.launch(|launch| launch.folder = folder.into())
    }

    /// Sets `max_response_bytes`, which bounds each message, and `max_tools`.
    pub fn limits(self, limits: impl Into<LimitSettings>) -> Self {
        self.launch(|launch| launch.limits = limits.into().resolve(Profile::Large))
    }

    /// Sets the deadline of each request. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.launch(|launch| launch.timeout = timeout)
    }

    /// Sets what the router applies, such as which endpoints only read.
    pub fn with_options(self, options: ToolOptions) -> Self {
        Self { options, ..self }
    }

    fn launch(self, change: impl FnOnce(&mut Launch)) -> Self {
        Self { session: self.session.with(change), ..self }
    }

    async fn describe(&self) -> Result<Import> {
        let described = self.session.request("describe", &json!({})).await;
        let described = described.map_err(|error| error.with_outcome(Outcome::NotSent))?;
        let compiled = contract::compile(&self.name, &described.data, &self.session.launch);
        compiled.map(Import::from).map_err(|error| self.session.blame(error))
    }
}

impl Adapter for PluginSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> Fingerprint {
        let Launch { manifest, settings, environment, .. } = &self.session.launch;
        let mut settings = Value::from(settings.clone());
        self.session.masker.json(&mut settings);
        let variables: Vec<_> = environment.keys().collect();
        let plugin = json!([manifest.name, manifest.package, manifest.command]);
        Fingerprint::of("plugin source", &json!([plugin, settings, variables]))
    }

    fn options(&self) -> &ToolOptions {
        &self.options
    }

    fn import<'a>(&'a self, _: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        Box::pin(self.describe())
    }

    fn suspends_on_change(&self, _: &ToolSpec) -> bool {
        true
    }

    fn effect_of(&self, _: &Endpoint) -> Option<Effect> {
        Some(Effect::Unclassified)
    }

    fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        let variables = self.session.launch.environment.iter();
        let settings = variables.map(|(name, value)| (name.as_str(), value.expose()));
        Ok(Binding::new(tool, self.identity(), self.session.clone()).with_settings(settings))
    }
}

impl Invoker for Session {
    fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>> {
        Box::pin(async { self.request("call", &params(call.call())).await })
    }

    fn preview(&self, call: &ValidCall) -> Result<RequestPreview> {
        let mut body = params(call);
        self.masker.json(&mut body);
        Ok(RequestPreview::new("call", format!("plugin:{}", self.launch.manifest.name), body))
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.stop())
    }
}

fn params(call: &ValidCall) -> Value {
    json!({"endpoint": call.endpoint().source_name, "arguments": call.arguments()})
}
