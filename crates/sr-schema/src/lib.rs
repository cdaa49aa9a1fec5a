//! Holds calls and results to their contracts.
//!
//! [`Validators`] is the only maker of a [`ValidCall`], and validates each result whole before a
//! [`Selection`] projects it. [`Fields`] is the view of what can be selected, and [`Hidden`] takes
//! fields out of all of these. Values are never coerced, no keyword is dropped silently, and no
//! schema or value can overflow the stack or cost exponential time. This crate knows no protocol
//! and does no I/O.
//!
//! ```
//! use serde_json::{Map, json};
//! use sr_model::{Effect, EndpointSpec, OutputSpec, RawOutput, ToolDraft, ToolSpec};
//! use sr_schema::{Hidden, ResponseMode, Selection, Validators};
//!
//! let mut spec = EndpointSpec::new("status", Effect::ReadOnly);
//! spec.outputs.push(OutputSpec::new(json!({"properties": {"up": {"type": "boolean"}}})));
//! let mut draft = ToolDraft::new("shop", "custom");
//! draft.endpoints.push(spec);
//! let tool = ToolSpec::new(draft)?;
//! let (endpoint, validators) = (tool.endpoint("status").unwrap(), Validators::new(tool));
//!
//! let call = validators.validate_call(&endpoint, Map::new(), &Map::new(), vec!["up".into()])?;
//! let selection = Selection::new(&endpoint, call.fields(), &Hidden::default())?;
//! let reply = RawOutput::new(json!({"up": true, "load": 0.3}));
//! let output = validators.validate_output(&selection, reply, ResponseMode::Strict)?;
//! assert_eq!(output.data, json!({"up": true}));
//! # Ok::<(), sr_model::Error>(())
//! ```

mod answer;
mod arguments;
mod conceal;
mod field_arguments;
mod fields;
mod file;
mod file_arguments;
mod hidden;
mod hidden_types;
mod id;
mod input;
mod lookup;
mod mention;
mod normalize;
mod occurrences;
mod output;
mod paging;
mod pins;
mod place;
mod presence;
mod receive;
mod removal;
mod reply;
mod selection;
mod settings;
mod valid_call;
mod validators;

pub use answer::{Answer, Data};
pub use arguments::{input_schema, parse_argument};
pub use field_arguments::{check_named_fields, is_field_argument};
pub use fields::Fields;
pub use file::{File, FileOrigin, FileValue};
pub use file_arguments::{FileReference, SentFile, file_argument};
pub use hidden::Hidden;
pub use paging::{Page, Paging, Sequel};
pub use pins::{check_pin_reach, pin_covers, pin_for};
pub use presence::{Presence, body_hides, presence, presence_at_any_depth};
pub use reply::{Blob, Body, NextPage, Reply, is_within};
pub use selection::Selection;
pub use settings::ResponseMode;
pub use sr_validate::{
    Deadline, JsonPart, JsonText, ValidationSettings, compare_numbers, is_well_formed,
};
pub use valid_call::{SharedCall, ValidCall};
pub use validators::{Checked, Validators};
