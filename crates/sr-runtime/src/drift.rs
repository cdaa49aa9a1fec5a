//! What happens when a source no longer says what its contract in force does.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;
use sr_change::{Amendment, Diff, Severity};
use sr_model::{Error, ErrorCode, Fingerprint, Result, ToolSpec};
use sr_policy::Policy;
use sr_ports::options::AutoApply;
use sr_ports::{Import, Imported};

use crate::Router;
use crate::baseline::Standing;
use crate::contract::{Contract, shape};
use crate::entry::Entry;
use crate::source::Source;
use crate::sources::{check_name, settle};
use crate::threads::on_thread;

/// A change that waits to be accepted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// The tool's name.
    pub tool: String,
    /// The full fingerprint of the source's new contract, which [`Router::accept`] must quote.
    pub candidate: Fingerprint,
    /// What would change for callers.
    pub diff: Diff,
    /// The names of the endpoints that are refused meanwhile.
    pub suspended: Vec<String>,
}

/// What a refresh found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Refreshed {
    /// The source says what the contract in force does.
    Unchanged,
    /// These changes took effect.
    Applied(Diff),
    /// The contract in force stays until this is accepted.
    Pending(Drift),
    /// A source that had failed is now imported.
    Recovered,
}

/// A source's new contract, and how it differs from the one in force.
pub(crate) struct Candidate {
    pub(crate) imported: Imported,
    pub(crate) drift: Drift,
}

impl Candidate {
    /// Compares what callers would get, so that a change to an excluded endpoint holds nothing up.
    pub(crate) fn new(
        old: &ToolSpec,
        imported: Imported,
        source: &Source,
        amendments: &[Amendment],
    ) -> Self {
        let (new, options) = (&imported.tool, source.adapter.options());
        let shaped = shape(old, options, amendments).ok().zip(shape(new, options, amendments).ok());
        let (old, new) = shaped.unwrap_or_else(|| (old.clone(), new.clone()));
        let suspends = [&old, &new].iter().any(|tool| source.adapter.suspends_on_change(tool));
        let redefined = old.endpoints().filter(|was| {
            suspends
                && new.endpoint(&was.name).is_none_or(|is| is.fingerprint() != was.fingerprint())
        });
        let drift = Drift {
            tool: old.name().to_owned(),
            candidate: imported.tool.full_fingerprint(),
            diff: Diff::between(&old, &new),
            suspended: redefined.map(|endpoint| endpoint.name.clone()).collect(),
        };
        Self { imported, drift }
    }

    pub(crate) fn applies_by_itself(&self, level: AutoApply) -> bool {
        let gravest = match level {
            AutoApply::Compatible => Severity::Compatible,
            AutoApply::Review => Severity::Review,
        };
        self.drift.diff.severity() <= Some(gravest)
    }
}

impl Router {
    /// Reads a source again. A change up to its auto-apply level takes effect; a graver one waits.
    ///
    /// # Errors
    /// Those of [`Router::add`]; `stale_contract` when the tool was replaced meanwhile.
    /// The contract in force stays.
    pub async fn refresh(&self, name: &str) -> Result<Refreshed> {
        let source = self.source(name)?;
        self.refresh_source(&source, source.auto_apply()).await
    }

    /// The changes that wait to be accepted, sorted by tool.
    pub fn drift(&self) -> Vec<Drift> {
        let registry = self.snapshot();
        registry.entries().filter_map(|entry| Some(entry.pending.as_ref()?.drift.clone())).collect()
    }

    /// Puts a waiting change into force.
    ///
    /// # Errors
    /// `stale_contract` unless `candidate` is the change that waits now; `invalid_config` when
    /// the source's options do not fit it.
    pub async fn accept(&self, name: &str, candidate: Fingerprint) -> Result<ToolSpec> {
        self.revise(name, move |entry, policy| {
            // The shorter fingerprint names a change too, unless the change leaves it alone.
            let is_new = candidate != entry.contract.imported.fingerprint();
            let pending = entry.pending.as_ref().filter(|it| {
                it.drift.candidate == candidate
                    || (is_new && it.imported.tool.fingerprint() == candidate)
            });
            let pending = pending.ok_or_else(|| {
                let name = entry.source.name();
                let message = format!("{candidate} is not the change that waits for `{name}`");
                Error::new(ErrorCode::StaleContract, message)
                    .with_help("`schemarouter diff` shows what waits now")
            })?;
            successor(entry, &pending.imported, policy)
        })
        .await
    }

    /// Amends the contract in force and re-issues its binding in one step. The amendment is applied
    /// again after each refresh. Calls that were planned for an amended endpoint go stale.
    ///
    /// # Errors
    /// `invalid_config` with every violation, in which case nothing changes.
    pub async fn amend(&self, name: &str, amendment: Amendment) -> Result<ToolSpec> {
        self.revise(name, move |entry, policy| {
            let Contract { imported, findings, amendments, .. } = &*entry.contract;
            let amendments: Vec<_> = amendments.iter().cloned().chain([amendment]).collect();
            let contract = Contract::new(imported, findings, entry.options(), amendments)?;
            let amended = Entry::new(&entry.source, contract, policy)?;
            Ok(Entry { contract: amended.contract, binding: amended.binding, ..entry.clone() })
        })
        .await
    }

