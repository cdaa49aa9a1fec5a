//! The sample documents, which the interoperability run also serves with a validating mock server.

use serde_json::{Map, Value};
use sr_schema::Validators;

use crate::support::{compile, parse};

pub(crate) const NAMES: [&str; 3] = ["styles", "bodies", "swagger"];

pub(crate) fn read(name: &str, extension: &str) -> Value {
    let path = format!("{}/../../fixtures/openapi/{name}.{extension}", env!("CARGO_MANIFEST_DIR"));
    parse(&std::fs::read_to_string(path).unwrap())
}

#[test]
fn each_endpoint_has_a_call_that_always_encodes_to_the_same_bytes() {
    for name in NAMES {
        let compiled = compile(read(name, "yaml")).unwrap();
        assert_eq!(compiled.findings, []);
        let validators = Validators::new(compiled.tool.clone());
        let calls = read(name, "calls.json");
        for endpoint in compiled.tool.endpoints() {
            let mut calls = calls.as_array().unwrap().iter();
            let call = calls.find(|call| call["endpoint"] == *endpoint.name).unwrap();
            let arguments = call["args"].as_object().unwrap().clone();
            let call = validators.validate_call(&endpoint, arguments, &Map::new(), vec![]).unwrap();
            assert_eq!(sr_openapi::encode(&call).unwrap(), sr_openapi::encode(&call).unwrap());
        }
    }
}
