//! Calls one JSON-RPC method with nothing of SchemaRouter but one adapter and the runtime.
//!
//! ```text
//! sr-openrpc-downstream URL METHOD [ARGUMENTS_AS_JSON]
//! ```

use serde_json::Map;
use sr_openrpc::Source;
use sr_runtime::{Call, Policy, Router, Rule};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut words = std::env::args().skip(1);
    let (url, method) =
        words.next().zip(words.next()).ok_or("usage: URL METHOD [ARGUMENTS_AS_JSON]")?;
    let arguments = words.next().map_or(Ok(Map::new()), |json| serde_json::from_str(&json))?;

    // Whoever names a method on the command line allows it.
    let route = format!("service.{method}");
    let router = Router::builder().policy(Policy::new([Rule::allow(route.as_str())])?).build()?;
    router.add(Source::url("service", url)).await?;

    println!("{}", router.call(Call::new(route).args(arguments)).await?.data);
    Ok(())
}
