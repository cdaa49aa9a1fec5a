//! Direct mode: one tool for each permitted endpoint.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwapOption;
use rmcp::model::{ListToolsResult, Tool, ToolAnnotations};
use serde_json::{Map, Value};
use sr_model::{Call, Effect, Endpoint, Result, text};
use sr_runtime::{Describe, Principal, Route, Router, View};
use tokio::sync::watch;

use super::schema::{self, Aliases, CURSOR, FIELDS};
use super::{Intent, take};
use crate::gateway::State;
use crate::reply::{json_within, to_json};
use crate::short_hash;

const MAX_NAME_CHARS: usize = 64;
const HASH_DIGITS: usize = 12;
const MAX_DESCRIPTION_CHARS: usize = 1000;
/// Large, since some hosts read only the first page.
const PAGE_BYTES: usize = 4 << 20;

pub(crate) struct DirectTools {
    generation: watch::Receiver<u64>,
    table: ArcSwapOption<Table>,
}

/// The names of all endpoints, whoever may see them, so that a name means one route to everybody.
struct Table {
    generation: u64,
    by_name: BTreeMap<String, Named>,
}

struct Named {
    endpoint: Endpoint,
    aliases: OnceLock<Aliases>,
}

impl DirectTools {
    pub(crate) fn new(router: &Router) -> Self {
        Self { generation: router.subscribe(), table: ArcSwapOption::empty() }
    }

    /// One page of tools. A cursor is the last name of the page before.
    pub(crate) fn list(&self, state: &State, view: &View, cursor: Option<&str>) -> ListToolsResult {
        let table = self.table(&state.router);
        let start = cursor.map_or(Bound::Unbounded, Bound::Excluded);
        let (mut page, mut bytes) = (ListToolsResult::with_all_items(Vec::new()), 0);
        for (name, named) in table.by_name.range::<str, _>((start, Bound::Unbounded)) {
            let Some(route) = view.route(named.endpoint.route()).ok().filter(is_offered) else {
                continue;
            };
            if bytes >= PAGE_BYTES {
                page.next_cursor = page.tools.last().map(|tool| tool.name.to_string());
                break;
            }
            let tool = tool(name, view, &route, state.settings.max_schema_bytes);
            bytes += to_json(&tool).len();
            page.tools.push(tool);
        }
        page
    }

    /// What a call asks for, or `None` if the principal can see no such tool.
    pub(crate) fn intent(
        &self,
        router: &Router,
        principal: &Option<Principal>,
        name: &str,
        input: Map<String, Value>,
    ) -> Option<Result<Intent>> {
        let table = self.table(router);
        let named = table.by_name.get(name)?;
        router.view(principal.clone()).route(named.endpoint.route()).ok()?;
        Some(named.intent(input))
    }

    fn table(&self, router: &Router) -> Arc<Table> {
        let generation = *self.generation.borrow();
        self.table.load_full().filter(|table| table.generation == generation).unwrap_or_else(|| {
            let table = Arc::new(Table { generation, by_name: names(router) });
            self.table.store(Some(Arc::clone(&table)));
            table
        })
    }
}

impl Named {
    fn intent(&self, mut input: Map<String, Value>) -> Result<Intent> {
        let mut call = Call::new(self.endpoint.route());
        if let Some(cursor) = take::<String>(&mut input, CURSOR)?.filter(|c| !c.is_empty()) {
            return Ok(Intent::Resume { route: call.route, cursor });
        }
        call.fields = take(&mut input, FIELDS)?.unwrap_or_default();
        call.arguments = self.aliases.get_or_init(|| Aliases::of(&self.endpoint)).restore(input)?;
        Ok(Intent::Call { call, read_only: self.endpoint.effect == Effect::ReadOnly })
    }
}

/// `source_endpoint` where that is short and unique; otherwise it ends in a hash of the route.
fn names(router: &Router) -> BTreeMap<String, Named> {
    let plain = |endpoint: &Endpoint| {
        let is_kept = |c: char| c.is_ascii_alphanumeric() || c == '-';
        endpoint.route().replace(|c| !is_kept(c), "_")
    };
    let tools = router.tools();
    let endpoints = || tools.iter().flat_map(|tool| tool.endpoints());
    let mut uses = HashMap::<_, usize>::new();
    for endpoint in endpoints() {
        *uses.entry(plain(&endpoint)).or_default() += 1;
    }
    let mut by_name = BTreeMap::new();
    for endpoint in endpoints() {
        let mut name = plain(&endpoint);
        let mut seed = endpoint.route().to_owned();
        if name.len() > MAX_NAME_CHARS || uses.get(&name) != Some(&1) {
            name.truncate(MAX_NAME_CHARS - HASH_DIGITS - 1);
            // A source could name another endpoint exactly like this one's hashed name.
            name = loop {
                seed = short_hash(&seed, HASH_DIGITS);
                let hashed = format!("{name}_{seed}");
                if !uses.contains_key(&hashed) && !by_name.contains_key(&hashed) {
                    break hashed;
                }
            };
        }
        by_name.insert(name, Named { endpoint, aliases: OnceLock::new() });
    }
    by_name
}

fn is_offered(route: &Route) -> bool {
    !route.decision().is_denial() && !route.is_suspended() && route.endpoint().blocker().is_none()
}

/// It declares no output schema: a result may be cut, projected or a failure, and hosts would
/// hold each of those to it.
fn tool(name: &str, view: &View, route: &Route, max_schema_bytes: usize) -> Tool {
    let endpoint = route.endpoint();
    let mut input = route.input_schema();
    if json_within(&input, max_schema_bytes).is_none() {
        let outline = view.describe(Describe::new(endpoint.route()).max_bytes(max_schema_bytes));
        input = outline.map_or(input, |outline| outline.input_schema);
    }
    let texts = [endpoint.summary.trim(), endpoint.description.trim()];
    let description = match texts {
        ["", ""] => endpoint.route().to_owned(),
        [summary, details] if details.starts_with(summary) => details.to_owned(),
        both => both.join("\n\n").trim_end().to_owned(),
    };
    let hints = match endpoint.effect {
        Effect::ReadOnly => ToolAnnotations::new().read_only(true),
        Effect::Mutating => ToolAnnotations::new().read_only(false),
        Effect::Destructive | Effect::Unclassified => {
            ToolAnnotations::new().read_only(false).destructive(true)
        }
    };
    let description = text::shorten(&description, MAX_DESCRIPTION_CHARS).into_owned();
    Tool::new(name.to_owned(), description, schema::for_hosts(input, route)).annotate(hints)
}
