//! Embedding with a generated model: from a folder, from a mirror, and through the cache.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers fail by panicking")]

mod download;
mod folder;
mod tiny;

use std::sync::{Arc, Mutex};

use sr_embed::{LocalEmbedder, Progress};
use sr_model::Result;
use sr_ports::models::{Embedder, TextRole};
use tempfile::TempDir;

/// A model's folder, an empty cache, and the progress that was reported.
struct Bench {
    model: TempDir,
    cache: TempDir,
    progress: Arc<Mutex<Vec<Progress>>>,
}

impl Bench {
    fn new() -> Self {
        let [model, cache] = [(); 2].map(|()| TempDir::new().unwrap());
        tiny::write(model.path(), 1);
        Self { model, cache, progress: Arc::default() }
    }

    fn watch(&self, embedder: LocalEmbedder) -> LocalEmbedder {
        let progress = Arc::clone(&self.progress);
        embedder.cache_dir(self.cache.path()).on_progress(move |p| progress.lock().unwrap().push(p))
    }

    fn local(&self) -> LocalEmbedder {
        self.watch(LocalEmbedder::new(self.model.path()).unwrap())
    }

    fn take_progress(&self) -> Vec<Progress> {
        std::mem::take(&mut self.progress.lock().unwrap())
    }
}

async fn embed(embedder: &LocalEmbedder, role: TextRole, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    embedder.embed(&texts.iter().map(|text| (*text).to_owned()).collect::<Vec<_>>(), role).await
}

fn alike(a: &[f32], b: &[f32]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4)
}
