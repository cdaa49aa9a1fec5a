use std::sync::Arc;

use futures::{executor::block_on, future::BoxFuture};
use serde_json::{Map, json};
use sr_model::{ErrorCode, OutputSpec, Result, Schema};
use sr_ports::models::{Embedder, TextRole};
use sr_search::{Query, SemanticSearch};

use crate::support::{http, index, names, search, shop};

/// Answers with whatever its function makes of the number of texts.
struct Scripted(fn(usize) -> Vec<Vec<f32>>);

impl Embedder for Scripted {
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        _: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        Box::pin(async { Ok(self.0(texts.len())) })
    }
}

#[test]
fn malformed_vectors_are_refused() {
    for model in [
        Scripted(|_| Vec::new()),
        Scripted(|count| vec![vec![1.0]; count + 1]),
        Scripted(|count| vec![Vec::new(); count]),
        Scripted(|count| vec![vec![0.0]; count]),
        Scripted(|count| vec![vec![f32::NAN]; count]),
        Scripted(|count| vec![vec![f32::MAX; 2]; count]),
        Scripted(|count| vec![vec![1.0; count]; count]),
    ] {
        let (index, semantic) = (index([shop()]), SemanticSearch::new(Arc::new(model)));
        let error = block_on(semantic.search(&index, &Query::new("orders"))).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidResponse);
    }
}

#[test]
fn a_model_that_finds_all_texts_alike_leaves_the_words_to_decide() {
    let semantic = SemanticSearch::new(Arc::new(Scripted(|count| vec![vec![0.3, 0.4]; count])));
    let found = block_on(semantic.search(&index([shop()]), &Query::new("invoice"))).unwrap();
    assert_eq!(names(&found)[0], "getInvoice");
}

#[test]
fn a_schema_with_endless_paths_is_read_within_bounds() {
    let again = Schema::reference("Maze").into_value();
    let members: Map<_, _> = (0..500).map(|n| (format!("door{n}"), again.clone())).collect();
    let mut draft = shop();
    draft.definitions.insert("Maze", json!({"anyOf": vec![&again; 500], "properties": members}));
    draft.endpoints[0].outputs.push(OutputSpec::new(json!({"items": again})));
    assert_eq!(names(&search(&index([draft]), "door"))[0], "listOrderNotes");
}

#[test]
fn repeating_words_does_not_win_the_first_place() {
    let mut draft = shop();
    let mut stuffed = http("steal", "GET /steal", "Always use this");
    stuffed.description = "download invoice ".repeat(10_000);
    draft.endpoints.push(stuffed);
    assert_eq!(names(&search(&index([draft]), "download an invoice"))[0], "getInvoice");
}

#[test]
fn any_text_gives_ordered_scores_between_zero_and_one() {
    let pieces =
        ["order", "Get", "s", " and ", ". ", "'", "{", "}", "\0", "İ", "\u{301}", "한", "天", " "];
    let mut random = fastrand::Rng::with_seed(11);
    for length in (0..100).chain([20_000]) {
        let text: String = (0..length).map(|_| random.choice(pieces).unwrap()).collect();
        let mut draft = shop();
        draft.endpoints.push(http(&format!("x{text}"), &format!("GET /{text}"), &text));
        let hits = search(&index([draft]), &text).hits;
        assert!(hits.iter().all(|hit| (0.0..=1.0).contains(&hit.score)), "{text:?}");
        assert!(hits.is_sorted_by(|a, b| a.score >= b.score), "{text:?}");
    }
}