    pub(crate) fn source(&self, name: &str) -> Result<Arc<Source>> {
        let registry = self.snapshot();
        match registry.failed(name) {
            Some(failed) => Ok(Arc::clone(&failed.source)),
            None => Ok(Arc::clone(&registry.entry(name)?.source)),
        }
    }

    pub(crate) async fn refresh_source(
        &self,
        source: &Arc<Source>,
        level: AutoApply,
    ) -> Result<Refreshed> {
        let refreshed = self.read_again(source, level).await;
        self.0.failed_refreshes.fetch_add(refreshed.is_err().into(), Relaxed);
        refreshed
    }

    async fn read_again(&self, source: &Arc<Source>, level: AutoApply) -> Result<Refreshed> {
        let _alone = source.changing.lock().await;
        let registry = self.snapshot();
        registry.check_holder(source)?;
        if let Some(failed) = registry.failed(source.name()) {
            let loaded = self.load(source, failed.baseline.as_ref()).await;
            return self.update(|registry| {
                registry.check_holder(source)?;
                settle(registry, source, failed.baseline.clone(), loaded)
                    .map(|_| Refreshed::Recovered)
            });
        }
        let entry = registry.entry(source.name())?;
        let cached = entry.cached.as_ref().filter(|it| it.source == source.adapter.identity());
        match source.adapter.import(cached).await? {
            Import::Fresh(imported) => self.consider(entry, imported, level).await,
            Import::Unchanged => Ok(match &entry.pending {
                Some(pending) => Refreshed::Pending(pending.drift.clone()),
                None => Refreshed::Unchanged,
            }),
        }
    }

    async fn consider(
        &self,
        entry: &Entry,
        imported: Imported,
        level: AutoApply,
    ) -> Result<Refreshed> {
        check_name(&entry.source, &imported.tool)?;
        let is_same = entry.contract.imported.same_contract(&imported.tool);
        if let Standing::Unread { holds_changes, .. } = entry.standing
            && (is_same || !holds_changes)
        {
            let next = self.built(entry, move |entry, policy| successor(entry, &imported, policy));
            self.commit(next.await?)?;
            return Ok(Refreshed::Recovered);
        }
        if is_same {
            let (cached, standing) = (imported.validators, Standing::Confirmed);
            self.commit(Entry { cached, pending: None, standing, ..entry.clone() })?;
            return Ok(Refreshed::Unchanged);
        }
        let Entry { contract, source, .. } = entry.clone();
        let compare =
            move || Ok(Candidate::new(&contract.imported, imported, &source, &contract.amendments));
        let candidate = on_thread(compare).await?;
        let mut misfit = None;
        if candidate.applies_by_itself(level) {
            let new = candidate.imported.clone();
            match self.built(entry, move |entry, policy| successor(entry, &new, policy)).await {
                Ok(next) => {
                    return self.commit(next).map(|_| Refreshed::Applied(candidate.drift.diff));
                }
                Err(error) => misfit = Some(error),
            }
        }
        // One that the options do not fit waits too, so that what it redefines is suspended.
        let mut drift = candidate.drift.clone();
        let holding = entry.clone().holding(candidate);
        drift.suspended = holding.suspended().to_vec();
        self.commit(holding)?;
        misfit.map_or(Ok(Refreshed::Pending(drift)), Err)
    }

    /// The next state of a tool, made on a thread: a large contract takes long to build.
    async fn built(
        &self,
        entry: &Entry,
        change: impl FnOnce(&Entry, &Policy) -> Result<Entry> + Send + 'static,
    ) -> Result<Entry> {
        let (entry, registry) = (entry.clone(), self.snapshot());
        on_thread(move || change(&entry, registry.policy())).await
    }

    async fn revise(
        &self,
        name: &str,
        change: impl FnOnce(&Entry, &Policy) -> Result<Entry> + Send + 'static,
    ) -> Result<ToolSpec> {
        let source = self.source(name)?;
        let _alone = source.changing.lock().await;
        let registry = self.snapshot();
        registry.check_holder(&source)?;
        self.commit(self.built(registry.entry(name)?, change).await?)
    }

    /// Publishes a new state of a tool, unless another source has taken its name meanwhile.
    fn commit(&self, entry: Entry) -> Result<ToolSpec> {
        let tool = entry.tool().clone();
        self.update(|registry| registry.check_holder(&entry.source).map(|()| registry.put(entry)))?;
        Ok(tool)
    }
}

fn successor(entry: &Entry, new: &Imported, policy: &Policy) -> Result<Entry> {
    let amendments = entry.contract.amendments.clone();
    let contract = Contract::new(&new.tool, &new.findings, entry.options(), amendments)?;
    let successor = Entry::new(&entry.source, contract, policy)?;
    Ok(Entry { cached: new.validators.clone(), ..successor })
}
