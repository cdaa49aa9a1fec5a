//! The OPTIMADE compiler. The input maps paths to what a database on loopback answers.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use sr_demo::{Mock, Reply};
use sr_model::Result;
use sr_resolve::Document;
use sr_runtime::Router;
use tokio::runtime::Runtime;

static DATABASE: LazyLock<Mock> = LazyLock::new(|| Mock::start().unwrap());
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

sr_fuzz::document_target!(|input| RUNTIME.block_on(check(input)));

async fn check(input: Document) -> Result<()> {
    DATABASE.take_requests();
    for path in ["/v1/info", "/v1/info/structures", "/v1/links"] {
        DATABASE.on(path, Reply::json(input.root()[path].clone()));
    }
    let router = Router::builder().build()?;
    let tool = router.add(sr_optimade::Source::url("api", DATABASE.url("/"))).await?;
    sr_fuzz::exercise_tool(&tool);
    Ok(())
}
