use serde_json::{Value, json};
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
    let reply = RawOutput::new(json!([{"a": 1, "b": {"c": 0}}, {"a": 2, "b": {"c": 0}}]));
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

#[test]
fn warn_tells_only_of_what_is_returned_and_never_of_a_null() {
    let record = object(json!({"a": {"type": "integer"}, "b": {"enum": ["x"]}}));
    let endpoint = returning(json!({"type": "array", "items": record}), json!({}));
    let told =
        |text, fields: &[&str]| receive_bytes(&endpoint, text, fields, &[], Warn).unwrap().warnings;
    let text = r#"[{"a":null,"b":"y"},null,{"b":"z"}]"#;
    assert_eq!(told(text, &[]), [r#"in the result, `[0].b` must be "x" (enum)"#]);
    assert!(told(text, &["a"]).is_empty() && told("null", &[]).is_empty());
}

#[test]
fn warn_reads_bare_text_and_several_values_but_nothing_of_another_kind() {
    let (words, records) =
        (json!({"type": "string"}), json!({"type": "object", "required": ["a"]}));
    let get = |schema: &Value, text, mode| {
        let answer = receive_bytes(&returning(schema.clone(), json!({})), text, &[], &[], mode);
        answer.map(|it| (it.data.to_value().unwrap(), it.warnings.len())).map_err(|it| it.code())
    };
    assert_eq!(get(&words, "[ok] saved", Warn), Ok((json!("[ok] saved"), 0)));
    assert_eq!(get(&records, "{\"a\":1}\n{\"a\":2}\n", Warn), Ok((json!([{"a": 1}, {"a": 2}]), 0)));
    assert_eq!(get(&records, "{\"a\":1}{}", Warn), Ok((json!([{"a": 1}, {}]), 1)));
    for (schema, text, mode) in [
        (&words, "saved", Selected),
        (&records, "{\"a\":1}{\"a\":2}", Strict),
        (&records, "<html>Log in</html>", Warn),
        (&records, "\"Log in\"", Warn),
        (&json!({}), "{\"a\":1,", Warn),
    ] {
        assert_eq!(get(schema, text, mode), Err(ErrorCode::InvalidResponse), "{text}");
    }
}

#[test]
fn text_stands_for_a_structure_only_under_a_declared_media_type() {
    let mut spec = spec(&[]);
    let output =
        |media| json!({"status": "200", "media_type": media, "schema": {"type": "object"}});
    let outputs = ["application/json", "text/csv", "text/html"].map(output);
    spec.outputs = serde_json::from_value(json!(outputs)).unwrap();
    let endpoint = seal(spec, json!({}));
    for (media_type, passes) in [("text/csv", true), ("text/plain", false), ("text/html", false)] {
        let mut reply = RawOutput::opaque(json!("text"));
        (reply.status, reply.media_type) = (Some(200), Some(media_type.to_owned()));
        for mode in [Strict, Warn] {
            assert_eq!(
                receive(&endpoint, reply.clone(), &[], &[], mode).is_ok(),
                passes,
                "{media_type}"
            );
        }
    }
}
