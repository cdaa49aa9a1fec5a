//! Adds meaning to search, through an embedding model that the caller supplies.

mod glossary;
mod meaning;
mod vectors;

use std::{fmt, sync::Arc};

use sr_model::{Endpoint, Result, text::shorten};
use sr_ports::models::{Embedder, TextRole};

pub(crate) use meaning::Meaning;
pub(crate) use vectors::PassageVectors;

use crate::{
    Index, Query, SearchResults, ToolIndex,
    language::{headline, label, literal_path, spelled_out},
    rank::{Request, rank},
};
use glossary::translate;
use vectors::{as_sentence, embed};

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
        let scope = index.scope(query);
        let mut request = Request::new(query.text, &scope);
        if request.whole.words.is_empty() || scope.visible() == 0 {
            return Ok(SearchResults::default());
        }
        let mut tools = Vec::new();
        for tool in index.tools() {
            tools.push(tool.passage_vectors().get(&self.embedder, || passages(tool)).await?);
        }
        let background = || BACKGROUND.map(str::to_owned).to_vec();
        let background = self.background.get(&self.embedder, background).await?;
        let texts = request.parts().map(|part| part.text.clone()).collect();
        let parts = embed(&*self.embedder, texts, TextRole::Query).await?;
        let meaning = Meaning::new(&parts, tools.iter().flat_map(|tool| tool.iter()), &background)?;
        translate(&mut request, index, &scope, &self.embedder).await?;
        Ok(rank(&scope, &request, Some(&meaning), query))
    }
}

impl fmt::Debug for SemanticSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SemanticSearch").finish_non_exhaustive()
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
