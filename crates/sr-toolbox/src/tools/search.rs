//! The `search` tool.

use std::collections::BTreeSet;

use serde_json::json;
use sr_model::{Result, text};
use sr_runtime::{Search, View};

use super::{integer, local_tool, string};
use crate::dispatch::Context;
use crate::input::Input;
use crate::{Definition, Reply};

pub(super) const NAME: &str = "search";

const DEFAULT_HITS: usize = 5;
const MOST_HITS: usize = 50;
const MAX_SOURCES_CHARS: usize = 300;

pub(super) fn definition(view: &View) -> Definition {
    let about = format!("Find API operations in plain words. Sources: {}.", sources(view));
    let properties = json!({
        "query": string("What you want to do"),
        "k": integer("How many hits; 5 if absent"),
    });
    local_tool(NAME, &about, properties, "query")
}

pub(super) async fn run(context: &Context, mut input: Input) -> Result<Reply> {
    let query = input.required_text("query")?;
    let limit = input.count("k")?.unwrap_or(DEFAULT_HITS).clamp(1, MOST_HITS);
    input.finish(NAME)?;
    let search = Search::new(&query).limit(limit).permitted_only();
    Ok(Reply::success(&context.view().search(search).await?))
}

/// Tells a model what it can search, in the operator's words and never a source's own.
fn sources(view: &View) -> String {
    let routes = view.routes();
    let permitted = routes.iter().filter(|route| !route.decision().is_denial());
    let names: BTreeSet<_> = permitted.map(|route| route.endpoint().tool().name()).collect();
    match Vec::from_iter(names).join(", ") {
        none if none.is_empty() => "none".to_owned(),
        names => text::shorten(&names, MAX_SOURCES_CHARS).into_owned(),
    }
}
