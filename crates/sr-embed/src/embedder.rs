//! The embedder: finds its model on first use, and keeps the CPU work off the async threads.

use std::{
    env, fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::future::BoxFuture;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_ports::models::{Embedder, Prefixes, TextRole};
use sr_transport::Client;
use tokio::sync::OnceCell;

use crate::{
    Progress,
    cache::VectorCache,
    hub::{Hub, Repository},
    model::Model,
    progress::Reporter,
};

/// An [`Embedder`] that runs a model in this process. It needs a Tokio runtime.
///
/// Nothing is downloaded or loaded before the first text is embedded.
pub struct LocalEmbedder {
    location: Location,
    cache_dir: Option<PathBuf>,
    hub: Hub,
    prefixes: Option<Prefixes>,
    report: Reporter,
    model: OnceCell<Arc<Model>>,
}

#[derive(Debug)]
enum Location {
    Folder(PathBuf),
    Hub(Repository),
}

impl LocalEmbedder {
    /// Uses the folder `name_or_dir` if there is one, or else the Hugging Face model `owner/name`.
    pub fn new(name_or_dir: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_dir.as_ref();
        let location = if path.is_dir() {
            Location::Folder(path.to_owned())
        } else {
            Location::Hub(path.to_string_lossy().parse()?)
        };
        let chosen = env::var_os("SCHEMAROUTER_CACHE_DIR").filter(|dir| !dir.is_empty());
        let usual = || Some(dirs::cache_dir()?.join("schemarouter"));
        Ok(Self {
            location,
            cache_dir: chosen.map(PathBuf::from).or_else(usual),
            hub: Hub::default(),
            prefixes: None,
            report: Arc::new(|_| ()),
            model: OnceCell::new(),
        })
    }

    /// Keeps models and vectors here, and not in `SCHEMAROUTER_CACHE_DIR` or the user's cache.
    #[must_use]
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache_dir = Some(folder.into());
        self
    }

    /// Downloads from this mirror, and not from `HF_ENDPOINT` or Hugging Face itself.
    #[must_use]
    pub fn endpoint(mut self, endpoint: Url) -> Self {
        self.hub.endpoint = Some(endpoint);
        self
    }

    /// Downloads with this client, for its TLS, proxy and address settings.
    #[must_use]
    pub fn client(mut self, client: Client) -> Self {
        self.hub.client = Some(client);
        self
    }

    /// Puts these before the texts, and not those that the model's files or its name call for.
    #[must_use]
    pub fn prefixes(mut self, prefixes: impl Into<Option<Prefixes>>) -> Self {
        self.prefixes = prefixes.into();
        self
    }

    /// Calls `report`, from any thread, as downloads and the embedding of a catalogue advance.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.report = Arc::new(report);
        self
    }

    async fn load(&self) -> Result<Arc<Model>> {
        let folder = match (&self.location, &self.cache_dir) {
            (Location::Folder(folder), _) => folder.clone(),
            (Location::Hub(repository), Some(cache)) => {
                self.hub.fetch(repository, &cache.join("models"), &self.report).await?
            }
            (Location::Hub(_), None) => {
                let error =
                    Error::new(ErrorCode::InvalidConfig, "there is no folder to keep it in");
                return Err(error.with_help("set SCHEMAROUTER_CACHE_DIR"));
            }
        };
        blocking(move || Model::load(&folder).map(Arc::new)).await
    }

    async fn vectors(&self, texts: &[String], role: TextRole) -> Result<Vec<Vec<f32>>> {
        let model = Arc::clone(self.model.get_or_try_init(|| self.load()).await?);
        let declared = self.prefixes.as_ref().or(model.prefixes.as_ref()).cloned();
        let prefixes = declared.unwrap_or_else(|| Prefixes::for_model(&self.location.name()));
        let texts = prefixes.apply(texts, role);
        let (cache_dir, report) = (self.cache_dir.clone(), Arc::clone(&self.report));
        blocking(move || match role {
            TextRole::Query => model.embed(&texts, |_, _| ()),
            TextRole::Passage => {
                VectorCache::new(cache_dir.as_deref(), &model).embed(&texts, &report)
            }
        })
        .await
    }
}

impl Embedder for LocalEmbedder {
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        role: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        Box::pin(async move {
            let vectors = self.vectors(texts, role).await;
            vectors
                .map_err(|error| error.context(format_args!("embedding model {}", self.location)))
        })
    }
}

impl fmt::Debug for LocalEmbedder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalEmbedder").field(&self.location).finish()
    }
}

impl Location {
    fn name(&self) -> String {
        match self {
            Self::Folder(folder) => folder.file_name().unwrap_or_default().display().to_string(),
            Self::Hub(repository) => repository.to_string(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => write!(f, "`{}`", folder.display()),
            Self::Hub(repository) => write!(f, "`{repository}`"),
        }
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(crate::unusable)?
}
