//! The `read` tool.

use serde_json::json;
use sr_model::{Effect, Result};

use super::{calling_tool, string, take_call};
use crate::delivery::Delivery;
use crate::dispatch::Context;
use crate::input::Input;
use crate::{Definition, Step, result};

pub(super) const NAME: &str = "read";

pub(super) fn definition() -> Definition {
    let about = "Call a `read_only` operation, or fetch the next page of a cut result.";
    let cursor = ("cursor", string("The `next_cursor` of a cut result"));
    let all_pages = json!({"type": "boolean", "description": "Follow `next_arguments` to the end, and join the records"});
    let as_file =
        json!({"type": "boolean", "description": "Get a `$file` handle instead of the content"});
    let more = [cursor, ("all_pages", all_pages), ("as_file", as_file)];
    calling_tool(NAME, about, Effect::ReadOnly, &more)
}

pub(super) fn take_delivery(input: &mut Input) -> Result<Delivery> {
    let (all_pages, as_file) = (input.flag("all_pages")?, input.flag("as_file")?);
    Ok(Delivery { all_pages, as_file, save_to: None })
}

pub(super) async fn run(context: Context, mut input: Input) -> Result<Step> {
    let call = take_call(&mut input)?;
    let cursor = input.text("cursor")?.filter(|cursor| !cursor.is_empty());
    let delivery = take_delivery(&mut input)?;
    input.finish(NAME)?;
    match cursor {
        Some(cursor) => result::resume(&context, &call, &cursor).await.map(Step::Done),
        None => context.read(call, delivery).await,
    }
}
