//! The `search` tool.

use std::collections::BTreeSet;

use serde_json::json;
use sr_model::{Effect, Result, text};
use sr_runtime::{Search, View};

use super::{integer, local_tool, string};
use crate::dispatch::Context;
use crate::input::{Input, invalid};
use crate::{Definition, Reply};

pub(super) const NAME: &str = "search";

const DEFAULT_HITS: usize = 5;
const MOST_HITS: usize = 50;
const EFFECTS: [Effect; 4] =
    [Effect::ReadOnly, Effect::Mutating, Effect::Destructive, Effect::Unclassified];
const MAX_SOURCES_CHARS: usize = 300;

pub(super) fn definition(view: &View) -> Definition {
    let about = format!(
        "Find API operations in plain words. `more` names the next best. Sources: {}.",
        sources(view)
    );
    let properties = json!({
        "query": string("What you want to do"),
        "k": integer("How many hits; 5 if absent"),
        "source": string("Search only this source"),
        "effect": {"type": "string", "enum": EFFECTS, "description": "Search only these"},
    });
    local_tool(NAME, &about, properties, "query")
}

pub(super) async fn run(context: &Context, mut input: Input) -> Result<Reply> {
    let query = input.required_text("query")?;
    let limit = input.count("k")?.unwrap_or(DEFAULT_HITS).clamp(1, MOST_HITS);
    let source = input.text("source")?.filter(|name| !name.is_empty());
    let effect = input.text("effect")?.filter(|name| !name.is_empty());
    input.finish(NAME)?;
    let effect = effect.map(|name| serde_json::from_value::<Effect>(name.into())).transpose();
    let effect =
        effect.map_err(|_| invalid(format!("`effect` must be one of {}", json!(EFFECTS))))?;
    let search =
        Search::new(&query).limit(limit).source(source.as_deref()).effect(effect).permitted_only();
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
