use schemarouter::{Call, ErrorCode};
use serde_json::{Value, json};
use sr_config::TrustStore;
use sr_demo::Reply;

use crate::site::{Site, document, open};

#[tokio::test]
async fn a_lock_makes_no_write_a_read_whether_or_not_the_source_answers() {
    let method = json!({"name": "wipe", "params": [], "result": {"name": "r", "schema": {}}});
    let rpc =
        json!({"openrpc": "1.2.6", "info": {"title": "t", "version": "1"}, "methods": [method]});
    let get = json!({"method": "GET", "path": "/"});
    for (document, http) in [(document(&[], &["wipe"], &[]), None), (rpc, Some(get))] {
        let site = Site::serving(document);
        let settings = site.source(json!({}));
        site.sync(&settings).await;
        site.forge(|contract| {
            contract["endpoints"][0]["effect"] = "read_only".into();
            http.into_iter().for_each(|http| contract["endpoints"][0]["http"] = http);
        });
        for _ in ["up", "down"] {
            let router = open(&site.config(&settings)).await;
            site.assert_refused(&router, "s.wipe", ErrorCode::PolicyDenied).await;
            site.publish(Reply::status(404));
        }
    }
}

#[tokio::test]
async fn a_locked_source_runs_without_its_document_and_never_passes_for_unchanged() {
    let site = Site::serving(document(&["me"], &[], &[]));
    let settings = site.source(json!({}));
    site.sync(&settings).await;
    for reply in [Reply::status(404), Reply::reset(), Reply::bytes("text/html", "<p>Back soon")] {
        site.publish(reply);
        let router = open(&site.config(&settings)).await;
        router.call(Call::new("s.me")).await.unwrap();
        assert!(site.lock().changes(&router).is_err());

        site.publish(Reply::json(document(&["me"], &["wipe"], &[])));
        router.refresh("s").await.unwrap();
        assert!(router.unread().is_empty() && router.drift().len() == 1);
        site.assert_refused(&router, "s.wipe", ErrorCode::UnknownRoute).await;
    }
}

#[tokio::test]
async fn a_lock_from_other_hands_serves_nothing_that_its_source_does_not_confirm() {
    let site = Site::serving(document(&["public", "secret"], &[], &[]));
    let mut settings = site.source(json!({"auth": {"bearer": "${TOKEN}"}}));
    settings["policy"] = json!([{"deny": "s.secret"}]);
    let (store, file) = (TrustStore::at(site.path("trusted")), site.file(&settings));
    let found = async || {
        let mut config = site.config(&settings);
        store.track_lock(&file, true, &mut config).unwrap();
        (open(&config).await, config.lock.unwrap())
    };
    store.trust(&file).unwrap();
    site.sync(&settings).await;
    found().await;
    site.publish(Reply::status(503));
    found().await.0.call(Call::new("s.public")).await.unwrap();

    site.forge(|contract| contract["endpoints"][0]["http"]["path"] = "/api/secret".into());
    site.assert_refused(&found().await.0, "s.public", ErrorCode::UpstreamError).await;
    site.publish(Reply::json(document(&["public", "secret"], &[], &[])));
    for _ in ["before a sync", "after it"] {
        let (router, mut lock) = found().await;
        site.assert_refused(&router, "s.public", ErrorCode::StaleContract).await;
        lock.update(&router);
        lock.save().unwrap();
    }
}

#[tokio::test]
async fn two_writers_of_a_lock_keep_each_others_changes() {
    let site = Site::serving(document(&["me"], &[], &[]));
    site.sync(&site.source(json!({}))).await;
    let writers = ["a", "b", "c", "d"].map(|name| (name, site.lock()));
    std::thread::scope(|scope| {
        for (name, mut lock) in writers {
            lock.set(serde_json::from_value(json!({"name": name, "kind": "mcp"})).unwrap());
            scope.spawn(move || lock.save().unwrap());
        }
    });
    assert!(site.lock().contracts().map(|tool| tool.name()).eq(["a", "b", "c", "d", "s"]));
}

#[test]
fn a_lock_that_is_written_can_be_read() {
    let site = Site::serving(Value::Null);
    let save = |levels| {
        let schema = (0..levels).fold(json!({}), |inner, _| json!({"items": inner}));
        let endpoint = json!({"name": "deep", "outputs": [{"schema": schema}]});
        let mut lock = site.lock();
        lock.set(serde_json::from_value(json!({"name": "s", "endpoints": [endpoint]})).unwrap());
        lock.save().map(|()| lock.contract("s").unwrap().fingerprint())
    };
    let check = || {
        let deep = save(256).unwrap();
        assert_eq!(save(400).unwrap_err().code(), ErrorCode::StorageFailed);
        assert_eq!(site.lock().contract("s").unwrap().fingerprint(), deep);
    };
    // The stack of a main thread.
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, check).unwrap().join().unwrap());
}

#[tokio::test]
async fn the_lock_stands_in_for_a_missing_file_and_not_for_a_faulty_setting() {
    let site = Site::serving(Value::Null);
    std::fs::write(site.path("doc.json"), document(&["me"], &[], &[]).to_string()).unwrap();
    let mut settings =
        json!({"sources": {"s": {"file": "doc.json", "base_url": site.server.url("/")}}});
    site.sync(&settings).await;
    settings["sources"]["s"]["overlays"] = json!(["mistyped.yaml"]);
    let router = open(&site.config(&settings)).await;
    site.assert_refused(&router, "s.me", ErrorCode::InvalidConfig).await;

    settings["sources"]["s"]["overlays"] = json!([]);
    std::fs::remove_file(site.path("doc.json")).unwrap();
    open(&site.config(&settings)).await.call(Call::new("s.me")).await.unwrap();
}

#[test]
fn the_version_1_record_of_known_contracts_opens() {
    let site = Site::serving(Value::Null);
    let settings = site.source(json!({"auth": {"bearer": "${TOKEN}"}}));
    let (store, file) = (TrustStore::at(site.path("trusted")), site.file(&settings));
    store.trust(&file).unwrap();
    let mut lock = site.lock();
    lock.set(serde_json::from_value(json!({"name": "s", "kind": "mcp"})).unwrap());
    lock.save().unwrap();
    let is_foreign = || {
        let mut config = site.config(&settings);
        store.track_lock(&file, true, &mut config).unwrap();
        config.lock.unwrap().is_foreign("s")
    };
    assert!(is_foreign());
    let mut records = site.path("trusted").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let record = records.find(|path| path.extension().is_some()).unwrap();
    std::fs::write(record, include_str!("../../../../fixtures/trust/v1.contracts")).unwrap();
    assert!(!is_foreign());
}
