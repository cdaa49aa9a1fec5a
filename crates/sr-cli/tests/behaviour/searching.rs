//! `eval`, and the choice of an embedding model.

use serde_json::json;

use crate::project::Project;

fn shop() -> Project {
    let project = Project::new();
    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    project
}

#[test]
fn eval_measures_a_file_of_queries() {
    let project = shop();
    let cases = [
        json!({"query": "delete an order", "relevant": ["shop.deleteOrder"]}),
        json!({"query": "list orders", "relevant": ["listOrders", "shop.gone"]}),
        json!({"query": "book me a flight to Paris", "relevant": []}),
    ];
    project.write("cases.jsonl", cases.map(|case| case.to_string()).join("\n"));

    let report = project.json("--source shop.json eval cases.jsonl", 0);
    let figures = ["recall", "first_right", "abstained_unserved"].map(|name| report[name].clone());
    assert_eq!(figures, [json!(0.75), json!(2), json!(1)]);
    let ran = project.run("--source shop.json eval cases.jsonl");
    assert!(ran.stdout.contains("0.750") && ran.stdout.contains("missed shop.gone"), "{ran:?}");
    assert!(ran.stderr.contains("no endpoint is called `shop.gone`"), "{ran:?}");
}

#[cfg(feature = "embeddings")]
#[test]
fn a_model_is_loaded_only_to_search_and_its_folder_starts_at_the_configuration() {
    let project = shop();
    std::fs::create_dir_all(project.path("etc/model")).unwrap();
    let config = json!({"sources": {"shop": {"file": "../shop.json"}}, "search": {"embedding_model": "model"}});
    project.write("etc/sr.json", config.to_string());

    project.json("--config etc/sr.json describe shop.getOrder", 0);
    let message = |line| project.json(line, 2)["error"]["message"].to_string();
    assert!(message("--config etc/sr.json search orders").contains("etc/model/config.json"));
    let overridden = message("--config etc/sr.json --embedding-model typo search orders");
    assert!(overridden.contains("typo") && overridden.contains("neither a folder"), "{overridden}");
}
