//! Imports an MCP server on loopback, reads from it, and is refused a write.

use sr_mcp::Source;
use sr_runtime::{Call, Router};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = sr_demo::notes()?;
    let router = Router::builder().build()?;

    // A server's own claims grant nothing, so local code says which tools only read.
    // For a child process: `Source::command("notes", ["notes-server", "--stdio"])`.
    let tool = router.add(Source::url("notes", server.url("/mcp")).read_only("search_*")).await?;
    for endpoint in tool.endpoints() {
        println!("{} ({})", endpoint.route(), endpoint.effect);
    }

    let search = Call::new("notes.search_notes").arg("query", "ship").fields(["notes[].title"]);
    println!("found: {}", router.call(search).await?.data);

    let add = Call::new("notes.add_note").arg("title", "Hours").arg("text", "Nine to five.");
    if let Err(refusal) = router.call(add).await {
        println!("{}: {refusal}", refusal.code());
    }
    router.shutdown().await;
    Ok(())
}
