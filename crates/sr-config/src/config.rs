//! A configuration whose settings have been checked.

use std::{path::Path, sync::OnceLock};

use futures::{StreamExt, stream};
use indexmap::IndexMap;
use schemarouter::{
    AnyProtocol, Router, RouterBuilder, Source, SourceSettings,
    extend::Adapter,
    plugins::PluginSource,
    policy::{AccessRule, ApprovalMode, AuditMode, Budget, Policy, Rule},
};
use serde::Deserialize;
use serde_json::{Map, Value};
use sr_gateway::{Gateway, GatewaySettings};
use sr_llm::ModelSettings;
use sr_model::Result;
use sr_otel::OtelSettings;
use sr_redis::RedisSettings;
use sr_store::StoreSettings;

use crate::{
    Lock, Records, SearchSettings,
    decode::{Decoder, enable_if_bare},
    invalid_config, source, storage,
    unusable::Unusable,
};

/// Enough to overlap slow upstreams, and few enough to bound the documents held in memory.
const CONCURRENT_IMPORTS: usize = 8;

/// Everything that a configuration says. Credentials in it do not show in `Debug`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    #[serde(rename = "version")]
    _version: Option<u64>,
    #[serde(rename = "sources")]
    entries: IndexMap<String, Map<String, Value>>,
    /// The sources, in the file's order.
    #[serde(skip)]
    pub sources: Vec<SourceSettings>,
    /// The rules that allow, ask about or deny calls.
    pub policy: Vec<Rule>,
    /// The rules that say which routes a principal sees.
    pub access: Vec<AccessRule>,
    /// Which calls need approval whatever the rules say.
    pub approval: ApprovalMode,
    /// What one run may spend.
    pub budget: Budget,
    /// What a failure to keep an audit record means.
    pub audit: AuditMode,
    /// How endpoints are found.
    pub search: SearchSettings,
    /// The language model, for planning and for reading documentation.
    pub model: Option<ModelSettings>,
    /// Who chooses the endpoints of a plan.
    pub planner: Option<crate::PlannerKind>,
    /// Where plugins are, and which of them may run.
    pub plugins: crate::PluginSettings,
    /// What serves those of the sources that name a plugin.
    #[serde(skip)]
    plugin_sources: IndexMap<String, PluginSource>,
    /// The sources that lack a variable.
    #[serde(skip)]
    pub(crate) unusable: IndexMap<String, Unusable>,
    /// Where traces and audit records are kept; they are not kept when it is absent.
    pub store: Option<StoreSettings>,
    /// Where spans are exported to.
    pub otel: Option<OtelSettings>,
    /// The server through which replicas share limits, approvals and cut results.
    pub redis: Option<RedisSettings>,
    /// How `serve` offers the sources to MCP hosts.
    pub gateway: GatewaySettings,
    /// The lock beside the file, unless the configuration has no file.
    #[serde(skip)]
    pub lock: Option<Lock>,
    #[serde(skip)]
    pub(crate) records: OnceLock<Result<Records>>,
}

impl Config {
    pub(crate) fn decode(decoder: &Decoder, root: Value, path: &Path) -> Result<Self> {
        let mut sections: Map<_, _> = decoder.decode::<Option<_>>("", root)?.unwrap_or_default();
        enable_if_bare(&mut sections, "store");
        // A section whose entries are all commented out is null.
        sections.retain(|_, section| !section.is_null());
        let mut config: Self = decoder.decode("", sections.into())?;
        config.lock = Some(Lock::read(&path.with_file_name(Lock::NAME))?);
        config.search.start_from(storage::folder_of(path));
        config.model = config.model.map(|model| model.relative_to(storage::folder_of(path)));
        config.gateway = config.gateway.relative_to(storage::folder_of(path));
        config.plugins.start_from(storage::folder_of(path));
        for (name, entry) in std::mem::take(&mut config.entries) {
            let settings = if entry.contains_key("plugin") {
                let (settings, served) =
                    config.plugins.source(decoder, &name, entry, storage::folder_of(path))?;
                config.plugin_sources.insert(name, served);
                settings
            } else {
                source::decode(decoder, &name, entry)?
            };
            config.sources.push(settings.relative_to(storage::folder_of(path)));
        }
        Policy::new(config.policy.clone()).map_err(|error| decoder.error_at("/policy", error))?;
        config.compile_policy().map_err(|error| decoder.error_at("/access", error))?;
        Ok(config)
    }

    /// The folder that relative paths start from.
    pub fn folder(&self) -> &Path {
        self.lock.as_ref().map_or(Path::new(""), |lock| storage::folder_of(lock.path()))
    }

    /// Its store and span exporter, which start on first use. Flush them before the process ends.
    pub fn records(&self) -> Result<Records> {
        self.records.get_or_init(|| Records::start(self)).clone()
    }

    /// Adds a source whose name is not taken.
    pub fn add_source(&mut self, settings: SourceSettings) -> Result<()> {
        if self.sources.iter().any(|source| source.name == settings.name) {
            return Err(invalid_config(format!("two sources are named `{}`", settings.name))
                .with_help("name one of them, as in `--source NAME=PATH`"));
        }
        self.sources.push(settings);
        Ok(())
    }

    /// The policy that its rules make up.
    pub fn compile_policy(&self) -> Result<Policy> {
        let policy = Policy::new(self.policy.clone())?.with_access(self.access.clone())?;
        Ok(policy.with_approval(self.approval))
    }

    /// A builder with everything set but the sources, which [`Config::import`] adds.
    pub fn router(&self) -> Result<RouterBuilder> {
        let router = Router::builder().policy(self.compile_policy()?).budget(self.budget.clone());
        let router = self.search.attach(router)?;
        self.records()?.attach(router, self.store.as_ref(), self.audit)
    }

    /// A gateway to `router`, with this configuration's settings and stores.
    pub fn gateway(&self, router: Router) -> Result<Gateway> {
        let records = self.records()?;
        let gateway = Gateway::builder(router).settings(self.gateway.clone());
        let gateway = gateway.approvals(records.approvals());
        match records.counters().zip(records.results()) {
            Some((counters, results)) => gateway.counters(counters).results(results).build(),
            None => gateway.build(),
        }
    }

    /// Imports the sources whose names are `wanted` against the lock, and calls `done` after each.
    ///
    /// A source that fails leaves the others working, and shows in [`Router::failures`].
    pub async fn import(
        &self,
        router: &Router,
        wanted: impl Fn(&str) -> bool,
        done: impl Fn(&str),
    ) {
        let sources: Vec<_> = self.sources.iter().filter(|source| wanted(&source.name)).collect();
        let import = async |settings: &SourceSettings| {
            let source = || Source::new(settings.clone(), AnyProtocol::default());
            match (self.unusable.get(&settings.name), self.plugin_sources.get(&settings.name)) {
                (Some(unusable), _) => self.add(router, unusable.clone()).await,
                (None, Some(served)) => self.add(router, served.clone()).await,
                (None, None) => self.add(router, source()).await,
            }
            done(&settings.name);
        };
        stream::iter(sources).for_each_concurrent(CONCURRENT_IMPORTS, import).await;
    }

    async fn add(&self, router: &Router, source: impl Adapter + 'static) {
        let locked = self.lock.as_ref().and_then(|lock| lock.contract(source.name()));
        let _kept_by_the_router = match locked {
            Some(contract) => router.add_locked(source, contract.clone()).await,
            None => router.add(source).await,
        };
    }
}
