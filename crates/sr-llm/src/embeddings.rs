//! `POST /embeddings`.

use std::{
    collections::HashMap,
    sync::{MutexGuard, PoisonError},
    time::Duration,
};

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::json;
use sr_model::{Error, Result};
use sr_ports::models::{Embedder, TextRole};

use crate::{RemoteModel, invalid_reply};

/// Some servers take no more at once, and the longest vectors still fit the reply's bound.
const BATCH: usize = 32;
/// How often a batch is sent again to a server that says that it is busy.
const RETRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

impl Embedder for RemoteModel {
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        role: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        Box::pin(async move { self.vectors(texts, role).await.map_err(|error| self.failed(error)) })
    }
}

impl RemoteModel {
    async fn vectors(&self, texts: &[String], role: TextRole) -> Result<Vec<Vec<f32>>> {
        let texts = self.prefixes.apply(texts, role);
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(BATCH) {
            let kept: Option<Vec<_>> =
                batch.iter().map(|it| self.kept().get(it).cloned()).collect();
            let made = match kept {
                Some(kept) => kept,
                None => self.batch(batch).await?,
            };
            if role == TextRole::Passage {
                self.kept().extend(batch.iter().cloned().zip(made.iter().cloned()));
            }
            vectors.extend(made);
        }
        for text in &texts {
            self.kept().remove(text);
        }
        let length = vectors.first().map_or(0, Vec::len).max(1);
        let is_sound = |v: &Vec<f32>| v.len() == length && v.iter().all(|x| x.is_finite());
        if !vectors.iter().all(is_sound) {
            return Err(invalid_reply("its vectors differ in length, or are not finite"));
        }
        Ok(vectors)
    }

    async fn batch(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        // OpenAI refuses an empty text.
        let input: Vec<_> = texts.iter().map(|it| if it.is_empty() { " " } else { it }).collect();
        let mut retries = 0;
        let Embeddings { mut data } = loop {
            match self.post("embeddings", json!({"input": input})).await {
                Ok(reply) => break reply,
                Err(error) => tokio::time::sleep(wait_after(&error, retries).ok_or(error)?).await,
            }
            retries += 1;
        };
        data.sort_by_key(|item| item.index);
        let is_in_place = |(place, item): (usize, &Item)| item.index.is_none_or(|i| i == place);
        if data.len() != texts.len() || !data.iter().enumerate().all(is_in_place) {
            return Err(invalid_reply("the reply does not hold one vector for each text"));
        }
        Ok(data.into_iter().map(|item| item.embedding).collect())
    }

    fn kept(&self) -> MutexGuard<'_, HashMap<String, Vec<f32>>> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How long to wait before a batch is sent again, if it is to be.
fn wait_after(error: &Error, retries: u32) -> Option<Duration> {
    let is_busy = matches!(error.upstream()?.status, Some(429 | 503));
    let wait = error.retry_after().unwrap_or(FIRST_WAIT * 2_u32.pow(retries));
    (is_busy && retries < RETRIES && wait <= LONGEST_WAIT).then_some(wait)
}

#[derive(Deserialize)]
struct Embeddings {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: Option<usize>,
    embedding: Vec<f32>,
}
