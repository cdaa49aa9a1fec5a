//! A search with something hidden must equal, to the last digit, a search without that thing.

use futures::executor::block_on;
use serde_json::{Value, json};
use sr_model::{Endpoint, FieldAmendment, ToolDraft, ToolSpec};
use sr_search::{Index, Query, SemanticSearch, ToolIndex, Visibility};

use crate::support::{Topics, http, index, names, search, shop};

const REQUESTS: [&str; 14] = [
    "청구서 조회",
    "list orders",
    "ratings of the Blue Kettle",
    "cancel the order, then download its invoice",
    "shop.deleteOrder",
    "customer birthday and postcode",
    "orders of one tenant",
    "ssn of a buyer",
    "my receipt",
    "shop list orders",
    "list the PNs",
    "close order 7",
    "remove a note from my order",
    "find subproducts and ordernotes",
];

/// The lexical and the semantic answer to every request.
fn answers(index: &Index, filter: &(dyn Fn(&Endpoint) -> Visibility + Sync)) -> Vec<Value> {
    let semantic = SemanticSearch::new(Topics::new());
    let answer = |text| {
        let query = Query::new(text).limit(20).filter(filter);
        json!([text, index.search(&query), block_on(semantic.search(index, &query)).unwrap()])
    };
    REQUESTS.map(answer).to_vec()
}

fn everything(index: &Index) -> Vec<Value> {
    answers(index, &|_| Visibility::Full)
}

#[test]
fn hidden_routes_change_no_hit_score_or_confidence() {
    let whole = index([shop()]);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20 {
        let mut visible = shop();
        visible.endpoints.retain(|_| random.bool());
        let filter = |endpoint: &Endpoint| match visible.endpoints.contains(endpoint) {
            true => Visibility::Full,
            false => Visibility::Hidden,
        };
        assert_eq!(answers(&whole, &filter), everything(&index([visible.clone()])));
    }
    assert_eq!(answers(&whole, &|_| Visibility::Hidden), everything(&Index::default()));
}

#[test]
fn a_hidden_source_is_no_name_and_spells_out_no_abbreviation() {
    let mut other = ToolDraft::new("order", "openapi");
    other.endpoints.push(http("a", "GET /shop", "Open ratings"));
    other
        .endpoints
        .extend(["b", "c"].map(|name| http(name, "GET /shop/invoices", "Private notes")));
    let filter = |endpoint: &Endpoint| match endpoint.tool().name() {
        "shop" => Visibility::Full,
        _ => Visibility::Hidden,
    };
    assert_eq!(answers(&index([other, shop()]), &filter), everything(&index([shop()])));
}

#[test]
fn fields_hidden_from_a_caller_change_nothing() {
    let mut bare = shop();
    bare.endpoints.iter_mut().for_each(|endpoint| endpoint.outputs.clear());
    let concealed = answers(&index([shop()]), &|_| Visibility::WithoutFields);
    assert_eq!(concealed, everything(&index([bare])));
}

#[test]
fn hidden_fields_and_pinned_arguments_are_not_indexed() {
    let mut draft = shop();
    let mut amendment = FieldAmendment::default();
    amendment.aliases.push("taxpayer".to_owned());
    draft.endpoints[5].fields.insert("contact.ssn".to_owned(), amendment);
    let open = index([draft.clone()]);
    let tool = ToolSpec::new(draft).unwrap();

    for hidden in ["contact.ssn", "contact"] {
        let closed = Index::from_iter([ToolIndex::new(tool.clone(), [hidden], ["tenant"])]);
        for word in ["ssn", "taxpayer", "tenant"] {
            assert_eq!(search(&open, word).hits.len(), 1, "{word}");
            assert_eq!(json!(search(&closed, word)), json!({"hits": [], "confident": false}));
        }
        assert_eq!(names(&search(&closed, "birthday")), ["getCustomer"]);
    }
}

#[test]
fn a_model_reads_no_field_and_no_argument() {
    let (index, model) = (index([shop()]), Topics::new());
    block_on(SemanticSearch::new(model.clone()).search(&index, &Query::new("stars"))).unwrap();
    let seen = model.seen.lock().unwrap().join(" ");
    assert!(seen.contains("customer") && !seen.contains("ssn") && !seen.contains("tenant"));
}
