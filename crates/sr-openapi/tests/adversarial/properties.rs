//! Whatever the text, a server reads back exactly the values that were given, and no others.

use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};
use sr_model::wire::WireRequest;
use sr_model::{ErrorCode, Result};
use sr_schema::Validators;

use crate::support::compile;

const AWKWARD: &str = r#"[a2eE./\\?#%&=+;,{}\[\]"\r\n é한]{0,8}"#;

fn encode(path: &str, operation: &Value, arguments: Value) -> Result<WireRequest> {
    let tool = compile(json!({"openapi": "3.1.0", "paths": {path: {"put": operation}}}))?.tool;
    let endpoint = tool.endpoints().next().unwrap();
    let arguments = serde_json::from_value(arguments).unwrap();
    sr_openapi::encode(&Validators::new(tool).validate_call(
        &endpoint,
        arguments,
        &Map::new(),
        vec![],
    )?)
}

fn pairs(encoded: &[u8]) -> Value {
    form_urlencoded::parse(encoded).map(|(key, value)| json!([key, value])).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_path_value_is_one_segment(value in AWKWARD) {
        match encode("/x/{v}/y", &json!({}), json!({"v": value})) {
            Ok(request) => {
                let decoded = request.path.split('/').map(|it| percent_decode_str(it).decode_utf8().unwrap());
                prop_assert_eq!(decoded.collect::<Vec<_>>(), ["", "x", &value, "y"]);
                prop_assert!(!request.path.contains(['?', '#', '\\', ';']));
            }
            Err(error) => {
                prop_assert_eq!(error.code(), ErrorCode::InvalidArguments);
                prop_assert!(["", ".", ".."].contains(&&*value));
            }
        }
    }

    #[test]
    fn queries_and_forms_read_back(key in AWKWARD, value in AWKWARD) {
        let key = format!("k{key}");
        let query = json!({"parameters": [{"name": "f", "in": "query"}]});
        let request = encode("/", &query, json!({"f": {&key: value}})).unwrap();
        prop_assert_eq!(pairs(request.query.as_bytes()), json!([[key, value]]));

        let form = json!({"requestBody": {"content": {"application/x-www-form-urlencoded": {}}}});
        let request = encode("/", &form, json!({"body": {&key: value}})).unwrap();
        prop_assert_eq!(pairs(&request.body.unwrap()), json!([[key, value]]));
    }
}

#[test]
fn a_part_cannot_hold_the_boundary_that_a_dry_run_showed() {
    let operation = json!({"requestBody": {"content": {"multipart/form-data": {}}}});
    let boundary = |text: &str| {
        let request = encode("/", &operation, json!({"body": {"note": text}})).unwrap();
        request.header("content-type").unwrap().split_once("boundary=").unwrap().1.to_owned()
    };
    let forged = format!("\r\n--{}\r\nContent-Disposition: form-data; name=role", boundary(""));
    assert!(!forged.contains(&boundary(&forged)));
}
