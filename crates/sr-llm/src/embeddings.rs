//! `POST /embeddings`.

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::json;
use sr_model::Result;
use sr_ports::models::{Embedder, TextRole};

use crate::{RemoteModel, invalid_reply};

/// Some servers take no more at once, and the longest vectors still fit the reply's bound.
const BATCH: usize = 32;

impl Embedder for RemoteModel {
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        _: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        Box::pin(async move { self.vectors(texts).await.map_err(|error| self.failed(error)) })
    }
}

impl RemoteModel {
    async fn vectors(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(BATCH) {
            // OpenAI refuses an empty text.
            let input: Vec<_> =
                batch.iter().map(|text| if text.is_empty() { " " } else { text }).collect();
            let Embeddings { mut data } = self.post("embeddings", json!({"input": input})).await?;
            data.sort_by_key(|item| item.index);
            let is_in_place = |(place, item): (usize, &Item)| item.index.is_none_or(|i| i == place);
            if data.len() != batch.len() || !data.iter().enumerate().all(is_in_place) {
                return Err(invalid_reply("the reply does not hold one vector for each text"));
            }
            vectors.extend(data.into_iter().map(|item| item.embedding));
        }
        let length = vectors.first().map_or(0, Vec::len).max(1);
        let is_sound = |v: &Vec<f32>| v.len() == length && v.iter().all(|x| x.is_finite());
        if !vectors.iter().all(is_sound) {
            return Err(invalid_reply("its vectors differ in length, or are not finite"));
        }
        Ok(vectors)
    }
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
