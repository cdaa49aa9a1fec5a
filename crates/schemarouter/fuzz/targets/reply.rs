//! A reply's bytes give what its tree gives. The first line is the schema, and the rest the reply.
#![cfg_attr(fuzzing, no_main)]

use serde_json::{Value, json};
use sr_resolve::Document;
use sr_schema::{Body, Deadline, Hidden, Reply, ResponseMode, Selection, Validators};

sr_fuzz::target!(|bytes: &[u8]| {
    let _refused = check(bytes);
});

fn check(input: &[u8]) -> Option<()> {
    let (schema, bytes) = input.split_at(input.iter().position(|byte| *byte == b'\n')?);
    let schema: Value = serde_json::from_slice(schema).ok()?;
    let tree = serde_json::from_slice::<Value>(bytes);
    let as_bytes = || Reply::new(Body::Json(bytes.to_vec().into()));
    // `serde_json` refuses an unpaired surrogate, which is read here as U+FFFD.
    if tree.is_ok() || !bytes.to_ascii_lowercase().windows(3).any(|it| it == b"\\ud") {
        assert_eq!(as_bytes().into_raw().ok().map(|raw| raw.data).as_ref(), tree.as_ref().ok());
    }

    let list = json!({"tools": [{"name": "t", "inputSchema": {}, "outputSchema": schema}]});
    let tool = sr_mcp::compile("api", &Document::from_value("tools.json", list)).ok()?.tool;
    let (endpoint, hidden) = (tool.endpoint("t")?, Hidden::new(["**.ssn"]));
    let selection = Selection::new(&endpoint, &["id".to_owned(), "o".to_owned()], &hidden)
        .or_else(|_| Selection::new(&endpoint, &[], &hidden))
        .ok()?;
    let validators = Validators::new(tool);
    for mode in [ResponseMode::Warn, ResponseMode::Strict] {
        let data = |reply| {
            let answer = validators.validate_reply(&selection, reply, mode, &Deadline::default());
            answer.ok().map(|answer| answer.data.to_value().unwrap())
        };
        let from_bytes = data(as_bytes());
        assert_eq!(from_bytes, data(Reply::new(Body::Value(tree.as_ref().ok()?.clone()))));
    }
    Some(())
}
