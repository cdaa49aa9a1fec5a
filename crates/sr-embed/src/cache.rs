//! Vectors on disk: a folder for each model, and in it a file for each text.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use sr_model::Result;
use tempfile::NamedTempFile;

use crate::{Progress, model::Model, progress::Reporter};

/// It only saves time, so a file that cannot be read or written is passed over.
pub(crate) struct VectorCache<'a> {
    folder: Option<PathBuf>,
    model: &'a Model,
}

impl<'a> VectorCache<'a> {
    pub(crate) fn new(cache_dir: Option<&Path>, model: &'a Model) -> Self {
        let folder = cache_dir.map(|cache| cache.join("vectors").join(model.identity.to_string()));
        Self { folder: folder.filter(|folder| fs::create_dir_all(folder).is_ok()), model }
    }

    /// One vector for each text. Each new one is stored at once, so an interrupted run counts.
    pub(crate) fn embed(&self, texts: &[String], report: &Reporter) -> Result<Vec<Vec<f32>>> {
        let known: Vec<_> = texts.iter().map(|text| self.read(text)).collect();
        let unknown = texts.iter().zip(&known).filter(|(_, vector)| vector.is_none());
        let unknown: Vec<_> = unknown.map(|(text, _)| text.clone()).collect();
        let mut done = 0;
        let fresh = self.model.embed(&unknown, |place, vector| {
            unknown.get(place).and_then(|text| self.write(text, vector));
            done += 1;
            report(Progress::Embedding { done, total: unknown.len() });
        })?;
        let mut fresh = fresh.into_iter();
        Ok(known.into_iter().filter_map(|vector| vector.or_else(|| fresh.next())).collect())
    }

    fn read(&self, text: &str) -> Option<Vec<f32>> {
        let bytes = fs::read(self.path(text)?).ok()?;
        let vector: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        // A crash can leave a file short, or full of zeros.
        let squares: f32 = vector.iter().map(|value| value * value).sum();
        (vector.len() == self.model.dimensions && squares.is_normal()).then_some(vector)
    }

    fn write(&self, text: &str, vector: &[f32]) -> Option<()> {
        let bytes: Vec<_> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
        let mut draft = NamedTempFile::new_in(self.folder.as_ref()?).ok()?;
        draft.write_all(&bytes).ok()?;
        draft.persist(self.path(text)?).ok().map(drop)
    }

    fn path(&self, text: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(blake3::hash(text.as_bytes()).to_string()))
    }
}
