//! Finds the configuration, and adds what the command line says.

use std::path::{Path, PathBuf};

use schemarouter::{Result, SourceSettings, Url, contract::ToolSpec, policy::Rule};
use sr_config::{Config, ConfigFile, SourceEntry, TrustStore};

use crate::{options::Options, setup::usage};

impl Options {
    pub(crate) fn config_path(&self) -> PathBuf {
        self.config.clone().unwrap_or_else(|| ConfigFile::DEFAULT_NAME.into())
    }

    /// The configuration, with the command line's additions.
    pub(crate) fn load_config(&self) -> Result<Config> {
        let mut config = match self.config_file()? {
            Some(file) => {
                let mut config = file.resolve_by_source(|name| std::env::var(name).ok())?;
                if let Ok(trust) = TrustStore::for_user() {
                    trust.track_lock(&file, self.config.is_none(), &mut config)?;
                }
                config
            }
            None => Config::default(),
        };
        let base_url = self.base_url.as_deref().map(Url::parse).transpose();
        let base_url = base_url.map_err(|error| error.context("`--base-url`"))?;
        if base_url.is_some() && self.sources.is_empty() {
            return Err(usage("`--base-url` applies to `--source`")
                .with_help("for a configured source, set its `base_url`"));
        }
        for source in &self.sources {
            let mut settings = source_settings(source)?;
            settings.base_url = base_url.clone();
            config.add_source(settings)?;
        }
        config.sources.iter_mut().for_each(|source| source.external_refs |= self.external_refs);
        if self.lenient {
            config.make_lenient();
        }
        if self.embedding_model.is_some() {
            config.search.embedding_model.clone_from(&self.embedding_model);
        }
        config.policy.extend(self.allow.iter().map(|glob| Rule::allow(glob.as_str())));
        Ok(config)
    }

    /// As much of the configuration as says where records are kept.
    pub(crate) fn load_storage(&self) -> Result<Config> {
        let file = self.config_file().map_err(|error| match self.config_path().exists() {
            true => error,
            false => error.with_help("name the configuration with `--config`"),
        })?;
        file.map_or(Ok(Config::default()), |file| file.storage(|name| std::env::var(name).ok()))
    }

    /// Whether `file` may read environment variables: it was named, or it is trusted.
    pub(crate) fn may_read_variables(&self, file: &ConfigFile) -> bool {
        self.config.is_some() || TrustStore::for_user().is_ok_and(|it| it.check(file).is_ok())
    }

    fn config_file(&self) -> Result<Option<ConfigFile>> {
        let path = self.config_path();
        if self.config.is_some() {
            return ConfigFile::read(&path).map(Some);
        }
        if !self.sources.is_empty() {
            return Ok(None);
        }
        if !path.exists() {
            return Err(usage(format!("there is no {} in this folder", path.display())).with_help(
                "give `--source PATH_OR_URL`, or run `schemarouter add NAME PATH_OR_URL`",
            ));
        }
        let file = ConfigFile::read(&path)?;
        if !file.privileges().is_empty() {
            TrustStore::for_user()?.check(&file)?;
        }
        Ok(Some(file))
    }
}

/// Reads `[NAME=]PATH_OR_URL`.
fn source_settings(argument: &str) -> Result<SourceSettings> {
    let named = argument.split_once('=').filter(|(name, _)| ToolSpec::check_name(name).is_ok());
    let place = named.map_or(argument, |(_, place)| place);
    let mut settings = SourceSettings::default();
    if is_url(place) {
        settings.url = Some(Url::parse(place)?);
    } else {
        settings.file = Some(place.into());
    }
    let path = Path::new(settings.url.as_ref().map_or(place, Url::path));
    let stem = path.file_stem().map_or("api".into(), |stem| stem.to_string_lossy());
    settings.name =
        named.map_or_else(|| SourceEntry::name_from(&stem), |(name, _)| name.to_owned());
    Ok(settings)
}

pub(crate) fn is_url(place: &str) -> bool {
    place.contains("://")
}
