//! Imports a small API on loopback, lists its endpoints, reads two fields, and is refused a write.

use sr_openapi::Source;
use sr_runtime::{Call, Router};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let service = sr_demo::shop()?;

    // The document's server is on its own origin, so it needs no `base_url`.
    let router = Router::builder().build()?;
    let shop = router.add(Source::url("shop", service.url("/openapi.json"))).await?;
    for endpoint in shop.endpoints() {
        println!("{} is {}", endpoint.route(), endpoint.effect);
    }

    let lookup = Call::new("shop.getOrder").arg("id", 7).fields(["status", "lines[].sku"]);
    println!("getOrder: {}", router.call(lookup).await?.data);

    // With no policy, only read-only endpoints run.
    let note = Call::new("shop.addNote").arg("id", 7).arg("text", "Leave it at the door");
    match router.call(note).await {
        Ok(output) => println!("addNote: {}", output.data),
        Err(refusal) => println!("addNote: {}: {refusal}", refusal.code()),
    }
    Ok(())
}
