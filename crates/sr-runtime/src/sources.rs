//! Adding, binding and removing tools.

use std::sync::Arc;
use std::time::Duration;

use sr_model::{Error, ErrorCode, Finding, Result, ToolSpec};
use sr_ports::{Adapter, Binding, Import, Imported};

use crate::baseline::Standing;
use crate::contract::Contract;
use crate::drift::Candidate;
use crate::entry::{Entry, check_binding};
use crate::registry::{Failed, Registry};
use crate::source::Source;
use crate::threads::on_thread;
use crate::{Baseline, Local, Router};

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
        let mut baseline = Baseline::reviewed(locked);
        baseline.stands_in = false;
        self.add_against(adapter, baseline).await
    }

    /// Like [`Router::add_locked`], except that a source which cannot be read may run from
    /// `baseline`. It then shows in [`Router::unread`].
    ///
    /// # Errors
    /// Those of [`Router::add`].
    pub async fn add_against(
        &self,
        adapter: impl Adapter + 'static,
        baseline: Baseline,
    ) -> Result<ToolSpec> {
        self.register(Source::new(adapter), Some(baseline)).await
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
            let adapter = Local::from(binding.reissued(&entry.contract.imported));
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

    async fn register(&self, source: Arc<Source>, baseline: Option<Baseline>) -> Result<ToolSpec> {
        let loaded = self.load(&source, baseline.as_ref()).await;
        let added = self.update(|registry| settle(registry, &source, baseline, loaded));
        let holds_name = self.snapshot().check_holder(&source).is_ok();
        if let Some(options) = source.adapter.options().watch.filter(|_| holds_name) {
            self.start_watch(&source, options, Duration::ZERO);
        }
        added
    }

    /// Imports and binds a source, without touching the registry.
    pub(crate) async fn load(
        &self,
        source: &Arc<Source>,
        baseline: Option<&Baseline>,
    ) -> Result<Entry> {
        ToolSpec::check_name(source.name())?;
        let imported = import_whole(source).await;
        let (router, source, baseline) = (self.clone(), Arc::clone(source), baseline.cloned());
        on_thread(move || router.first_entry(&source, imported, baseline.as_ref())).await
    }

    /// Holds an import to its baseline and applies its options, which is slow for a large one.
    fn first_entry(
        &self,
        source: &Arc<Source>,
        imported: Result<Imported>,
        baseline: Option<&Baseline>,
    ) -> Result<Entry> {
        let imported = match (imported, baseline) {
            (Ok(imported), _) => imported,
            (Err(cause), Some(baseline)) => return self.unread_entry(source, baseline, cause),
            (Err(cause), None) => return Err(cause),
        };
        let differs =
            |it: &&Baseline| it.holds_changes && !it.contract().same_contract(&imported.tool);
        if let Some(baseline) = baseline.filter(differs) {
            check_name(source, baseline.contract())?;
            let old = baseline.with_true_effects(&*source.adapter, Some(&imported.tool))?;
            let candidate = Candidate::new(&old, imported.clone(), source, &[]);
            if !candidate.applies_by_itself(source.auto_apply()) {
                let entry = self.entry(source, &old, &imported.findings);
                let entry = entry.map_err(|error| error.context("in the locked contract"))?;
                let standing =
                    if baseline.is_foreign() { Standing::Foreign } else { Standing::Confirmed };
                return Ok(Entry { standing, ..entry }.holding(candidate));
            }
        }
        let entry = self.entry(source, &imported.tool, &imported.findings)?;
        Ok(Entry { cached: imported.validators, ..entry })
    }

    /// `baseline` in place of a source that could not be read, or else `cause`.
    pub(crate) fn unread_entry(
        &self,
        source: &Arc<Source>,
        baseline: &Baseline,
        cause: Error,
    ) -> Result<Entry> {
        let is_misconfigured = cause.code() == ErrorCode::InvalidConfig && !cause.is_transient();
        if is_misconfigured
            || !baseline.stands_in
            || source.adapter.suspends_on_change(baseline.contract())
        {
            return Err(cause);
        }
        check_name(source, baseline.contract())?;
        let tool = baseline.with_true_effects(&*source.adapter, None)?;
        let Ok(entry) = self.entry(source, &tool, &[]) else { return Err(cause) };
        let standing = Standing::Unread { cause, holds_changes: baseline.holds_changes };
        Ok(Entry { standing, ..entry })
    }

    fn entry(&self, source: &Arc<Source>, tool: &ToolSpec, findings: &[Finding]) -> Result<Entry> {
        let contract = Contract::new(tool, findings, source.adapter.options(), Vec::new())?;
        Entry::new(source, contract, self.snapshot().policy())
    }
}

async fn import_whole(source: &Source) -> Result<Imported> {
    let Import::Fresh(imported) = source.adapter.import(None).await? else {
        let message = format!("`{}` gave no contract when asked for all of it", source.name());
        return Err(Error::new(ErrorCode::InvalidDocument, message));
    };
    check_name(source, &imported.tool).map(|()| imported)
}

/// Registers what loading a source gave: a tool, or a failure.
pub(crate) fn settle(
    registry: &mut Registry,
    source: &Arc<Source>,
    baseline: Option<Baseline>,
    loaded: Result<Entry>,
) -> Result<ToolSpec> {
    match loaded {
        Ok(entry) => {
            let tool = entry.tool().clone();
            replace(registry, entry);
            Ok(tool)
        }
        Err(error) => {
            let failed = Failed { source: Arc::clone(source), baseline, error: error.clone() };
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
