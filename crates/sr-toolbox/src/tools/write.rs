//! The `write` tool.

use sr_model::{Effect, Result};

use super::{calling_tool, take_call};
use crate::dispatch::Context;
use crate::input::Input;
use crate::{Definition, Step, result};

pub(super) const NAME: &str = "write";

pub(super) fn definition() -> Definition {
    let about = "Call an operation that may change something. A person may have to approve it. \
        After a failure, repeat it only if `error.outcome` is `not_sent` or `rejected`.";
    calling_tool(NAME, about, Effect::Destructive, &[])
}

pub(super) async fn run(context: Context, mut input: Input) -> Result<Step> {
    let call = take_call(&mut input)?;
    // Not advertised, but a model may continue a cut result with the tool that returned it.
    let cursor = input.text("cursor")?.filter(|cursor| !cursor.is_empty());
    input.finish(NAME)?;
    match cursor {
        Some(cursor) => result::resume(&context, &call, &cursor).await.map(Step::Done),
        None => context.write(call).await,
    }
}
