//! Reads from a GraphQL service on loopback, and is refused a hidden field and a mutation.

use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_graphql::Source;
use sr_runtime::{Call, Router};

const SCHEMA: &str = "
type Query { issue(number: Int!): Issue }
type Mutation { closeIssue(number: Int!): Issue }
type Issue { id: ID!  title: String!  author: User  labels(first: Int!): [String!]! }
type User { id: ID!  name: String  email: String }
";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let issue = json!({"title": "It leaks", "author": {"name": "Ada"}, "labels": ["bug"]});
    let service = Mock::start()?;
    service.on("POST /graphql", Reply::json(json!({"data": {"issue": issue}})));

    // A service that answers introspection needs only `Source::url`.
    let source = Source::text("tracker", SCHEMA).base_url(service.url("/graphql"));
    let router = Router::builder().build()?;
    router.add(source.hide("User.email")).await?;

    let read = Call::new("tracker.issue")
        .arg("number", 7)
        .arg("field_arguments", json!({"labels": {"first": 3}}))
        .fields(["title", "author.name", "labels"]);
    println!("request: {}", router.dry_run(read.clone())?.request.body);
    println!("result: {}", router.call(read).await?.data);

    let hidden = Call::new("tracker.issue").arg("number", 7).fields(["author.email"]);
    for call in [hidden, Call::new("tracker.closeIssue").arg("number", 7)] {
        if let Err(refusal) = router.call(call).await {
            println!("{}: {refusal}", refusal.code());
        }
    }
    Ok(())
}
