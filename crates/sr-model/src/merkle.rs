//! Hashes each definition once, however often and however circularly it is referred to.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use serde_json::Value;

use crate::{Definitions, Fingerprint, walk};

/// For each definition, a fingerprint of all that it reaches.
///
/// The definitions of a cycle reach each other, so they share one fingerprint. Which of them a
/// schema means is told by the name in its `$ref`, which is hashed with that schema.
pub(crate) struct Merkle(Vec<Option<Fingerprint>>);

impl Merkle {
    pub(crate) fn new(definitions: &Definitions) -> Self {
        let mut graph = DiGraph::<_, (), usize>::default();
        for (name, schema) in definitions.iter() {
            graph.add_node(Fingerprint::of(name, schema));
        }
        for (from, (_, schema)) in definitions.iter().enumerate() {
            let targets = walk::references(schema).filter_map(|name| definitions.index_of(name));
            for to in targets {
                graph.add_edge(from.into(), to.into(), ());
            }
        }

        // Kosaraju's algorithm does not recurse, and yields a component after all that it reaches.
        let mut merkle = Self(vec![None; definitions.len()]);
        for component in kosaraju_scc(&graph) {
            let own = component.iter().filter_map(|&node| graph.node_weight(node).copied());
            let targets = component.iter().flat_map(|&node| graph.neighbors(node));
            let parts = distinct(own.chain(targets.filter_map(|node| merkle.get(node.index()))));
            let fingerprint = Fingerprint::of_parts("component", &Value::Null, &parts);
            for node in component {
                if let Some(slot) = merkle.0.get_mut(node.index()) {
                    *slot = Some(fingerprint);
                }
            }
        }
        merkle
    }

    /// The fingerprints that stand for everything reachable from `schemas`.
    pub(crate) fn reached_by<'a>(
        &self,
        definitions: &Definitions,
        schemas: impl Iterator<Item = &'a Value>,
    ) -> Vec<Fingerprint> {
        let names = schemas.flat_map(walk::references);
        distinct(names.filter_map(|name| self.get(definitions.index_of(name)?)))
    }

    fn get(&self, index: usize) -> Option<Fingerprint> {
        *self.0.get(index)?
    }
}

fn distinct(fingerprints: impl Iterator<Item = Fingerprint>) -> Vec<Fingerprint> {
    let mut fingerprints: Vec<_> = fingerprints.collect();
    fingerprints.sort_unstable();
    fingerprints.dedup();
    fingerprints
}
