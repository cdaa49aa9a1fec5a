//! One immutable state of the tools and the rules.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use sr_model::text::{closest, shorten};
use sr_model::{Endpoint, Error, ErrorCode, Result};
use sr_policy::{Policy, Principal, RoutePolicy};
use sr_search::{Index, WordLists};

use crate::Baseline;
use crate::entry::Entry;
use crate::source::Source;
use crate::target::Target;

/// A copy shares all its tools with the original.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    policy: Policy,
    slots: BTreeMap<Arc<str>, Slot>,
    failed: BTreeMap<Arc<str>, Arc<Failed>>,
    index: Index,
    generation: u64,
}

#[derive(Clone)]
struct Slot {
    entry: Arc<Entry>,
    /// The policy of each endpoint, matched on first use.
    rules: Arc<[OnceLock<RoutePolicy>]>,
}

/// A source that has never been imported, and what another try needs.
pub(crate) struct Failed {
    pub(crate) source: Arc<Source>,
    pub(crate) baseline: Option<Baseline>,
    pub(crate) error: Error,
}

impl Slot {
    fn new(entry: Arc<Entry>) -> Self {
        Self { rules: entry.tool().endpoints().map(|_| OnceLock::new()).collect(), entry }
    }
}

impl Registry {
    pub(crate) fn new(policy: Policy, words: WordLists) -> Self {
        Self { policy, index: Index::with_words(words), ..Self::default() }
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.policy
    }

    pub(crate) fn index(&self) -> &Index {
        &self.index
    }

    /// Grows with each change that a caller could notice.
    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots.values().map(|slot| &slot.entry)
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = (&str, &Error)> {
        self.failed.iter().map(|(name, failed)| (&**name, &failed.error))
    }

    pub(crate) fn failed(&self, name: &str) -> Option<&Arc<Failed>> {
        self.failed.get(name)
    }

    /// The source that holds `name`, whether or not it could be imported.
    pub(crate) fn source(&self, name: &str) -> Option<&Arc<Source>> {
        let imported = self.slots.get(name).map(|slot| &slot.entry.source);
        imported.or_else(|| Some(&self.failed(name)?.source))
    }

    /// Refuses to go on for a source that no longer holds its name.
    pub(crate) fn check_holder(&self, source: &Arc<Source>) -> Result<()> {
        if self.source(source.name()).is_some_and(|holder| Arc::ptr_eq(holder, source)) {
            return Ok(());
        }
        let message = format!("`{}` has been replaced or removed", source.name());
        Err(Error::new(ErrorCode::StaleContract, message))
    }

    pub(crate) fn entry(&self, name: &str) -> Result<&Arc<Entry>> {
        match (self.slots.get(name), self.failed(name)) {
            (Some(slot), _) => Ok(&slot.entry),
            (None, Some(failed)) => Err(failed.error.clone()),
            (None, None) => {
                let meant = closest(name, self.slots.keys().map(|name| &**name));
                Err(unknown("source", name, meant))
            }
        }
    }

    /// The endpoint with this route, whoever may see it.
    pub(crate) fn find(&self, route: &str) -> Option<Target<'_>> {
        let (tool, name) = route.split_once('.')?;
        let slot = self.slots.get(tool)?;
        self.target(slot, slot.entry.tool().endpoint(name)?)
    }

    /// The rules for an endpoint of this very registry.
    pub(crate) fn rules(&self, endpoint: &Endpoint) -> Option<Target<'_>> {
        self.target(self.slots.get(endpoint.tool().name())?, endpoint.clone())
    }

    fn target<'a>(&'a self, slot: &'a Slot, endpoint: Endpoint) -> Option<Target<'a>> {
        let rules = slot.rules.get(endpoint.index())?.get_or_init(|| self.policy.route(&endpoint));
        Some(Target { registry: self, entry: &slot.entry, endpoint, rules })
    }

    /// The endpoint with this route, if the principal may see it.
    pub(crate) fn visible(&self, route: &str, principal: Option<&Principal>) -> Result<Target<'_>> {
        let target = self.find(route).filter(|target| target.is_visible(principal));
        target.ok_or_else(|| self.missing(route, principal))
    }

    /// The error for a route that does not exist. It is built only from what the principal can see,
    /// so a concealed route gets the very same one.
    pub(crate) fn missing(&self, route: &str, principal: Option<&Principal>) -> Error {
        let shown = |route: &str| self.policy.shows(route, principal);
        let (tool, name) = route.split_once('.').unwrap_or(("", route));
        if let Some(failed) = self.failed(tool).filter(|_| shown(route)) {
            return failed.error.clone();
        }
        let siblings =
            self.slots.get(tool).into_iter().flat_map(|slot| slot.entry.tool().endpoints());
        let elsewhere =
            self.entries().flat_map(|entry| [name, route].map(|n| entry.tool().endpoint(n)));
        let near: Vec<_> =
            siblings.chain(elsewhere.flatten()).filter(|e| shown(e.route())).collect();
        let meant = closest(name, near.iter().map(|endpoint| endpoint.name.as_str()));
        let meant = near.iter().find(|endpoint| Some(endpoint.name.as_str()) == meant);
        unknown("route", route, meant.map(Endpoint::route))
    }

    /// Puts a tool in place of whatever has its name.
    pub(crate) fn put(&mut self, entry: Entry) {
        let (name, entry) = (Arc::from(entry.tool().name()), Arc::new(entry));
        self.failed.remove(&name);
        match self.slots.get_mut(&name) {
            Some(slot) if Arc::ptr_eq(&slot.entry.contract, &entry.contract) => {
                self.generation += u64::from(slot.entry.suspended() != entry.suspended());
                slot.entry = entry;
            }
            _ => {
                self.index.insert(entry.contract.index.clone());
                self.slots.insert(name, Slot::new(entry));
                self.generation += 1;
            }
        }
    }

    /// Remembers a failure, unless a working tool has the name.
    pub(crate) fn put_failed(&mut self, name: &str, failed: Failed) {
        if !self.slots.contains_key(name) {
            self.failed.insert(name.into(), Arc::new(failed));
        }
    }

    pub(crate) fn remove(&mut self, name: &str) -> bool {
        self.index.remove(name);
        let removed = self.slots.remove(name).is_some() | self.failed.remove(name).is_some();
        self.generation += u64::from(removed);
        removed
    }

    /// Removes everything, and returns the sources.
    pub(crate) fn clear(&mut self) -> Vec<Arc<Source>> {
        let sources = self.entries().map(|entry| Arc::clone(&entry.source)).collect();
        let empty = Self::new(self.policy.clone(), self.index.words().clone());
        *self = Self { generation: self.generation + 1, ..empty };
        sources
    }

    pub(crate) fn set_policy(&mut self, policy: Policy) {
        self.policy = policy;
        self.slots.values_mut().for_each(|slot| *slot = Slot::new(Arc::clone(&slot.entry)));
        self.generation += 1;
    }
}

fn unknown(what: &str, name: &str, meant: Option<&str>) -> Error {
    let message = format!("there is no {what} {:?}", shorten(name, 200));
    let error = Error::new(ErrorCode::UnknownRoute, message);
    match meant {
        Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
        None => error.with_help("`search` finds routes, which are written `source.endpoint`"),
    }
}
