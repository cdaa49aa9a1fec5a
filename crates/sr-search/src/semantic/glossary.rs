//! Carries the words of a request in another script over to the catalogue's own.
//!
//! Small multilingual models blur whole sentences of some languages, yet place single words
//! well. So each such word is matched with the words of the endpoints' names and headlines.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use sr_model::Result;
use sr_ports::models::{Embedder, TextRole};

use super::vectors::{above, embed, mean};
use crate::{
    Index, ToolIndex, WordLists,
    index::Scope,
    language::{Term, Vocabulary, headline, label, spellings},
    rank::Request,
};

const MAX_WORDS: usize = 32;
const MAX_MEANINGS: usize = 8;
/// How far above the catalogue's average word a meaning must lie.
const LEAST_LIKENESS: f32 = 0.2;

/// Gives each word of the request that is not ASCII its nearest words in the visible catalogue.
pub(crate) async fn translate(
    request: &mut Request,
    index: &Index,
    scope: &Scope<'_>,
    embedder: &Arc<dyn Embedder>,
) -> Result<()> {
    let foreign = spellings(&request.whole.text).into_iter().filter(|word| !word.is_ascii());
    let foreign: Vec<_> = BTreeSet::from_iter(foreign.take(MAX_WORDS)).into_iter().collect();
    if foreign.is_empty() {
        return Ok(());
    }
    let (mut glossaries, mut first_id) = (Vec::new(), 0);
    for tool in index.tools() {
        let words = glossary(tool, scope.words, |place| scope.shows(first_id + place));
        let vectors = tool.word_vectors().get(embedder, || words.keys().cloned().collect()).await?;
        glossaries.push((words, vectors));
        first_id += tool.tool().endpoints().len();
    }
    let entries = glossaries.iter().flat_map(|(words, vectors)| words.values().zip(vectors.iter()));
    let (terms, vectors): (Vec<Term>, Vec<_>) =
        entries.filter_map(|(term, vector)| Some(((*term)?, vector))).unzip();

    let asked = embed(&**embedder, foreign.clone(), TextRole::Query).await?;
    for (spelling, vector) in foreign.iter().zip(asked) {
        request.translate(spelling, nearest(&terms, &vector.cosines(vectors.iter().copied())?));
    }
    Ok(())
}

/// The words of a tool's names and headlines, each with its term if a visible endpoint uses it.
fn glossary(
    tool: &ToolIndex,
    lists: &WordLists,
    shows: impl Fn(usize) -> bool,
) -> BTreeMap<String, Option<Term>> {
    let (mut words, mut vocabulary) = (BTreeMap::new(), Vocabulary::new(lists));
    for endpoint in tool.tool().endpoints() {
        let texts = [&endpoint.source_name, headline(&endpoint).0];
        for spelling in texts.into_iter().flat_map(|text| spellings(&label(text))) {
            if let Some(word) = vocabulary.keywords(&spelling).first() {
                let term: &mut Option<_> = words.entry(spelling).or_default();
                *term = term.or(shows(endpoint.index()).then_some(word.term));
            }
        }
    }
    words
}

/// The distinct terms that stand out by their cosines, each with its worth from 0 to 1.
fn nearest(terms: &[Term], cosines: &[f32]) -> Vec<(Term, f32)> {
    let floor = mean(cosines);
    let worths = cosines.iter().map(|cosine| above(LEAST_LIKENESS, above(floor, *cosine)));
    let mut meanings: Vec<_> =
        terms.iter().copied().zip(worths).filter(|(_, w)| *w > 0.0).collect();
    meanings.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut seen = BTreeSet::new();
    meanings.into_iter().filter(|(term, _)| seen.insert(*term)).take(MAX_MEANINGS).collect()
}
