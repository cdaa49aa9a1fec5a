//! A model's answers, checked and kept.

use std::{fmt, sync::Arc};

use futures::lock::Mutex;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::models::{Embedder, TextRole};

/// The vectors of some texts, with the model that made them. Concurrent searches share one making.
#[derive(Default)]
pub(crate) struct PassageVectors(Mutex<Option<(Arc<dyn Embedder>, Vectors)>>);

type Vectors = Arc<[UnitVector]>;

impl PassageVectors {
    pub(crate) async fn get(
        &self,
        embedder: &Arc<dyn Embedder>,
        texts: impl FnOnce() -> Vec<String>,
    ) -> Result<Vectors> {
        let mut kept = self.0.lock().await;
        if let Some((_, vectors)) = kept.as_ref().filter(|(maker, _)| Arc::ptr_eq(maker, embedder))
        {
            return Ok(Arc::clone(vectors));
        }
        let vectors = Vectors::from(embed(&**embedder, texts(), TextRole::Passage).await?);
        *kept = Some((Arc::clone(embedder), Arc::clone(&vectors)));
        Ok(vectors)
    }
}

/// A finite vector of length one.
pub(crate) struct UnitVector(Vec<f32>);

impl UnitVector {
    fn new(mut values: Vec<f32>) -> Result<Self> {
        let length = dot(&values, &values).sqrt();
        if !length.is_normal() {
            return Err(bad_answer("a vector that is zero or not finite"));
        }
        values.iter_mut().for_each(|value| *value /= length);
        Ok(Self(values))
    }

    /// Its cosine with each of `others`.
    pub(crate) fn cosines<'a>(
        &self,
        others: impl IntoIterator<Item = &'a Self>,
    ) -> Result<Vec<f32>> {
        let cosine = |other: &Self| {
            let same_space = self.0.len() == other.0.len();
            same_space
                .then(|| dot(&self.0, &other.0))
                .ok_or_else(|| bad_answer("vectors of several sizes"))
        };
        others.into_iter().map(cosine).collect()
    }
}

/// Embeds `texts`, and checks the model's answer.
pub(crate) async fn embed(
    embedder: &dyn Embedder,
    texts: Vec<String>,
    role: TextRole,
) -> Result<Vec<UnitVector>> {
    let texts: Vec<_> = texts.iter().map(|text| as_sentence(text)).collect();
    let vectors = embedder.embed(&texts, role).await?;
    if vectors.len() != texts.len() {
        return Err(bad_answer(format_args!(
            "{} vectors for {} texts",
            vectors.len(),
            texts.len()
        )));
    }
    vectors.into_iter().map(UnitVector::new).collect()
}

/// Sentence models are trained on sentences, and read a fragment worse without its full stop.
pub(crate) fn as_sentence(text: &str) -> String {
    let text = text.trim();
    if text.ends_with(char::is_alphanumeric) { format!("{text}.") } else { text.to_owned() }
}

/// Where `value` lies on the way from `floor` (0) to 1.
pub(crate) fn above(floor: f32, value: f32) -> f32 {
    (value - floor) / (1.0 - floor).max(0.001)
}

pub(crate) fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

/// Eight running sums, so that the compiler may add them side by side.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(sums).sum()
}

fn bad_answer(what: impl fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidResponse, format!("the embedding model returned {what}"))
}
