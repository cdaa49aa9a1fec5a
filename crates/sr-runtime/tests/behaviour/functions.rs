use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[derive(Deserialize, Serialize, JsonSchema)]
struct Tree {
    /// The weight of this node.
    weight: u8,
    #[serde(default)]
    children: Vec<Tree>,
}

async fn prune(tree: Tree) -> Result<Tree, &'static str> {
    tree.children.into_iter().next().ok_or("a leaf cannot be pruned")
}

#[tokio::test]
async fn a_typed_function_is_a_tool_like_any_other() {
    let budget = Budget::default().max_remote_attempts(0);
    let router = Router::builder().budget(budget).build().unwrap();
    let trees = Functions::new("trees").function("prune", Effect::ReadOnly, "Take a branch", prune);
    router.add(trees).await.unwrap();

    let schema = router.describe("trees.prune").unwrap().input_schema;
    assert_eq!(schema["properties"]["weight"]["description"], "The weight of this node.");
    assert_eq!(schema["required"], json!(["weight"]));

    let call = |children| {
        router.call(
            Call::new("trees.prune").arg("weight", 1).arg("children", children).fields(["weight"]),
        )
    };
    assert_eq!(call(json!([{"weight": 2}])).await.unwrap().data, json!({"weight": 2}));
    assert_eq!(
        failure(call(json!([{"weight": 256}])).await),
        (ErrorCode::InvalidArguments, Outcome::NotSent)
    );
    assert_eq!(failure(call(json!([])).await), (ErrorCode::UpstreamError, Outcome::Unknown));
}

#[tokio::test]
async fn a_function_must_name_its_arguments() {
    let double = |n: u8| async move { n.checked_mul(2).ok_or("too large") };
    let functions = Functions::new("math").function("double", Effect::ReadOnly, "", double);
    let added = Router::builder().build().unwrap().add(functions).await;
    assert_eq!(failure(added).0, ErrorCode::InvalidConfig);
}

#[tokio::test]
async fn a_function_can_know_its_caller_and_fail_with_a_code_of_its_own() {
    let whoami = |_: Tree, principal: Option<Principal>| async move {
        let refusal = Error::new(ErrorCode::PolicyDenied, "log in").with_outcome(Outcome::Rejected);
        principal.map(|who| who.subject().to_owned()).ok_or(refusal)
    };
    let router = Router::builder().build().unwrap();
    let me = Functions::new("me").function_with_principal("name", Effect::ReadOnly, "", whoami);
    router.add(me).await.unwrap();

    let call = || Call::new("me.name").arg("weight", 1);
    assert_eq!(router.run().principal(alice()).start().call(call()).await.unwrap().data, "alice");
    assert_eq!(failure(router.call(call()).await), (ErrorCode::PolicyDenied, Outcome::Rejected));
}
