use futures::executor::block_on;
use sr_model::{ToolDraft, ToolSpec};
use sr_search::{Query, SemanticSearch};

use crate::support::{Topics, http, index, names, search, shop};

#[test]
fn meaning_finds_what_words_do_not() {
    let (index, semantic) = (index([shop()]), SemanticSearch::new(Topics::new()));
    for request in ["my receipt", "청구서"] {
        assert!(search(&index, request).hits.is_empty());
        let found = block_on(semantic.search(&index, &Query::new(request))).unwrap();
        assert_eq!((names(&found)[0], found.confident), ("getInvoice", true), "{request}");
    }
    assert!(!block_on(semantic.search(&index, &Query::new("tell a joke"))).unwrap().confident);
}

#[test]
fn words_decide_between_endpoints_that_mean_the_same() {
    let (index, semantic) = (index([shop()]), SemanticSearch::new(Topics::new()));
    let found = block_on(semantic.search(&index, &Query::new("cancel the order"))).unwrap();
    assert_eq!(names(&found)[0], "deleteOrder");
}

#[test]
fn a_tool_is_embedded_once_for_each_model() {
    let (mut index, model, other) = (index([shop()]), Topics::new(), Topics::new());
    let semantic = SemanticSearch::new(model.clone());
    let times = |model: &Topics, text: &str| {
        model.seen.lock().unwrap().iter().filter(|seen| seen.contains(text)).count()
    };
    block_on(semantic.search(&index, &Query::new("stars"))).unwrap();
    let mut pets = ToolDraft::new("pets", "openapi");
    pets.endpoints.push(http("listPets", "GET /pets", "List pets"));
    index.insert(ToolSpec::new(pets).unwrap().into());
    block_on(semantic.search(&index, &Query::new("stars"))).unwrap();
    assert_eq!((times(&model, "List ratings"), times(&model, "List pets")), (1, 1));

    block_on(SemanticSearch::new(other.clone()).search(&index, &Query::new("stars"))).unwrap();
    assert_eq!(times(&other, "List ratings"), 1);
}
