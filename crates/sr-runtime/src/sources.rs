//! Adding, binding and removing tools.

use std::sync::Arc;

use sr_model::{Error, ErrorCode, Result, ToolSpec};
use sr_ports::{Adapter, Binding, Import};

use crate::contract::Contract;
use crate::drift::Candidate;
use crate::entry::{Entry, check_binding};
use crate::registry::{Failed, Registry};
use crate::source::Source;
use crate::{Local, Router};

impl Router {
    /// Imports a source and applies its options, in place of any tool of the same name.
    /// Several sources can be added concurrently.
    ///
    /// # Errors
    /// Those of the import, or `invalid_config` for an option that matches nothing. A tool that
    /// had the name stays as it was. If none had, calls to the source report this error.
    pub async fn add(&self, adapter: impl Adapter + 'static) -> Result<ToolSpec> {
        self.register(Source::new(adapter), None).await
    }

    /// Like [`Router::add`], for a source whose contract was reviewed earlier: one of
    /// [`Router::source_contracts`]. If the source has changed beyond its auto-apply level, `locked`
    /// is put into force under today's options, and the change waits in [`Router::drift`].
    ///
    /// # Errors
    /// Those of [`Router::add`].
    pub async fn add_locked(
        &self,
        adapter: impl Adapter + 'static,
        locked: ToolSpec,
    ) -> Result<ToolSpec> {
        self.register(Source::new(adapter), Some(locked)).await
    }

    /// The contracts in force as their sources gave them, before local options, sorted by name.
    pub fn source_contracts(&self) -> Vec<ToolSpec> {
        self.snapshot().entries().map(|entry| entry.contract.imported.clone()).collect()
    }

    /// Gives a tool another destination or other credentials. Its contract and options stay; it
    /// is no longer refreshed from its source.
    ///
    /// # Errors
    /// `stale_contract` unless the binding was issued for the contract in force.
    pub fn bind(&self, binding: &Binding) -> Result<()> {
        self.update(|registry| {
            let entry = registry.entry(binding.tool().name())?;
            check_binding(binding, entry.tool())?;
            let invoker = Arc::clone(binding.invoker());
            let adapter =
                Local::from(Binding::new(&entry.contract.imported, binding.identity(), invoker));
            let source = Source::new(adapter.with_options(entry.options().clone()));
            let binding = source.bind(entry.tool())?;
            replace(registry, Entry { source, binding, cached: None, ..Entry::clone(entry) });
            Ok(())
        })
    }

    /// Removes a tool, and says whether there was one. Calls that have been sent finish, and its
    /// connections are closed after them.
    pub fn remove(&self, name: &str) -> bool {
        self.update(|registry| registry.remove(name))
    }

    async fn register(&self, source: Arc<Source>, locked: Option<ToolSpec>) -> Result<ToolSpec> {
        let loaded = self.load(&source, locked.as_ref()).await;
        let added = self.update(|registry| settle(registry, &source, locked, loaded));
        let holds_name = self.snapshot().check_holder(&source).is_ok();
        if let Some(options) = source.adapter.options().watch.filter(|_| holds_name) {
            self.start_watch(&source, options);
        }
        added
    }

    /// Imports and binds a source, without touching the registry.
    pub(crate) async fn load(
        &self,
        source: &Arc<Source>,
        locked: Option<&ToolSpec>,
    ) -> Result<Entry> {
        ToolSpec::check_name(source.name())?;
        let Import::Fresh(imported) = source.adapter.import(None).await? else {
            let message = format!("`{}` gave no contract when asked for all of it", source.name());
            return Err(Error::new(ErrorCode::InvalidDocument, message));
        };
        locked.into_iter().chain([&imported.tool]).try_for_each(|tool| check_name(source, tool))?;
        let options = source.adapter.options();
        let enter = |tool: &ToolSpec| {
            let contract = Contract::new(tool, &imported.findings, options, Vec::new())?;
            Entry::new(source, contract, self.snapshot().policy())
        };
        if let Some(locked) = locked.filter(|locked| !locked.same_contract(&imported.tool)) {
            let candidate = Candidate::new(locked, imported.clone(), options, &[]);
            if !candidate.applies_by_itself(source.auto_apply()) {
                let entry =
                    enter(locked).map_err(|error| error.context("in the locked contract"))?;
                return Ok(entry.holding(candidate));
            }
        }
        Ok(Entry { cached: imported.validators.clone(), ..enter(&imported.tool)? })
    }
}

/// Registers what loading a source gave: a tool, or a failure.
pub(crate) fn settle(
    registry: &mut Registry,
    source: &Arc<Source>,
    locked: Option<ToolSpec>,
    loaded: Result<Entry>,
) -> Result<ToolSpec> {
    match loaded {
        Ok(entry) => {
            let tool = entry.tool().clone();
            replace(registry, entry);
            Ok(tool)
        }
        Err(error) => {
            let failed = Failed { source: Arc::clone(source), locked, error: error.clone() };
            registry.put_failed(source.name(), failed);
            Err(error)
        }
    }
}

fn replace(registry: &mut Registry, entry: Entry) {
    if let Ok(old) = registry.entry(entry.tool().name()) {
        old.source.hand_over(entry.binding.invoker());
    }
    registry.put(entry);
}

/// A source cannot take another's name, and with it the rules that were written for that one.
pub(crate) fn check_name(source: &Source, tool: &ToolSpec) -> Result<()> {
    if tool.name() == source.name() {
        return Ok(());
    }
    let message =
        format!("the source `{}` was given a contract for `{}`", source.name(), tool.name());
    Err(Error::new(ErrorCode::InvalidConfig, message))
}
