//! The definitions reached so far: their names, their order of work, and what blocks them.

use indexmap::IndexMap;
use serde_json::Value;
use sr_model::{Blocker, Definitions, Schema, Slips};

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
    /// By pointer and view. The first `definitions.len()` are normalised; the rest are pending.
    entries: IndexMap<(String, View), Entry<'b>>,
    definitions: Definitions,
}

/// How much of a written schema a definition stands for. A literal reading has only `Whole`.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) enum View {
    Whole,
    /// As its subtypes inherit it: without the choice among them.
    Base,
    /// The same, and also accepting the properties of the other parts of an `allOf`.
    Open,
}

#[derive(Debug)]
struct Entry<'b> {
    name: String,
    source: &'b Value,
    faults: Faults,
    /// The entries that refer to this one.
    referrers: Vec<usize>,
}

/// What is wrong with a schema, or with one that it reaches.
#[derive(Clone, Debug, Default)]
pub(super) struct Faults {
    /// The first unresolvable thing.
    pub(super) blocker: Option<Blocker>,
    /// Whether anything is unresolvable apart from the dangling references of a lenient bundle.
    pub(super) blocks_replies: bool,
    pub(super) slips: Slips,
}

impl Faults {
    /// Takes on the faults of a schema that this one reaches, and says whether any were new.
    fn absorb(&mut self, other: &Self) -> bool {
        let summary = |it: &Self| (it.blocker.is_some(), it.blocks_replies, it.slips);
        let before = summary(self);
        if self.blocker.is_none() {
            self.blocker.clone_from(&other.blocker);
        }
        self.blocks_replies |= other.blocks_replies;
        self.slips |= other.slips;
        summary(self) != before
    }
}

/// One schema's own faults, and the entries that it refers to.
#[derive(Default)]
pub(super) struct Reach {
    pub(super) faults: Faults,
    entries: Vec<usize>,
}

impl<'b> Table<'b> {
    pub(super) fn new(folder: &'static str, namespace: Option<&str>) -> Self {
        let namespace = namespace.map(str::to_owned);
        Self { folder, namespace, entries: IndexMap::new(), definitions: Definitions::default() }
    }

    /// The `$ref` for a target, which becomes pending if it is new.
    pub(super) fn refer(
        &mut self,
        at: String,
        view: View,
        source: &'b Value,
        reach: &mut Reach,
    ) -> String {
        let entry = self.entries.entry((at, view));
        reach.entries.push(entry.index());
        let entry = entry.or_insert_with_key(|(at, _)| {
            let mut name = name(at, self.folder, self.namespace.as_deref());
            name.push_str(match view {
                View::Whole => "",
                View::Base => "@base",
                View::Open => "@open",
            });
            Entry { name, source, faults: Faults::default(), referrers: Vec::new() }
        });
        [Schema::REF_PREFIX, &entry.name].concat()
    }

    /// Takes back the latest use of a `$ref` that [`Table::refer`] gave.
    pub(super) fn forget(&self, reference: &str, reach: &mut Reach) {
        let name = reference.strip_prefix(Schema::REF_PREFIX);
        let is_named = |&index: &usize| self.entries.get_index(index).map(|it| &*it.1.name) == name;
        if let Some(position) = reach.entries.iter().rposition(is_named) {
            reach.entries.remove(position);
        }
    }

    pub(super) fn next_pending(&self) -> Option<(String, View, &'b Value)> {
        let ((at, view), entry) = self.entries.get_index(self.definitions.len())?;
        Some((at.clone(), *view, entry.source))
    }

    /// Completes the entry that [`Table::next_pending`] gave.
    pub(super) fn define_pending(&mut self, schema: Value, reach: Reach) {
        let index = self.definitions.len();
        for &target in &reach.entries {
            if let Some((_, target)) = self.entries.get_index_mut(target) {
                target.referrers.push(index);
            }
        }
        self.spread(index, &self.faults_of(reach));
        if let Some((_, entry)) = self.entries.get_index(index) {
            self.definitions.insert(&entry.name, schema);
        }
    }

    /// Final once nothing is pending.
    pub(super) fn faults_of(&self, Reach { mut faults, entries }: Reach) -> Faults {
        for (_, entry) in entries.into_iter().filter_map(|index| self.entries.get_index(index)) {
            faults.absorb(&entry.faults);
        }
        faults
    }

    pub(super) fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    pub(super) fn into_definitions(self) -> Definitions {
        self.definitions
    }

    /// Gives faults to an entry and all that reach it. Only what is new travels on, so cycles end.
    fn spread(&mut self, index: usize, faults: &Faults) {
        let (mut next, mut pending) = (Some(index), Vec::new());
        while let Some((_, entry)) = next.and_then(|index| self.entries.get_index_mut(index)) {
            if entry.faults.absorb(faults) {
                pending.extend(&entry.referrers);
            }
            next = pending.pop();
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
