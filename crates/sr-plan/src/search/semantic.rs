//! Adds meaning to search, through an embedding model that the caller supplies.

use std::{fmt, sync::Arc};

use futures::lock::Mutex;
use sr_model::{Endpoint, Error, ErrorCode, Result, text::shorten};
use sr_ports::models::{Embedder, TextRole};

use super::{
    Index, Query, SearchResults, ToolIndex,
    document::{headline, label, literal_path},
    rank::rank,
    request::Request,
    scope::Scope,
};
use crate::language::spelled_out;

/// The lexical share of a fused score.
const LEXICAL: f32 = 0.4;
const MAX_PASSAGE_CHARS: usize = 300;

/// Texts about nothing in particular. Models differ in how alike they find unrelated texts,
/// and a request's likeness to these shows where that floor lies.
const BACKGROUND: [&str; 8] = [
    "It was a pleasant afternoon.",
    "She walked her dog along the river.",
    "An old song about love.",
    "Numbers and letters on a page.",
    "Please do something for me.",
    "What is that?",
    "How does it work?",
    "A list of things.",
];

/// Searches by words and by meaning together.
///
/// A tool's endpoints are embedded when it is first searched, and kept with its [`ToolIndex`].
pub struct SemanticSearch {
    embedder: Arc<dyn Embedder>,
    background: PassageVectors,
}

impl SemanticSearch {
    /// Searches with this model.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self { embedder, background: PassageVectors::default() }
    }

    /// The endpoints that fit the query best. It fails only if the model does.
    pub async fn search(&self, index: &Index, query: &Query<'_>) -> Result<SearchResults> {
        let (scope, request) = (index.scope(query), Request::new(query.text));
        if request.whole.words.is_empty() || scope.visible() == 0 {
            return Ok(SearchResults::default());
        }
        let mut tools = Vec::new();
        for tool in index.tools() {
            tools.push(tool.vectors().get(&self.embedder, || passages(tool)).await?);
        }
        let background = || BACKGROUND.map(str::to_owned).to_vec();
        let background = self.background.get(&self.embedder, background).await?;
        let texts: Vec<_> = request.parts().map(|part| part.text.clone()).collect();
        let parts = embed(&*self.embedder, &texts, TextRole::Query).await?;
        let passages: Vec<_> = tools.iter().flat_map(|vectors| vectors.iter()).collect();
        let meaning = Meaning::new(&scope, &parts, &passages, &background)?;
        Ok(rank(&scope, &request, Some(&meaning), query.limit))
    }
}

impl fmt::Debug for SemanticSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SemanticSearch").finish_non_exhaustive()
    }
}

/// Vectors of length one, with the model that made them. Concurrent searches share one making.
#[derive(Default)]
pub(super) struct PassageVectors(Mutex<Option<(Arc<dyn Embedder>, Vectors)>>);

type Vectors = Arc<[Vec<f32>]>;

impl PassageVectors {
    async fn get(
        &self,
        embedder: &Arc<dyn Embedder>,
        texts: impl FnOnce() -> Vec<String>,
    ) -> Result<Vectors> {
        let mut kept = self.0.lock().await;
        if let Some((_, vectors)) = kept.as_ref().filter(|(maker, _)| Arc::ptr_eq(maker, embedder))
        {
            return Ok(Arc::clone(vectors));
        }
        let vectors = Vectors::from(embed(&**embedder, &texts(), TextRole::Passage).await?);
        *kept = Some((Arc::clone(embedder), Arc::clone(&vectors)));
        Ok(vectors)
    }
}

/// What a model reads of each endpoint. Fields and arguments stay out: some may be hidden.
fn passages(tool: &ToolIndex) -> Vec<String> {
    let passage = |endpoint: Endpoint| {
        let path = endpoint.http.as_ref().map(|http| literal_path(&http.path));
        let name = spelled_out(&label(path.as_ref().unwrap_or(&endpoint.source_name)));
        let (headline, rest) = headline(&endpoint);
        let paragraph = rest.trim().split("\n\n").next().unwrap_or_default();
        let aliases = endpoint.aliases.iter().map(String::as_str);
        let sentences = aliases.chain([headline, paragraph]).filter(|text| !text.is_empty());
        let text = sentences.map(as_sentence).collect::<Vec<_>>().join(" ");
        format!("{name}: {}", shorten(&text, MAX_PASSAGE_CHARS))
    };
    tool.tool().endpoints().map(passage).collect()
}

