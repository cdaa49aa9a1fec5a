//! The model's small rules.

use serde_json::json;
use sr_model::{
    Definitions, Effect, EndpointSpec, Error, ErrorCode, LimitSettings, Outcome, Profile,
    ToolDraft, ToolSpec, text, walk,
};

#[test]
fn the_walker_tells_keywords_from_properties_and_data() {
    let schema = json!({
        "properties": {"example": {"$ref": "#/$defs/A"}, "$ref": {"items": [{"$ref": "#/$defs/B"}]}},
        "default": {"$ref": "#/$defs/C"},
        "x-thing": {"$ref": "#/$defs/D"},
    });
    let mut names: Vec<_> = walk::references(&schema).collect();
    names.sort_unstable();
    assert_eq!(names, ["A", "B"]);
}

#[test]
fn traversals_of_a_cycle_end() {
    let definitions = Definitions::from_iter([
        ("A", json!({"allOf": [{"$ref": "#/$defs/A"}], "oneOf": [{"$ref": "#/$defs/B"}]})),
        ("B", json!({"type": "string"})),
        ("Unused", json!({})),
    ]);
    let root = json!({"$ref": "#/$defs/A"});
    assert_eq!(definitions.conjuncts(&root).len(), 3);
    assert_eq!(definitions.branches(&root).last(), Some(&&json!({"type": "string"})));
    let standalone = definitions.standalone(root);
    assert!(standalone["$defs"].as_object().unwrap().keys().eq(["A", "B"]));
}

#[test]
fn ambiguous_names_are_refused() {
    let dotted = ToolSpec::new(ToolDraft::new("a.b", "custom")).unwrap_err();
    assert_eq!(dotted.code(), ErrorCode::InvalidConfig);
    let mut draft = ToolDraft::new("a", "custom");
    draft.endpoints = vec![EndpointSpec::new("x", Effect::ReadOnly); 2];
    assert_eq!(ToolSpec::new(draft).unwrap_err().code(), ErrorCode::InvalidDocument);
}

#[test]
fn endpoint_names_hold_no_glob_or_control_character() {
    assert_eq!(text::endpoint_name("issues/list-for.repo"), "issues/list-for.repo");
    assert_eq!(text::endpoint_name(" Get *all* [주문]\u{1b}"), "Get_all_주문");
}

#[test]
fn one_limit_overrides_its_profile() {
    let settings = json!({"profile": "large", "max_redirects": 0});
    let limits =
        serde_json::from_value::<LimitSettings>(settings).unwrap().resolve(Profile::Strict);
    assert_eq!((limits.max_redirects, limits.max_document_bytes), (0, 128 << 20));
    assert!(serde_json::from_value::<LimitSettings>(json!({"max_response_bytes": 0})).is_err());
}

#[test]
fn an_error_serialises_without_its_document() {
    let error = Error::new(ErrorCode::UpstreamError, "refused")
        .with_outcome(Outcome::Rejected)
        .with_upstream(Some(422), json!("taken"))
        .with_span("api.yaml", "private text", 0..1);
    let expected = json!({
        "code": "upstream_error",
        "message": "refused",
        "outcome": "rejected",
        "upstream": {"status": 422, "body": "taken"},
    });
    assert_eq!(json!(error), expected);
}
