//! The `write` tool.

use serde_json::{Value, json};
use sr_model::{Call, Effect, Result};

use super::read::take_delivery;
use super::{calling_tool, string, take_call};
use crate::batch::{self, Staged};
use crate::dispatch::Context;
use crate::input::{Input, invalid};
use crate::{Definition, Step, result};

pub(super) const NAME: &str = "write";

pub(super) fn definition() -> Definition {
    let about = "Call an operation that may change something. A person may have to approve it. \
        After a failure, repeat it only if `error.outcome` is `not_sent` or `rejected`. \
        An argument that takes bytes or base64 also takes {$file, $text or $path, name?}.";
    let calls = json!({
        "type": "array",
        "items": {"type": "object", "additionalProperties": true},
        "description": "Instead of `route`: several {route, arguments, fields}, approved once and run in order until one fails",
    });
    let more = [
        ("calls", calls),
        ("batch", string("Instead of `route`: a script's `staged.batch`")),
        ("as_file", json!({"type": "boolean", "description": "As for `read`"})),
        ("save_to", string("A new local file for the result")),
    ];
    let mut definition = calling_tool(NAME, about, Effect::Destructive, &more);
    definition.input_schema.shift_remove("required");
    definition
}

pub(super) async fn run(context: Context, mut input: Input) -> Result<Step> {
    // Hosts fill what a model leaves out with empty values.
    let calls = input.structured::<Vec<Value>>("calls")?.filter(|calls| !calls.is_empty());
    let staged = input.text("batch")?.filter(|id| !id.is_empty());
    let (calls, staged) = match (calls, staged) {
        (None, None) => return one_call(context, input).await,
        (Some(calls), None) if input.is_blank() => {
            let numbered = |(index, call)| listed_call(call).map_err(|e| batch::numbered(e, index));
            (calls.into_iter().enumerate().map(numbered).collect::<Result<_>>()?, None)
        }
        (None, Some(id)) if input.is_blank() => {
            let (staged, calls) = Staged::load(&context, &id).await?;
            (calls, Some(staged))
        }
        _ => {
            let message = "`calls` and `batch` each stand alone, with nothing beside them";
            return Err(invalid(message.to_owned()));
        }
    };
    Box::pin(batch::write(context, calls, staged)).await
}

async fn one_call(context: Context, mut input: Input) -> Result<Step> {
    let call = take_call(&mut input)?;
    // Not advertised, but a model may continue a cut result with the tool that returned it.
    let cursor = input.text("cursor")?.filter(|cursor| !cursor.is_empty());
    let mut delivery = take_delivery(&mut input)?;
    delivery.save_to = input.text("save_to")?.filter(|path| !path.is_empty());
    input.finish(NAME)?;
    match cursor {
        Some(cursor) => result::resume(&context, &call, &cursor).await.map(Step::Done),
        None => context.write(call, delivery).await,
    }
}

fn listed_call(entry: Value) -> Result<Call> {
    let mut input = Input::of("call", entry)?;
    let call = take_call(&mut input)?;
    input.finish("calls[]").map(|()| call)
}
