//! Measures schemas before anything compiles them. Nothing here recurses.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use serde_json::Value;
use sr_model::{Definitions, Error, ErrorCode, Result, Schema, walk};

use super::keyword::applies_in_place;
use crate::ValidationSettings;

/// What each definition of a tool costs.
pub(crate) struct Complexity {
    spreads: Vec<Spread>,
    /// Whether every definition is within the bounds, as in any real document.
    all_within: bool,
}

/// The work that a schema does on one value, references included.
#[derive(Clone, Copy, Default)]
struct Spread {
    branches: usize,
    chain: usize,
}

impl Complexity {
    pub(crate) fn new(definitions: &Definitions, settings: &ValidationSettings) -> Self {
        let mut graph = DiGraph::<&Value, (), usize>::default();
        for (_, schema) in definitions.iter() {
            graph.add_node(schema);
        }
        for (from, (_, schema)) in definitions.iter().enumerate() {
            let targets = in_place(schema).filter_map(|schema| target(definitions, schema));
            graph.extend_with_edges(targets.map(|to| (from, to)));
        }
        let mut this =
            Self { spreads: vec![Spread::default(); definitions.len()], all_within: true };
        // Targets come first. A reference that closes a cycle is not followed, and costs nothing.
        for component in kosaraju_scc(&graph) {
            let measure = |&node| Some((node, this.spread(definitions, graph.node_weight(node)?)));
            for (node, spread) in component.iter().filter_map(measure).collect::<Vec<_>>() {
                if let Some(slot) = this.spreads.get_mut(node.index()) {
                    *slot = spread;
                }
            }
        }
        this.all_within =
            definitions.iter().all(|(_, schema)| this.bound(definitions, settings, schema).is_ok());
        this
    }

    pub(crate) fn admit<'a>(
        &self,
        definitions: &Definitions,
        settings: &ValidationSettings,
        schemas: impl Iterator<Item = &'a Value>,
    ) -> Result<()> {
        for schema in schemas {
            self.bound(definitions, settings, schema)?;
            if !self.all_within {
                for (_, reached) in definitions.reachable([schema]).iter() {
                    self.bound(definitions, settings, reached)?;
                }
            }
        }
        Ok(())
    }

    fn bound(
        &self,
        definitions: &Definitions,
        settings: &ValidationSettings,
        root: &Value,
    ) -> Result<()> {
        let mut pending = vec![(root, 1, true)];
        let mut count = 0;
        while let Some((schema, depth, meets_new_value)) = pending.pop() {
            count += 1;
            check_size(settings, depth, count)?;
            if meets_new_value {
                let Spread { branches, chain } = self.spread(definitions, schema);
                within("a chain of references", chain, settings.max_ref_chain, "max_ref_chain")?;
                let what = "the number of subschemas that apply to one value";
                within(what, branches, settings.max_branches, "max_branches")?;
            }
            walk::children(schema, |step, child| {
                pending.push((child, depth + 1, !applies_in_place(step.keyword)));
            });
        }
        Ok(())
    }

    fn spread(&self, definitions: &Definitions, schema: &Value) -> Spread {
        in_place(schema).fold(Spread::default(), |sum, schema| {
            let target = target(definitions, schema).and_then(|index| self.spreads.get(index));
            Spread {
                branches: sum
                    .branches
                    .saturating_add(target.map_or(0, |t| t.branches))
                    .saturating_add(1),
                chain: sum.chain.max(target.map_or(0, |t| t.chain + 1)),
            }
        })
    }
}

/// Refuses a schema that is `depth` deep and has `count` subschemas, if either is too much.
pub(super) fn check_size(settings: &ValidationSettings, depth: usize, count: usize) -> Result<()> {
    within("a schema's nesting", depth, settings.max_depth, "max_depth")?;
    within("the number of subschemas in a schema", count, settings.max_subschemas, "max_subschemas")
}

/// Refuses an `amount` past the `limit` that the `validation` setting called `setting` raises.
pub fn within(what: &str, amount: usize, limit: usize, setting: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    let message = format!("{what} exceeds the limit of {limit} (`validation.{setting}`)");
    Err(Error::new(ErrorCode::LimitExceeded, message)
        .with_help(format!("if you trust this source, raise `validation.{setting}`")))
}

fn target(definitions: &Definitions, schema: &Value) -> Option<usize> {
    definitions.index_of(Schema::referenced_name(schema)?)
}

/// `schema` and those of its own subschemas that apply to the same value.
fn in_place(schema: &Value) -> impl Iterator<Item = &Value> {
    let (mut first, mut pending) = (Some(schema), Vec::new());
    std::iter::from_fn(move || {
        let next = first.take().or_else(|| pending.pop())?;
        walk::children(next, |step, child| {
            pending.extend(applies_in_place(step.keyword).then_some(child));
        });
        Some(next)
    })
}
