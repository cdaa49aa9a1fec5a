//! Parameter and body encoding: a `path`, its `operation`, and `calls` with `args`.
#![cfg_attr(fuzzing, no_main)]

use serde_json::{Map, json};
use sr_model::Result;
use sr_model::wire::{WireRequest, is_reserved_header};
use sr_openapi::Options;
use sr_resolve::{Bundle, Document};
use sr_schema::Validators;

sr_fuzz::document_target!(check);

fn check(input: Document) -> Result<()> {
    let input = input.root();
    let paths = json!({input["path"].as_str().unwrap_or("/x"): {"post": input["operation"]}});
    let root = match input["version"].as_str().unwrap_or("3.2.0") {
        "2.0" => json!({"swagger": "2.0", "paths": paths}),
        version => json!({"openapi": version, "paths": paths}),
    };
    let lenient = input["source"].is_object();
    let options = Options::default().nested_brackets(lenient).allow_reserved(lenient);
    let bundle = Bundle::local(Document::from_value("api.json", root));
    let tool = sr_openapi::compile("api", &bundle, &options)?.tool;
    let validators = Validators::new(tool.clone());
    for endpoint in tool.endpoints() {
        for arguments in sr_fuzz::items(&input["calls"]).map(|call| sr_fuzz::members(&call["args"]))
        {
            let call = validators.validate_call(&endpoint, arguments, &Map::new(), Vec::new());
            if let Ok(request) = call.and_then(|call| sr_openapi::encode(&call)) {
                stays_in_place(&request);
            }
        }
    }
    Ok(())
}

fn stays_in_place(request: &WireRequest) {
    let is_encoded = |text: &str| text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#');
    assert!(is_encoded(&request.path) && is_encoded(&request.query), "{request:?}");
    assert!(!request.path.contains(['?', '\\']), "{request:?}");
    let path = request.path.to_ascii_lowercase().replace("%2e", ".");
    assert!(path.split('/').all(|segment| segment != ".."), "{request:?}");
    for (name, value) in &request.headers {
        assert!(!is_reserved_header(name), "{request:?}");
        assert!(!value.contains(['\r', '\n', '\0']), "{request:?}");
    }
}
