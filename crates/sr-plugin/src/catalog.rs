//! The plugins that are installed, and the only ways to load one.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use sr_model::{Error, Result, text};

use crate::{Backend, Manifest, PluginSource, Role, invalid_config};

const MANIFEST_NAMES: [&str; 3] = ["plugin.yaml", "plugin.yml", "plugin.json"];

/// The manifests in some folders. Reading them runs nothing.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    manifests: Vec<Manifest>,
    unreadable: Vec<Error>,
}

impl Catalog {
    /// Reads the manifest in each of `folders` and in the folders directly below them.
    ///
    /// A faulty manifest costs only its own plugin, and shows in [`Catalog::problems`].
    ///
    /// # Errors
    /// `invalid_config` if one of `folders` cannot be read.
    pub fn read(folders: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        let mut paths = BTreeSet::new();
        for folder in folders {
            let folder = folder.as_ref();
            paths.extend(manifests_in(folder).map_err(|cause| {
                invalid_config(format!("cannot read plugins in {}: {cause}", folder.display()))
            })?);
        }
        let mut catalog = Self::default();
        for path in paths {
            match Manifest::read(&path) {
                Ok(manifest) => catalog.manifests.push(manifest),
                Err(error) => catalog.unreadable.push(error),
            }
        }
        catalog.manifests.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(catalog)
    }

    /// The manifests, sorted by name.
    pub fn manifests(&self) -> &[Manifest] {
        &self.manifests
    }

    /// Each manifest that could not be read, and each name that several plugins have.
    pub fn problems(&self) -> Vec<Error> {
        self.unreadable.iter().cloned().chain(self.duplicates()).collect()
    }

    /// The adapters with exactly these names. Nothing runs yet.
    ///
    /// # Errors
    /// `invalid_config` for an empty allowlist, a name that no adapter has, or two plugins of one
    /// name anywhere in the catalogue.
    pub fn adapters(&self, allowlist: impl IntoIterator<Item: AsRef<str>>) -> Result<Adapters> {
        let allowed = allowlist.into_iter().map(|name| self.find(name.as_ref(), Role::Adapter));
        let allowed: Vec<_> = allowed.collect::<Result<_>>()?;
        if allowed.is_empty() {
            return Err(invalid_config("no adapter plugin is allowed")
                .with_help("list the ones that may run in `plugins.adapters`"));
        }
        Ok(Adapters(allowed))
    }

    /// The decision backend with exactly this name. It starts when it is first asked.
    ///
    /// # Errors
    /// `invalid_config` if there is none, or two plugins of one name anywhere in the catalogue.
    pub fn backend(&self, name: &str) -> Result<Backend> {
        self.find(name, Role::Backend).map(Backend::new)
    }

    fn find(&self, name: &str, role: Role) -> Result<Manifest> {
        self.duplicates().next().map_or(Ok(()), Err)?;
        let in_role = || self.manifests.iter().filter(|manifest| manifest.role == role);
        in_role().find(|manifest| manifest.name == name).cloned().ok_or_else(|| {
            let close = text::closest(name, in_role().map(|manifest| manifest.name.as_str()));
            let help = match (close, self.unreadable.first()) {
                (_, Some(error)) => format!("a manifest could not be read: {error}"),
                (Some(meant), None) => format!("did you mean `{meant}`?"),
                (None, None) => "`schemarouter plugins` lists what is installed".to_owned(),
            };
            invalid_config(format!("no {role} plugin is named {name:?}")).with_help(help)
        })
    }

    fn duplicates(&self) -> impl Iterator<Item = Error> {
        self.manifests.chunk_by(|a, b| a.name == b.name).filter_map(|same_name| {
            let [first, second, ..] = same_name else { return None };
            let (name, first, second) = (&first.name, first.path.display(), second.path.display());
            let message = format!("two plugins are named `{name}`: {first} and {second}");
            Some(invalid_config(message).with_help("remove or rename one; until then none loads"))
        })
    }
}

/// The adapter plugins that trusted code has allowed.
#[derive(Clone, Debug)]
pub struct Adapters(Vec<Manifest>);

impl Adapters {
    /// A source called `name` that `plugin` serves.
    ///
    /// # Errors
    /// `invalid_config` if the plugin is not on the allowlist.
    pub fn source(&self, name: impl Into<String>, plugin: &str) -> Result<PluginSource> {
        let manifest = self.0.iter().find(|manifest| manifest.name == plugin).ok_or_else(|| {
            invalid_config(format!("the plugin {plugin:?} is not allowed"))
                .with_help("if it may run, add it to `plugins.adapters`")
        })?;
        Ok(PluginSource::new(name.into(), manifest.clone()))
    }
}

/// Folders are resolved, so that a plugin that is reached in two ways is still one plugin.
fn manifests_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut homes = vec![folder.to_owned()];
    for entry in folder.read_dir()? {
        homes.push(entry?.path());
    }
    let homes = homes.iter().filter_map(|home| home.canonicalize().ok());
    let paths = homes.flat_map(|home| MANIFEST_NAMES.map(|name| home.join(name)));
    Ok(paths.filter(|path| path.is_file()).collect())
}
