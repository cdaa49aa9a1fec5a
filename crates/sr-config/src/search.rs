//! The `search` section.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use schemarouter::RouterBuilder;
#[cfg(feature = "embeddings")]
use schemarouter::search::LocalEmbedder;
use schemarouter::search::{Prefixes, WordLists};
use serde::Deserialize;
use sr_llm::{ModelSettings, RemoteModel};
use sr_model::Result;

/// How endpoints are found. By default that is by their words alone.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSettings {
    /// A sentence model that adds search by meaning: a folder, or a Hugging Face `owner/name`.
    pub embedding_model: Option<PathBuf>,
    /// A server that gives the embeddings, where no `embedding_model` is named.
    pub embedding_server: Option<ModelSettings>,
    /// What the model needs before a request and a passage, where its files and name do not tell.
    pub prefixes: Option<Prefixes>,
    /// The word lists, after `replace` and `extend`.
    pub words: WordLists,
}

impl SearchSettings {
    /// Takes a model's folder from the configuration's own, if it is there.
    pub(crate) fn start_from(&mut self, folder: &Path) {
        if let Some(model) = self.embedding_model.as_mut().filter(|m| folder.join(m).is_dir()) {
            *model = folder.join(&model);
        }
        self.embedding_server = self.embedding_server.take().map(|model| model.relative_to(folder));
    }

    /// The model that it names, which is loaded on first use.
    #[cfg(feature = "embeddings")]
    pub fn embedder(&self) -> Result<Option<LocalEmbedder>> {
        let embedder = self.embedding_model.as_ref().map(LocalEmbedder::new).transpose()?;
        Ok(embedder.map(|embedder| embedder.prefixes(self.prefixes.clone())))
    }

    pub(crate) fn attach(&self, router: RouterBuilder) -> Result<RouterBuilder> {
        let router = router.words(self.words.clone());
        match (&self.embedding_model, &self.embedding_server) {
            (None, Some(server)) => {
                let model = RemoteModel::new(server)?.prefixes(self.prefixes.clone());
                Ok(router.embedder(Arc::new(model)))
            }
            _ => self.attach_local(router),
        }
    }

    #[cfg(feature = "embeddings")]
    fn attach_local(&self, router: RouterBuilder) -> Result<RouterBuilder> {
        Ok(match self.embedder()? {
            Some(embedder) => router.embedder(Arc::new(embedder)),
            None => router,
        })
    }

    #[cfg(not(feature = "embeddings"))]
    fn attach_local(&self, router: RouterBuilder) -> Result<RouterBuilder> {
        match self.embedding_model {
            Some(_) => Err(crate::invalid_config("this build cannot run an embedding model")
                .with_help("build with the `embeddings` feature")),
            None => Ok(router),
        }
    }
}
