//! The GraphQL compiler and the queries that are written from its contracts. The input is SDL or
//! an introspection result, then perhaps a line `---` and saved operations.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use sr_graphql::{SchemaDocument, Source};
use sr_model::{Call, Limits, Result};
use sr_runtime::Router;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

sr_fuzz::target!(|text: &str| {
    let (schema, operations) = text.split_once("\n---\n").unwrap_or((text, ""));
    let _refused = compile_saved(schema, operations);
    let _refused = RUNTIME.block_on(write_queries(schema));
});

fn compile_saved(schema: &str, operations: &str) -> Result<()> {
    let limits = &Limits::STRICT;
    let schema = SchemaDocument::parse("schema", schema.as_bytes(), limits)?;
    let both = schema.with_operations("operations", operations.as_bytes(), limits)?;
    sr_fuzz::exercise(both.compile("api", limits));
    Ok(())
}

/// Whatever is written parses again. Dry runs send nothing.
async fn write_queries(schema: &str) -> Result<()> {
    let router = Router::builder().build()?;
    let source = Source::text("api", schema).kind("graphql").base_url("http://127.0.0.1:9/");
    sr_fuzz::exercise_tool(&router.add(source).await?);
    for route in router.view(None).routes().iter().take(20) {
        let ids: Vec<_> = route.fields().list(20).into_iter().map(|field| field.id).collect();
        for selected in ids.chunks(1).chain([&ids[..], &[]]) {
            let call = Call::new(route.endpoint().route()).fields(selected);
            let Ok(dry_run) = router.dry_run(call) else { continue };
            let query = dry_run.request.body["query"].as_str().unwrap();
            let parsed = SchemaDocument::parse("query", query.as_bytes(), &Limits::STRICT);
            assert!(parsed.is_ok(), "{query}");
        }
    }
    Ok(())
}
