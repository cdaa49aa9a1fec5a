//! Imports a small Discovery document on loopback, reads all pages of a list, and downloads a file.

use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_discovery::Source;
use sr_runtime::{Call, Router};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let service = service()?;

    // The document's `rootUrl` is its own origin, so it needs no `base_url`.
    let router = Router::builder().build()?;
    let cabinet = router.add(Source::url("cabinet", service.url("/rest"))).await?;
    for endpoint in cabinet.endpoints() {
        println!("{} is {}", endpoint.route(), endpoint.effect);
    }

    let list = Call::new("cabinet.files.list").fields(["files[].name"]);
    println!("files: {}", router.run().start().all_pages(list).await?.data);

    let download = Call::new("cabinet.files.get").arg("id", "1").arg("alt", "media");
    println!("content: {}", router.call(download).await?.data);
    Ok(())
}

fn service() -> std::io::Result<Mock> {
    let mock = Mock::start()?;
    mock.on("/rest", Reply::bytes("application/json", include_str!("../documents/cabinet.json")));
    mock.on("/cabinet/v1/files/1", Reply::text("Water the beans."));
    mock.on_request("/cabinet/v1/files", |request| {
        Reply::json(match request.query("pageToken") {
            None => json!({"files": [{"id": "1", "name": "todo.txt"}], "nextPageToken": "more"}),
            Some(_) => json!({"files": [{"id": "2", "name": "plan.pdf"}]}),
        })
    });
    Ok(mock)
}
