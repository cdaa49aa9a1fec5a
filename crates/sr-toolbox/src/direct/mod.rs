//! Direct mode: one tool for each permitted endpoint.

mod schema;
mod tidy;

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwapOption;
use sr_model::{Call, Effect, Endpoint, Result, text};
use sr_runtime::{Describe, Route, Router, View};
use tokio::sync::watch;

use self::schema::{ALL_PAGES, AS_FILE, Aliases, CONTENT_TYPE, CURSOR, FIELDS};
use crate::delivery::Delivery;
use crate::dispatch::Context;
use crate::input::Input;
use crate::{Definition, Definitions, Step, ToolboxSettings, result, short_hash, to_json};

const HASH_DIGITS: usize = 12;
const MAX_DESCRIPTION_CHARS: usize = 1000;
/// Large, since some hosts read only the first page.
const PAGE_BYTES: usize = 4 << 20;

pub(crate) struct DirectTools {
    max_name_chars: usize,
    max_schema_bytes: usize,
    generation: watch::Receiver<u64>,
    table: ArcSwapOption<Table>,
}

/// The names of all endpoints, whoever may see them, so that a name means one route to everybody.
struct Table {
    generation: u64,
    by_name: BTreeMap<String, Arc<DirectTool>>,
}

pub(crate) struct DirectTool {
    endpoint: Endpoint,
    aliases: OnceLock<Aliases>,
}

impl DirectTools {
    pub(crate) fn new(router: &Router, settings: &ToolboxSettings) -> Self {
        Self {
            max_name_chars: settings.max_name_chars,
            max_schema_bytes: settings.max_schema_bytes,
            generation: router.subscribe(),
            table: ArcSwapOption::empty(),
        }
    }

    /// One page of tools. A cursor is the last name of the page before.
    pub(crate) fn list(&self, router: &Router, view: &View, cursor: Option<&str>) -> Definitions {
        let table = self.table(router);
        let start = cursor.map_or(Bound::Unbounded, Bound::Excluded);
        let (mut page, mut bytes) = (Definitions::default(), 0);
        for (name, named) in table.by_name.range::<str, _>((start, Bound::Unbounded)) {
            let Some(route) = view.route(named.endpoint.route()).ok().filter(is_offered) else {
                continue;
            };
            if bytes >= PAGE_BYTES {
                page.next_cursor = page.tools.last().map(|tool| tool.name.clone());
                break;
            }
            let tool = definition(name, view, &route, self.max_schema_bytes);
            bytes += to_json(&(&tool.name, &tool.description, &tool.input_schema)).len();
            page.tools.push(tool);
        }
        page
    }

    /// `None` if the principal can see no such tool.
    pub(crate) fn find(&self, router: &Router, view: &View, name: &str) -> Option<Arc<DirectTool>> {
        let tool = Arc::clone(self.table(router).by_name.get(name)?);
        view.route(tool.endpoint.route()).is_ok().then_some(tool)
    }

    fn table(&self, router: &Router) -> Arc<Table> {
        let generation = *self.generation.borrow();
        self.table.load_full().filter(|table| table.generation == generation).unwrap_or_else(|| {
            let table = Arc::new(Table { generation, by_name: names(router, self.max_name_chars) });
            self.table.store(Some(Arc::clone(&table)));
            table
        })
    }
}

impl DirectTool {
    pub(crate) async fn run(&self, context: Context, mut input: Input) -> Result<Step> {
        let mut call = Call::new(self.endpoint.route());
        let cursor = input.text(CURSOR)?.filter(|cursor| !cursor.is_empty());
        call.fields = input.structured(FIELDS)?.unwrap_or_default();
        call.content_type = input.text(CONTENT_TYPE)?.filter(|name| !name.is_empty());
        let (all_pages, as_file) = (input.flag(ALL_PAGES)?, input.flag(AS_FILE)?);
        let delivery = Delivery { all_pages, as_file, save_to: None };
        let aliases = self.aliases.get_or_init(|| Aliases::of(&self.endpoint));
        call.arguments = aliases.restore(input.into_rest())?;
        match cursor {
            Some(cursor) => result::resume(&context, &call, &cursor).await.map(Step::Done),
            None if self.endpoint.effect == Effect::ReadOnly => context.read(call, delivery).await,
            None => context.write(call, delivery).await,
        }
    }
}

/// `source_endpoint` where that is short and unique; otherwise it ends in a hash of the route.
fn names(router: &Router, max_chars: usize) -> BTreeMap<String, Arc<DirectTool>> {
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
        if name.len() > max_chars || uses.get(&name) != Some(&1) {
            name.truncate(max_chars - HASH_DIGITS - 1);
            // A source could name another endpoint exactly like this one's hashed name.
            name = loop {
                seed = short_hash(&seed, HASH_DIGITS);
                let hashed = format!("{name}_{seed}");
                if !uses.contains_key(&hashed) && !by_name.contains_key(&hashed) {
                    break hashed;
                }
            };
        }
        by_name.insert(name, Arc::new(DirectTool { endpoint, aliases: OnceLock::new() }));
    }
    by_name
}

fn is_offered(route: &Route) -> bool {
    !route.decision().is_denial() && !route.is_suspended() && route.endpoint().blocker().is_none()
}

/// It declares no output schema: a result may be cut, projected or a failure, and hosts would
/// hold each of those to it.
fn definition(name: &str, view: &View, route: &Route, max_schema_bytes: usize) -> Definition {
    let endpoint = route.endpoint();
    let mut input = route.input_schema();
    let others = endpoint.content_types().skip(1);
    for other in others.filter_map(|name| view.route_with(endpoint.route(), name).ok()) {
        schema::widen(&mut input, &other.input_schema());
    }
    if to_json(&input).len() > max_schema_bytes {
        let outline = view.describe(Describe::new(endpoint.route()).max_bytes(max_schema_bytes));
        input = outline.map_or(input, |outline| outline.input_schema);
    }
    let texts = [endpoint.summary.trim(), endpoint.description.trim()];
    let description = match texts {
        ["", ""] => endpoint.route().to_owned(),
        [summary, details] if details.starts_with(summary) => details.to_owned(),
        both => both.join("\n\n").trim_end().to_owned(),
    };
    let is_paged = endpoint.effect == Effect::ReadOnly && view.is_paged(endpoint.route());
    Definition {
        name: name.to_owned(),
        description: text::shorten(&description, MAX_DESCRIPTION_CHARS).into_owned(),
        input_schema: schema::for_hosts(input, route, is_paged),
        effect: endpoint.effect,
        is_local: false,
    }
}
