//! The `plugins` section, and the sources that plugins serve.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemarouter::{
    SourceSettings,
    plugins::{Backend, Catalog, PluginSource},
};
use serde::Deserialize;
use serde_json::{Map, Value};
use sr_model::{Result, text::pointer_token};

use crate::{decode::Decoder, invalid_config, source};

/// The settings of a source that mean something for a plugin, beside the router's options.
const SOURCE_KEYS: &[&str] = &["plugin", "settings", "env", "limits", "timeout_seconds"];

/// Where plugins are, and which of them may run.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PluginSettings {
    /// Folders to look in, beside `schemarouter/plugins` in the user's local data folder.
    pub folders: Vec<PathBuf>,
    /// The names of the adapters that sources may use.
    pub adapters: Vec<String>,
    /// The name of the decision backend.
    pub backend: Option<String>,
    /// The environment variable that holds the backend's settings, as a JSON object.
    pub settings_variable: Option<String>,
    /// The deadline of each decision; 30 seconds when absent.
    pub timeout_seconds: Option<std::num::NonZeroU64>,
}

impl PluginSettings {
    /// The folder in which plugins are always looked for.
    pub fn user_folder() -> Option<PathBuf> {
        Some(dirs::data_local_dir()?.join("schemarouter").join("plugins"))
    }

    /// The installed plugins. Reading them runs nothing.
    pub fn catalog(&self) -> Result<Catalog> {
        let own = Self::user_folder().filter(|folder| folder.exists());
        Catalog::read(own.iter().chain(&self.folders))
    }

    /// The backend that it names, with its settings read from the environment. It starts when it
    /// is first asked.
    pub fn load_backend(&self) -> Result<Option<Backend>> {
        let Some(name) = &self.backend else {
            return match self.settings_variable {
                Some(_) => Err(invalid_config("there are backend settings, and no backend")),
                None => Ok(None),
            };
        };
        let mut backend = self.catalog()?.backend(name)?;
        if let Some(variable) = &self.settings_variable {
            backend = backend.settings_from(variable, |name| std::env::var(name).ok())?;
        }
        if let Some(seconds) = self.timeout_seconds {
            backend = backend.timeout(Duration::from_secs(seconds.get()));
        }
        Ok(Some(backend))
    }

    pub(crate) fn start_from(&mut self, folder: &Path) {
        self.folders.iter_mut().for_each(|path| *path = folder.join(&path));
    }

    /// Decodes an entry of `sources` that has the key `plugin`.
    pub(crate) fn source(
        &self,
        decoder: &Decoder,
        name: &str,
        mut entry: Map<String, Value>,
        folder: &Path,
    ) -> Result<(SourceSettings, PluginSource)> {
        let pointer = format!("/sources/{}", pointer_token(name));
        // A plugin makes its own connections, so a network setting would promise what nothing keeps.
        decoder.check_keys(&pointer, &entry, &[SOURCE_KEYS, source::option_keys()].concat())?;
        let mut take = |key| (format!("{pointer}/{key}"), entry.remove(key).unwrap_or_default());
        let ((at, plugin), (settings_at, own)) = (take("plugin"), take("settings"));
        let plugin: String = decoder.decode(&at, plugin)?;
        let own: Option<Map<String, Value>> = decoder.decode(&settings_at, own)?;
        let settings = source::decode(decoder, name, entry, &[])?;

        let catalog = self.catalog().map_err(|e| decoder.error_at("/plugins/folders", e))?;
        let allowlist_at = if self.adapters.is_empty() { &at } else { "/plugins/adapters" };
        let adapters = catalog.adapters(&self.adapters);
        let source = adapters.map_err(|e| decoder.error_at(allowlist_at, e))?.source(name, &plugin);
        let source = source.map_err(|error| decoder.error_at(&at, error))?.relative_to(folder);
        let source =
            own.into_iter().flatten().fold(source, |s, (key, value)| s.setting(key, value));
        let source = configure(source, settings.clone());
        Ok((settings, source))
    }
}

fn configure(source: PluginSource, settings: SourceSettings) -> PluginSource {
    let source = settings.env.into_iter().fold(source, |s, (name, value)| s.env(name, value));
    let source = settings.secrets.into_iter().fold(source, PluginSource::secret);
    let source = settings.timeout.into_iter().fold(source, PluginSource::timeout);
    source.limits(settings.limits).with_options(settings.options)
}

/// What the `plugins` section of a file would do that needs the user's trust.
pub(crate) fn privileges(root: &Value) -> impl Iterator<Item = String> {
    const DOES: [(&str, &str); 4] = [
        ("folders", "takes plugins from"),
        ("adapters", "starts the adapter plugins"),
        ("backend", "starts the backend plugin"),
        ("settings_variable", "gives the backend the environment variable"),
    ];
    let section = root.get("plugins");
    // serde also reads settings from a list, by position.
    let unnamed = section.filter(|section| section.is_array()).map(|_| "uses plugins".to_owned());
    let named = DOES.into_iter().filter_map(move |(key, does)| {
        let value = section?.get(key).filter(|value| !value.is_null())?;
        Some(format!("{does} {value}"))
    });
    named.chain(unnamed)
}
