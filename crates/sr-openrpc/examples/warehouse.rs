//! Discovers a JSON-RPC service on loopback, reads from it, and is refused a write.

use sr_openrpc::Source;
use sr_runtime::{Call, Router};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let service = sr_demo::warehouse()?;

    // OpenRPC cannot say which methods only read, so that is decided here.
    let router = Router::builder().build()?;
    router.add(Source::url("warehouse", service.url("/rpc")).read_only("stock_get")).await?;

    let lookup = Call::new("warehouse.stock_get").arg("sku", "KETTLE-1").fields(["available"]);
    println!("stock_get: {}", router.call(lookup).await?.data);

    let reservation =
        Call::new("warehouse.stock_reserve").arg("sku", "KETTLE-1").arg("quantity", 2);
    match router.call(reservation).await {
        Ok(output) => println!("stock_reserve: {}", output.data),
        Err(refusal) => println!("stock_reserve: {}: {refusal}", refusal.code()),
    }
    Ok(())
}
