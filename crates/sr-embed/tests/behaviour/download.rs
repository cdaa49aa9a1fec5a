use std::fs;

use sr_demo::{Mock, Reply};
use sr_embed::{LocalEmbedder, Progress};
use sr_model::ErrorCode;
use sr_ports::models::TextRole::Query;

use crate::{Bench, embed};

const FILES: &str = "/mirror/acme/tiny/resolve/main";

fn file(bench: &Bench, name: &str) -> Reply {
    Reply::bytes("application/octet-stream", fs::read(bench.model.path().join(name)).unwrap())
}

fn mirror(bench: &Bench) -> Mock {
    let mirror = Mock::start().unwrap();
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        mirror.on(&format!("{FILES}/{name}"), file(bench, name));
    }
    mirror
}

fn remote(bench: &Bench, mirror: &Mock) -> LocalEmbedder {
    let endpoint = mirror.url("/mirror/").parse().unwrap();
    bench.watch(LocalEmbedder::new("acme/tiny").unwrap().endpoint(endpoint))
}

#[tokio::test]
async fn a_model_is_downloaded_on_first_use_and_never_again() {
    let bench = Bench::new();
    let (mirror, storage) = (mirror(&bench), Mock::start().unwrap());
    storage.on("/blob", file(&bench, "model.safetensors"));
    mirror.on(&format!("{FILES}/model.safetensors"), Reply::redirect(storage.url("/blob")));
    let embedder = remote(&bench, &mirror);
    assert!(mirror.requests().is_empty());

    let vectors = embed(&embedder, Query, &["list"]).await.unwrap();
    assert_eq!(vectors, embed(&bench.local(), Query, &["list"]).await.unwrap());
    let size = fs::metadata(bench.model.path().join("model.safetensors")).unwrap().len();
    let whole =
        Progress::Downloading { file: "model.safetensors", received: size, total: Some(size) };
    assert_eq!(bench.take_progress().last(), Some(&whole));

    mirror.take_requests();
    assert_eq!(embed(&remote(&bench, &mirror), Query, &["list"]).await.unwrap(), vectors);
    assert!(mirror.requests().is_empty());
}

#[tokio::test]
async fn a_broken_download_leaves_nothing_and_is_tried_again() {
    let bench = Bench::new();
    let mirror = mirror(&bench);
    let weights = || file(&bench, "model.safetensors");
    mirror.on_each(&format!("{FILES}/model.safetensors"), [weights().cut_short(), weights()]);
    let embedder = remote(&bench, &mirror);

    let error = embed(&embedder, Query, &["list"]).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UpstreamUnreachable);
    assert_eq!(fs::read_dir(bench.cache.path().join("models/acme")).unwrap().count(), 0);
    assert_eq!(embed(&embedder, Query, &["list"]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn another_architecture_is_refused_before_its_weights_are_fetched() {
    let bench = Bench::new();
    let mirror = mirror(&bench);
    mirror.on(&format!("{FILES}/config.json"), Reply::text(r#"{"model_type": "gpt2"}"#));
    let error = embed(&remote(&bench, &mirror), Query, &["list"]).await.unwrap_err();
    assert_eq!((error.code(), mirror.requests().len()), (ErrorCode::InvalidConfig, 1));
}

#[tokio::test]
async fn an_unknown_model_is_named_in_the_error() {
    let (bench, empty) = (Bench::new(), Mock::start().unwrap());
    let error = embed(&remote(&bench, &empty), Query, &["list"]).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UpstreamError);
    assert!(error.message().starts_with("embedding model `acme/tiny`: config.json"), "{error}");
}

#[test]
fn a_name_cannot_leave_the_mirror_or_the_cache() {
    for name in ["", "tiny", "acme/..", "../gone", "a/b/c", "/gone", "acme/tiny?x", "acme\\x/y"] {
        assert_eq!(
            LocalEmbedder::new(name).unwrap_err().code(),
            ErrorCode::InvalidConfig,
            "{name}"
        );
    }
}
