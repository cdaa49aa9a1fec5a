//! The `read` tool.

use sr_model::{Effect, Result};

use super::{calling_tool, string, take_call};
use crate::dispatch::Context;
use crate::input::Input;
use crate::{Definition, Step, result};

pub(super) const NAME: &str = "read";

pub(super) fn definition() -> Definition {
    let about = "Call a `read_only` operation, or fetch the next page of a cut result.";
    let cursor = ("cursor", string("The `next_cursor` of a cut result"));
    calling_tool(NAME, about, Effect::ReadOnly, &[cursor])
}

pub(super) async fn run(context: Context, mut input: Input) -> Result<Step> {
    let call = take_call(&mut input)?;
    let cursor = input.text("cursor")?.filter(|cursor| !cursor.is_empty());
    input.finish(NAME)?;
    match cursor {
        Some(cursor) => result::resume(&context, &call, &cursor).await.map(Step::Done),
        None => context.read(call).await,
    }
}
