//! A scripted GraphQL service, which judges each query with another implementation.

use std::io::Write;

use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Schema, introspection};
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_graphql::Source;
use sr_runtime::{Call, Policy, Router, Rule};
use tempfile::NamedTempFile;

pub(crate) const SHOP: &str = include_str!("shop.graphql");

pub(crate) struct Service {
    pub(crate) mock: Mock,
    operations: NamedTempFile,
}

impl Service {
    pub(crate) fn start() -> Self {
        Self { mock: Mock::start().unwrap(), operations: NamedTempFile::new().unwrap() }
    }

    /// The shop's schema, whose calls come here.
    pub(crate) fn source(&self) -> Source {
        Source::text("s", SHOP).base_url(self.mock.url("/graphql"))
    }

    pub(crate) fn source_with(&self, operations: &str) -> Source {
        self.operations.as_file().write_all(operations.as_bytes()).unwrap();
        self.source().own_setting("operations_file", self.operations.path().to_str().unwrap())
    }

    pub(crate) fn answers(&self, body: Value) {
        self.mock.on("POST /graphql", Reply::json(body));
    }

    /// The bodies that came since it was last asked. Each has a valid query.
    pub(crate) fn sent(&self) -> Vec<Value> {
        let bodies: Vec<_> =
            self.mock.take_requests().iter().map(|it| it.json().unwrap()).collect();
        bodies.iter().for_each(assert_valid);
        bodies
    }
}

/// A router that allows every call.
pub(crate) async fn router(source: Source) -> Router {
    router_with(source, Policy::new([Rule::allow("*")]).unwrap()).await
}

pub(crate) async fn router_with(source: Source, policy: Policy) -> Router {
    let router = Router::builder().policy(policy).build().unwrap();
    router.add(source).await.unwrap();
    router
}

pub(crate) fn call(name: &str, arguments: Value, fields: &[&str]) -> Call {
    let arguments = arguments.as_object().unwrap().clone();
    Call::new(format!("s.{name}")).args(arguments).fields(fields.iter().copied())
}

/// The query that a call would send, which is valid for the shop.
pub(crate) fn query(router: &Router, call: Call) -> String {
    let body = router.dry_run(call).unwrap().request.body;
    assert_valid(&body);
    body.get("query").unwrap().as_str().unwrap().to_owned()
}

fn assert_valid(body: &Value) {
    let (schema, text) = (shop(), body.get("query").unwrap().as_str().unwrap());
    let verdict = ExecutableDocument::parse_and_validate(&schema, text, "query").map(drop);
    assert_eq!(verdict.map_err(|it| it.errors.to_string()), Ok(()), "{text}");
}

fn shop() -> Valid<Schema> {
    Schema::parse_and_validate(SHOP, "shop.graphql").unwrap()
}

/// Answers introspection as a server that does not know `isOneOf`.
pub(crate) fn introspect(body: &Value) -> Value {
    let (schema, text) = (shop(), body.get("query").unwrap().as_str().unwrap());
    let Ok(document) = ExecutableDocument::parse_and_validate(&schema, text, "query") else {
        return json!({"errors": [{"message": "Cannot query field"}]});
    };
    let (operation, variables) = (document.operations.get(None).unwrap(), Default::default());
    let (implementers, variables) = (schema.implementers_map(), Valid::assume_valid(variables));
    json!(
        introspection::partial_execute(&schema, &implementers, &document, operation, &variables)
            .unwrap()
    )
}
