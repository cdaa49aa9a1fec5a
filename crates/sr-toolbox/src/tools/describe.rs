//! The `describe` tool.

use serde_json::json;
use sr_model::Result;
use sr_runtime::{Browse, Describe, View};

use super::{integer, local_tool, string};
use crate::dispatch::Context;
use crate::input::Input;
use crate::{Definition, Reply};

pub(super) const NAME: &str = "describe";

pub(super) fn definition() -> Definition {
    let about = "Show an operation's arguments and result fields. `cut` says what was left out. \
        For a source's name, list its groups; with `group`, that group's routes.";
    let properties = json!({
        "route": string("A route from `search`, or a source"),
        "group": string("A group of that source"),
        "page": integer("The `next_page` of a list"),
        "argument": string("Detail only this argument, or a dotted path into it"),
        "fields_under": string("List the fields inside this one"),
        "content_type": string("Show the arguments for this one of `content_types`"),
        "max_bytes": integer("Allow a longer answer"),
    });
    local_tool(NAME, about, properties, "route")
}

pub(super) async fn run(context: &Context, input: Input) -> Result<Reply> {
    let most_bytes = context.toolbox.0.settings.max_result_bytes;
    context.view().on_thread(move |view| answer(view, input, most_bytes)).await
}

fn answer(view: &View, mut input: Input, most_bytes: usize) -> Result<Reply> {
    let route = input.required_text("route")?;
    let (argument, fields_under) = (input.text("argument")?, input.text("fields_under")?);
    let max_bytes = input.count("max_bytes")?.unwrap_or(Describe::DEFAULT_MAX_BYTES);
    let content_type = input.text("content_type")?.filter(|name| !name.is_empty());
    let (group, page) =
        (input.text("group")?.filter(|name| !name.is_empty()), input.count("page")?);
    input.finish(NAME)?;
    let max_bytes = max_bytes.min(most_bytes);
    if !route.contains('.') {
        let request = Browse::new(&route).group(group.as_deref()).page(page.unwrap_or(1).max(1));
        return Ok(Reply::success(&view.browse(request.max_bytes(max_bytes).permitted_only())?));
    }
    let request = Describe::new(&route)
        .argument(argument.as_deref())
        .fields_under(fields_under.as_deref())
        .content_type(content_type.as_deref())
        .max_bytes(max_bytes);
    Ok(Reply::success(&view.describe(request)?))
}