/// Sentence models are trained on sentences, and read a fragment worse without its full stop.
fn as_sentence(text: &str) -> String {
    let text = text.trim();
    if text.ends_with(char::is_alphanumeric) { format!("{text}.") } else { text.to_owned() }
}

/// Embeds `texts`, checks the model's answer and scales each vector to length one.
async fn embed(embedder: &dyn Embedder, texts: &[String], role: TextRole) -> Result<Vec<Vec<f32>>> {
    let mut vectors = embedder.embed(texts, role).await?;
    if vectors.len() != texts.len() {
        return Err(bad_answer(format_args!(
            "{} vectors for {} texts",
            vectors.len(),
            texts.len()
        )));
    }
    for vector in &mut vectors {
        let length = dot(vector, vector).sqrt();
        if !length.is_normal() {
            return Err(bad_answer("a vector that is zero or not finite"));
        }
        vector.iter_mut().for_each(|value| *value /= length);
    }
    Ok(vectors)
}

fn bad_answer(what: impl fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidResponse, format!("the embedding model returned {what}"))
}

/// How close each part of a request is to each endpoint.
pub(super) struct Meaning {
    /// By part, then by id.
    cosines: Vec<Vec<f32>>,
    closeness: f32,
}

impl Meaning {
    fn new(
        scope: &Scope<'_>,
        parts: &[Vec<f32>],
        passages: &[&Vec<f32>],
        background: &[Vec<f32>],
    ) -> Result<Self> {
        let mut lengths =
            parts.iter().chain(passages.iter().copied()).chain(background).map(Vec::len);
        if lengths.next().is_some_and(|first| lengths.any(|length| length != first)) {
            return Err(bad_answer("vectors of different lengths"));
        }
        let against = |part: &Vec<f32>| passages.iter().map(|passage| dot(part, passage)).collect();
        let cosines: Vec<Vec<f32>> = parts.iter().map(against).collect();
        let closeness = parts.first().zip(cosines.first()).map_or(0.0, |(whole, cosines)| {
            let floor =
                background.iter().map(|v| dot(whole, v)).sum::<f32>() / background.len() as f32;
            let nearest = visible(scope, cosines).fold(floor, f32::max);
            (nearest - floor) / (1.0 - floor).max(f32::EPSILON)
        });
        Ok(Self { cosines, closeness })
    }

    /// Where the nearest endpoint lies between unrelated text (0) and the request itself (1).
    pub(super) fn closeness(&self) -> f32 {
        self.closeness
    }

    /// Mixes one part's cosines into its lexical scores, each in units of its own deviation.
    pub(super) fn fuse(&self, part: usize, scope: &Scope<'_>, scores: &mut [f32]) {
        let Some(cosines) = self.cosines.get(part) else { return };
        let (mean, deviation) = moments(scope, cosines);
        // The addend keeps one chance word from deciding a request that otherwise matches nothing.
        let lexical_unit = moments(scope, scores).1 + 0.3;
        for (id, (score, cosine)) in scores.iter_mut().zip(cosines).enumerate() {
            let z = (cosine - mean) / deviation.max(f32::EPSILON);
            // A soft hinge: only what stands out counts, yet the rest keep their order.
            let standing = (4.0 * (z - 1.0)).min(80.0).exp().ln_1p() / 4.0;
            if scope.shows(id) {
                *score = LEXICAL * *score / lexical_unit + (1.0 - LEXICAL) * standing;
            }
        }
    }
}

fn visible<'a>(scope: &'a Scope<'_>, by_id: &'a [f32]) -> impl Iterator<Item = f32> {
    by_id.iter().enumerate().filter(|(id, _)| scope.shows(*id)).map(|(_, value)| *value)
}

/// The mean and the standard deviation over the visible endpoints.
fn moments(scope: &Scope<'_>, by_id: &[f32]) -> (f32, f32) {
    let count = scope.visible() as f32;
    let mean = visible(scope, by_id).sum::<f32>() / count;
    let variance = visible(scope, by_id).map(|value| (value - mean).powi(2)).sum::<f32>() / count;
    (mean, variance.sqrt())
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
