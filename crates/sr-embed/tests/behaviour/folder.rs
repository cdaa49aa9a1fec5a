use std::{fs, path::PathBuf};

use sr_embed::Progress;
use sr_model::ErrorCode;
use sr_ports::models::Prefixes;
use sr_ports::models::TextRole::{Passage, Query};

use crate::{Bench, alike, embed, tiny};

#[tokio::test]
async fn a_vector_depends_on_its_text_and_not_on_the_batch() {
    let bench = Bench::new();
    let texts = ["list the orders", "cancel", "", "orders the list", "cancel the order"];
    let together = embed(&bench.local(), Query, &texts).await.unwrap();
    for (text, vector) in texts.iter().zip(&together) {
        assert_eq!(vector.len(), tiny::HIDDEN);
        assert!(alike(vector, &embed(&bench.local(), Query, &[text]).await.unwrap()[0]), "{text}");
    }
    assert!(!alike(&together[0], &together[3]), "word order must matter");
}

#[tokio::test]
async fn a_long_text_is_cut_to_the_models_length() {
    let texts = ["order ".repeat(10), "order ".repeat(5000)];
    let vectors = embed(&Bench::new().local(), Query, &[&texts[0], &texts[1]]).await.unwrap();
    assert!(alike(&vectors[0], &vectors[1]));
}

#[tokio::test]
async fn passages_are_embedded_once_and_queries_are_never_stored() {
    let bench = Bench::new();
    embed(&bench.local(), Query, &["cancel the order"]).await.unwrap();
    assert_eq!(fs::read_dir(bench.cache.path()).unwrap().count(), 0);

    let first = embed(&bench.local(), Passage, &["list", "the orders"]).await.unwrap();
    assert_eq!(bench.take_progress().last(), Some(&Progress::Embedding { done: 2, total: 2 }));
    let second = embed(&bench.local(), Passage, &["the orders", "cancel", "list"]).await.unwrap();
    assert_eq!(bench.take_progress(), [Progress::Embedding { done: 1, total: 1 }]);
    assert_eq!([&second[2], &second[0]], [&first[0], &first[1]]);
}

#[tokio::test]
async fn a_changed_model_does_not_get_the_old_vectors() {
    let bench = Bench::new();
    let before = embed(&bench.local(), Passage, &["list"]).await.unwrap();
    tiny::write(bench.model.path(), 2);
    let reweighted = embed(&bench.local(), Passage, &["list"]).await.unwrap();
    assert!(!alike(&before[0], &reweighted[0]));

    let pooling = bench.model.path().join("1_Pooling");
    fs::create_dir(&pooling).unwrap();
    fs::write(pooling.join("config.json"), r#"{"pooling_mode_cls_token": true}"#).unwrap();
    assert!(!alike(&reweighted[0], &embed(&bench.local(), Passage, &["list"]).await.unwrap()[0]));
}

#[tokio::test]
async fn a_damaged_or_unwritable_cache_changes_no_vector() {
    let bench = Bench::new();
    let good = embed(&bench.local(), Passage, &["list"]).await.unwrap();
    let only_entry =
        |folder: PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let file = only_entry(only_entry(bench.cache.path().join("vectors")));
    for damage in [vec![1; 6], vec![0; 4 * tiny::HIDDEN], vec![0xFF; 4 * tiny::HIDDEN]] {
        fs::write(&file, damage).unwrap();
        assert_eq!(embed(&bench.local(), Passage, &["list"]).await.unwrap(), good);
    }
    assert_eq!(embed(&bench.local().cache_dir(file), Passage, &["list"]).await.unwrap(), good);
}

#[tokio::test]
async fn an_unusable_model_is_refused_with_the_file_at_fault() {
    for (file, content, cause) in [
        ("config.json", r#"{"model_type": "mpnet"}"#, "`mpnet`"),
        ("tokenizer.json", "{", "EOF"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "header"),
    ] {
        let bench = Bench::new();
        fs::write(bench.model.path().join(file), content).unwrap();
        let error = embed(&bench.local(), Query, &["list"]).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(error.message().contains(file) && error.message().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn pooling_is_read_in_its_older_and_its_newer_form() {
    let bench = Bench::new();
    let folder = bench.model.path().join("1_Pooling");
    fs::create_dir(&folder).unwrap();
    let pooled = async |config: &str| {
        fs::write(folder.join("config.json"), config).unwrap();
        embed(&bench.local(), Passage, &["list the orders"]).await.map(|mut all| all.remove(0))
    };
    let mean = pooled(r#"{"pooling_mode": "mean"}"#).await.unwrap();
    for (flag, mode) in [("cls_token", "cls"), ("max_tokens", "max"), ("lasttoken", "lasttoken")] {
        let older = pooled(&format!(r#"{{"pooling_mode_{flag}": true}}"#)).await.unwrap();
        let newer = pooled(&format!(r#"{{"pooling_mode": "{mode}"}}"#)).await.unwrap();
        assert!(alike(&older, &newer) && !alike(&newer, &mean), "{mode}");
    }
    let error = pooled(r#"{"pooling_mode": ["cls", "mean"]}"#).await.unwrap_err();
    assert!(error.code() == ErrorCode::InvalidConfig && error.message().contains("pooling by"));
}

#[tokio::test]
async fn texts_get_the_prefixes_that_are_set_or_that_the_model_declares() {
    let bench = Bench::new();
    let plain = embed(&bench.local(), Query, &["list order", "the order", "order"]).await.unwrap();
    let prompts = r#"{"prompts": {"query": "list ", "document": "the "}}"#;
    fs::write(bench.model.path().join("config_sentence_transformers.json"), prompts).unwrap();
    let without = bench.local().prefixes(Prefixes::default());
    let cases = [(bench.local(), Query), (bench.local(), Passage), (without, Passage)];
    for ((embedder, role), expected) in cases.into_iter().zip(plain) {
        assert!(alike(&embed(&embedder, role, &["order"]).await.unwrap()[0], &expected));
    }
}
