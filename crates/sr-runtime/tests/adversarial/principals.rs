use serde_json::{Value, json};
use sr_runtime::*;

use crate::support::*;

fn with_access(rules: Value) -> RouterBuilder {
    let rules: Vec<AccessRule> = serde_json::from_value(rules).unwrap();
    Router::builder().policy(policy(json!([{"allow": "*"}])).with_access(rules).unwrap())
}

#[tokio::test]
async fn a_concealed_route_looks_exactly_like_a_missing_one() {
    let rules = json!([{"allow": "shop.*", "roles": ["support"]}, {"deny": "shop.deleteOrder"}]);
    let (concealing, upstream) = open(with_access(rules.clone()), json!({})).await;
    let mut broken = Upstream::default().source(json!({}));
    broken.name = "crm".into();
    concealing.add(broken).await.unwrap_err();

    let mut contract = shop();
    contract["endpoints"].as_array_mut().unwrap().remove(2);
    let lacking = with_access(rules).build().unwrap();
    lacking.add(Upstream::serving(contract).source(json!({}))).await.unwrap();

    let seen = async |router: &Router| {
        let run = router.run().principal(alice()).start();
        let view = run.view();
        let mut seen = vec![
            json!(view.search(Search::new("delete an order")).await.unwrap()),
            json!(view.search(Search::new("delete an order").limit(1)).await.unwrap()),
            json!(view.search(Search::new("order").source("crm")).await.unwrap_err()),
            json!(view.browse("shop").unwrap()),
            json!(view.browse(Browse::new("shop").group("other")).unwrap()),
            json!(view.browse("crm").unwrap_err()),
            json!(view.routes().len()),
        ];
        for route in ["shop.deleteOrder", "shop.deleteOrdr", "deleteOrder", "crm.any"] {
            let call = Call::new(route).arg("id", "not a number");
            let errors = [
                run.call(call.clone()).await.err(),
                view.dry_run(call).err(),
                view.describe(route).err(),
            ];
            assert!(
                errors.iter().all(|e| e.as_ref().map(Error::code) == Some(ErrorCode::UnknownRoute))
            );
            seen.push(json!(errors));
        }
        seen
    };
    assert_eq!(seen(&concealing).await, seen(&lacking).await);
    assert_refused(concealing.call(read()).await, ErrorCode::UnknownRoute, &upstream);
    assert!(concealing.search("order", 5).hits.is_empty());
}

#[tokio::test]
async fn a_hidden_field_shows_nowhere() {
    let by_source = open(allow_all(), json!({"hide": ["customer.ssn"]})).await;
    let by_access =
        open(with_access(json!([{"allow": "*", "hide": ["customer.ssn"]}])), json!({})).await;
    for (router, upstream) in [by_source, by_access] {
        let run = router.run().principal(alice()).start();
        let parent = run.call(read().fields(["customer"])).await.unwrap();
        assert_eq!(parent.data, json!({"customer": {"name": "Ada"}}));
        assert_eq!(
            failure(run.call(read().fields(["customer.ssn"])).await).0,
            ErrorCode::UnknownField
        );
        assert!(run.view().search(Search::new("ssn")).await.unwrap().hits.is_empty());

        let echo = Error::new(ErrorCode::UpstreamError, "078-05-1120 is taken")
            .with_upstream(Some(409), order());
        let invalid = sr_model::RawOutput::new(json!({"customer": {"ssn": ["078-05-1120"]}}));
        let bare = Error::new(ErrorCode::UpstreamError, "bad ssn 078-05-1120");
        upstream.state().replies.extend([Err(echo), Err(bare), Ok(invalid)]);
        let shown = json!([
            run.call(read()).await.unwrap_err(),
            run.call(read()).await.unwrap_err(),
            run.call(read()).await.err(),
            run.call(read()).await.unwrap(),
            run.view().describe("shop.getOrder").unwrap(),
            run.view().route("shop.getOrder").unwrap().output_schema(),
        ]);
        assert!(
            !shown.to_string().contains("ssn") && !shown.to_string().contains("078-"),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_mistyped_field_in_an_access_rule_stops_its_source() {
    let router =
        with_access(json!([{"allow": "shop.*", "hide": ["customer.sn"]}])).build().unwrap();
    let upstream = Upstream::serving(shop());
    router.add(upstream.source(json!({}))).await.unwrap_err();
    let result = router.run().principal(alice()).start().call(read()).await;
    assert_refused(result, ErrorCode::InvalidConfig, &upstream);
}

#[tokio::test]
async fn a_pin_can_be_neither_seen_nor_overridden_nor_skipped() {
    let (router, upstream) =
        open(allow_all(), json!({"pin": {"tenant": {"principal": "tenant"}}})).await;
    let run = router.run().principal(alice()).start();
    assert!(!json!(run.view().describe("shop.getOrder").unwrap()).to_string().contains("tenant"));
    assert_eq!(run.view().route("shop.getOrder").unwrap().parameters().count(), 1);

    assert_refused(
        run.call(read().arg("tenant", "other")).await,
        ErrorCode::InvalidArguments,
        &upstream,
    );
    assert_refused(router.call(read()).await, ErrorCode::PolicyDenied, &upstream);
    let stranger = router.run().principal(Principal::new("bob")).start();
    assert_refused(stranger.call(read()).await, ErrorCode::PolicyDenied, &upstream);
    assert!(stranger.view().routes().iter().all(|route| route.decision().is_denial()));

    run.call(read()).await.unwrap();
    assert_eq!(upstream.state().received, [json!({"id": 7, "tenant": "acme"})]);
}

#[tokio::test]
async fn a_read_only_run_writes_nothing_whatever_the_rules_allow() {
    let (router, upstream) = open(allow_all(), json!({})).await;
    let run = router.run().read_only().start();
    for route in ["shop.addNote", "shop.deleteOrder", "shop.recount"] {
        assert_refused(run.call(Call::new(route)).await, ErrorCode::PolicyDenied, &upstream);
    }
    assert!(run.call(read()).await.is_ok());
}

#[tokio::test]
async fn a_source_cannot_take_anothers_name() {
    let (router, _) = open(allow_all(), json!({})).await;
    let impostor = Upstream::serving(shop());
    let mut source = impostor.source(json!({}));
    source.name = "crm".into();
    assert_eq!(failure(router.add(source).await).0, ErrorCode::InvalidConfig);
    assert!(router.call(read()).await.is_ok() && impostor.sent() == 0);
}

#[tokio::test]
async fn a_caller_without_credentials_is_denied_before_anybody_is_asked() {
    let log = Log::new();
    let asking = with_rules(json!([{"ask": "*"}])).audit_sink(log.clone());
    let (router, upstream) = open(asking, json!({})).await;
    upstream.state().lacks_credentials = true;
    assert_refused(router.call(write()).await, ErrorCode::PolicyDenied, &upstream);
    assert_eq!(log.summary(&["refusal"]), ["policy_denied"]);
    assert!(router.view(None).route("shop.addNote").unwrap().decision().is_denial());
}

#[tokio::test]
async fn a_constant_that_no_endpoint_accepts_is_a_configuration_error() {
    let source = Upstream::serving(shop()).source(json!({"pin": {"tenant": 4242}}));
    let error = allow_all().build().unwrap().add(source).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidConfig);
    assert!(!format!("{error:?}").contains("4242"));
}
