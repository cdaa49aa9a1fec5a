//! The definitions reached so far: their names, their order of work, and what blocks them.

use indexmap::IndexMap;
use serde_json::Value;
use sr_model::{Blocker, Definitions, Schema};

use crate::pointer;

/// Hexadecimal digits of the hash that sets a name apart.
const HASH_DIGITS: usize = 12;
const MAX_STEM: usize = 48;

#[derive(Debug)]
pub(super) struct Table<'b> {
    /// The schemas directly in here keep their own names.
    folder: &'static str,
    /// Sets apart the names of bundles that share one table in the end.
    namespace: Option<String>,
    /// By pointer. The first `definitions.len()` are normalised; the rest are pending.
    entries: IndexMap<String, Entry<'b>>,
    definitions: Definitions,
}

#[derive(Debug)]
struct Entry<'b> {
    name: String,
    source: &'b Value,
    blocker: Option<Blocker>,
    /// The entries that refer to this one, until a blocker has been passed on to them.
    referrers: Vec<usize>,
}

/// What one schema holds that bears on whether it can be used.
#[derive(Default)]
pub(super) struct Reach {
    /// The first unresolvable thing in the schema itself.
    pub(super) blocker: Option<Blocker>,
    entries: Vec<usize>,
}

impl<'b> Table<'b> {
    pub(super) fn new(folder: &'static str, namespace: Option<&str>) -> Self {
        let namespace = namespace.map(str::to_owned);
        Self { folder, namespace, entries: IndexMap::new(), definitions: Definitions::default() }
    }

    /// The `$ref` for a target, which becomes pending if it is new.
    pub(super) fn refer(&mut self, at: String, source: &'b Value, reach: &mut Reach) -> String {
        let entry = self.entries.entry(at);
        reach.entries.push(entry.index());
        let entry = entry.or_insert_with_key(|at| {
            let name = name(at, self.folder, self.namespace.as_deref());
            Entry { name, source, blocker: None, referrers: Vec::new() }
        });
        [Schema::REF_PREFIX, &entry.name].concat()
    }

    pub(super) fn next_pending(&self) -> Option<(String, &'b Value)> {
        let (at, entry) = self.entries.get_index(self.definitions.len())?;
        Some((at.clone(), entry.source))
    }

    /// Completes the entry that [`Table::next_pending`] gave.
    pub(super) fn define_pending(&mut self, schema: Value, reach: Reach) {
        let index = self.definitions.len();
        for &target in &reach.entries {
            if let Some((_, target)) = self.entries.get_index_mut(target) {
                target.referrers.push(index);
            }
        }
        if let Some(blocker) = self.blocker_of(reach) {
            self.block(index, &blocker);
        }
        if let Some((_, entry)) = self.entries.get_index(index) {
            self.definitions.insert(&entry.name, schema);
        }
    }

    /// Final once nothing is pending.
    pub(super) fn blocker_of(&self, reach: Reach) -> Option<Blocker> {
        let blocker = |&index: &usize| self.entries.get_index(index)?.1.blocker.clone();
        reach.blocker.or_else(|| reach.entries.iter().find_map(blocker))
    }

    pub(super) fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    pub(super) fn into_definitions(self) -> Definitions {
        self.definitions
    }

    /// Blocks an entry and all that reach it. Each edge is walked once, so cycles end.
    fn block(&mut self, index: usize, blocker: &Blocker) {
        let mut pending = vec![index];
        while let Some((_, entry)) =
            pending.pop().and_then(|index| self.entries.get_index_mut(index))
        {
            entry.blocker.get_or_insert_with(|| blocker.clone());
            pending.append(&mut entry.referrers);
        }
    }
}

/// A definition's name depends on its place alone, so no other schema can change a fingerprint.
/// A name of the author's never holds `@`, so it cannot meet one that is made here.
fn name(at: &str, folder: &str, namespace: Option<&str>) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let (parent, last) = at.rsplit_once('/').unwrap_or(("", at));
    if namespace.is_none() && parent == folder && !last.is_empty() && last.chars().all(is_safe) {
        return last.to_owned();
    }
    let last = pointer::segments(at).last().unwrap_or(last.into());
    let stem: String = last.chars().filter(|&c| is_safe(c)).take(MAX_STEM).collect();
    let hash = blake3::hash([namespace.unwrap_or_default(), "\0", at].concat().as_bytes());
    format!("{stem}@{:.HASH_DIGITS$}", hash.to_hex().as_str())
}
