use serde_json::json;
use sr_model::{ErrorCode, RawOutput};
use sr_schema::ResponseMode::{Selected, Strict, Warn};

use crate::support::*;

#[test]
fn the_schema_is_chosen_by_status_then_media_type() {
    let mut spec = spec(&[]);
    spec.outputs = serde_json::from_value(json!([
        {"status": "default", "schema": {"const": "default"}},
        {"status": "2XX", "media_type": "application/json", "schema": {"const": "range"}},
        {"status": "200", "media_type": "*/*", "schema": {"const": "any"}},
        {"status": "200", "media_type": "application/json; charset=utf-8", "schema": {"const": "json"}},
        {"status": "201"},
    ]))
    .unwrap();
    let endpoint = seal(spec, json!({}));
    let accepts = |status, media_type: &str, data: &str| {
        let mut output = RawOutput::new(json!(data));
        (output.status, output.media_type) = (Some(status), Some(media_type.to_owned()));
        receive(&endpoint, output, &[], &[], Strict).is_ok()
    };
    for (status, media_type, expected) in [
        (200, "application/json", "json"),
        (200, "application/hal+json", "any"),
        (202, "application/json", "range"),
        (202, "application/hal+json", "range"),
        (304, "application/json", "default"),
    ] {
        assert!(
            accepts(status, media_type, expected) && !accepts(status, media_type, "other"),
            "{expected}"
        );
    }
    assert!(accepts(201, "application/json", "undeclared"));
}

#[test]
fn each_mode_fails_on_its_own_violations() {
    let record =
        object(json!({"a": {"type": "integer"}, "b": object(json!({"c": {"type": "string"}}))}));
    let endpoint = returning(json!({"type": "array", "items": record}), json!({}));
    let reply = RawOutput::new(json!([{"a": 1, "b": {"c": null}}, {"a": 2, "b": {"c": null}}]));
    let get = |fields: &[&str], mode| receive(&endpoint, reply.clone(), fields, &[], mode);

    for (fields, mode) in
        [(&["a"][..], Strict), (&["b"], Selected), (&["b.c"], Selected), (&[], Selected)]
    {
        assert_eq!(get(fields, mode).unwrap_err().code(), ErrorCode::InvalidResponse);
    }
    let warning = ["in the result, `[0].b.c` must be string (type)"];
    let selected = get(&["a"], Selected).unwrap();
    assert_eq!(
        (selected.data, selected.warnings),
        (json!([{"a": 1}, {"a": 2}]), warning.map(String::from).into())
    );
    assert_eq!(get(&[], Warn).unwrap().data, reply.data);
    assert_eq!(get(&[], Warn).unwrap().warnings, warning);
}

#[test]
fn a_result_that_schemas_do_not_describe_is_returned_whole() {
    let endpoint = returning(object(json!({"a": {}})), json!({}));
    let text = receive(&endpoint, RawOutput::opaque(json!("plain")), &["a"], &[], Strict).unwrap();
    assert_eq!((text.data, text.warnings.len()), (json!("plain"), 1));
    let empty = receive(&endpoint, RawOutput::opaque(json!(null)), &["a"], &[], Strict).unwrap();
    assert_eq!((empty.data, empty.warnings.len()), (json!(null), 0));
}
