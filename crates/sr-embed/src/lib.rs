//! Sentence embeddings from a BERT model that runs on this machine's CPU.
//!
//! A [`LocalEmbedder`] takes a folder, or the name of a model on Hugging Face that it downloads
//! once. No text leaves the machine, no code from a model runs, and queries are never stored.
//! This crate knows nothing of endpoints or ranking.
//!
//! ```no_run
//! use sr_embed::LocalEmbedder;
//! use sr_ports::models::{Embedder, TextRole};
//!
//! # async fn example() -> sr_model::Result<()> {
//! let embedder = LocalEmbedder::new("sentence-transformers/all-MiniLM-L6-v2")?;
//! let vectors = embedder.embed(&["Where is my order?".to_owned()], TextRole::Query).await?;
//! assert_eq!(vectors[0].len(), 384);
//! # Ok(())
//! # }
//! ```

mod bert;
mod cache;
mod embedder;
mod hub;
mod model;
mod pooling;
mod progress;

pub use embedder::LocalEmbedder;
pub use progress::Progress;

use std::{fmt::Display, path::Path};

use sr_model::{Error, ErrorCode};

/// A file that could not be read or written.
fn storage_failed(path: &Path, cause: impl Display) -> Error {
    Error::new(ErrorCode::StorageFailed, format!("{}: {cause}", path.display()))
}

/// A model that this crate cannot run.
fn unusable(cause: impl Display) -> Error {
    Error::new(ErrorCode::InvalidConfig, cause.to_string()).with_help(
        "use a BERT sentence model with config.json, tokenizer.json and model.safetensors, \
         such as sentence-transformers/all-MiniLM-L6-v2",
    )
}
