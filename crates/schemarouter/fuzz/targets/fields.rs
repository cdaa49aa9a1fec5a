//! Field paths, validation and projection: a `schema`, a `value`, `fields` and what to `hide`.
#![cfg_attr(fuzzing, no_main)]

use serde_json::json;
use sr_fuzz::strings;
use sr_model::{RawOutput, Result};
use sr_resolve::Document;
use sr_schema::{Fields, Hidden, ResponseMode, Selection, Validators};

sr_fuzz::document_target!(check);

fn check(input: Document) -> Result<()> {
    let input = input.root();
    let list =
        json!({"tools": [{"name": "t", "inputSchema": {}, "outputSchema": input["schema"]}]});
    let tool = sr_mcp::compile("api", &Document::from_value("tools.json", list))?.tool;
    let Some(endpoint) = tool.endpoint("t") else { return Ok(()) };

    let hidden = Hidden::new(strings(&input["hide"]));
    for field in Fields::new(&endpoint).hiding(&hidden).list(50) {
        assert!(!hidden.hides(&field.id), "`{}` is hidden and listed", field.id);
    }
    let _schema = hidden.output_schema(&endpoint);
    let selection = Selection::new(&endpoint, &strings(&input["fields"]), &hidden)?;
    let validators = Validators::new(tool);
    let [strict, selected, warn] =
        [ResponseMode::Strict, ResponseMode::Selected, ResponseMode::Warn].map(|mode| {
            let reply = RawOutput::new(input["value"].clone());
            validators.validate_output(&selection, reply, mode).ok().map(|output| output.data)
        });
    assert!(strict.is_none() || strict == selected, "`selected` differs on a valid result");
    // `warn` hides more, and refuses a single value where a structure is declared.
    if hidden.is_empty() && warn.is_some() {
        assert!(selected.is_none() || selected == warn, "`warn` differs from `selected`");
    }
    Ok(())
}
