//! A configuration whose settings have been checked.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use schemarouter::protocol::Protocols;
use schemarouter::{
    Principal, Router, RouterBuilder, SourceSettings,
    policy::{AccessRule, ApprovalMode, AuditMode, Budget, Policy, Reads, Rule},
};
use serde::Deserialize;
use serde_json::{Map, Value};
use sr_console::{ConsoleSettings, WebhookSettings};
use sr_gateway::{Gateway, GatewaySettings, LocalFiles};
use sr_llm::ModelSettings;
use sr_model::{Fingerprint, Result};
use sr_otel::OtelSettings;
use sr_redis::RedisSettings;
use sr_store::StoreSettings;

use crate::{
    ConfigFile, Lock, Records, SearchSettings,
    database::Database,
    decode::{Decoder, enable_if_bare},
    import::ReadyMade,
    invalid_config, logins, storage,
    supervisor::RestartKeys,
};

/// Everything that a configuration says. Credentials in it do not show in `Debug`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    #[serde(rename = "version")]
    _version: Option<u64>,
    /// It has been taken out by the time that the rest is decoded.
    #[serde(rename = "secrets")]
    _secrets: (),
    #[serde(rename = "sources")]
    entries: IndexMap<String, Map<String, Value>>,
    /// The sources, in the file's order.
    #[serde(skip)]
    pub sources: Vec<SourceSettings>,
    /// The rules that allow, ask about or deny calls.
    pub policy: Vec<Rule>,
    /// Whether reads run without a rule that allows them.
    pub reads: Reads,
    /// The rules that say which routes a principal sees.
    pub access: Vec<AccessRule>,
    /// Which calls need approval whatever the rules say.
    pub approval: ApprovalMode,
    /// What one run may spend.
    pub budget: Budget,
    /// What a failure to keep an audit record means.
    pub audit: AuditMode,
    /// Decoded here, and kept in `gateway`.
    pub(crate) local_files: LocalFiles,
    /// How endpoints are found.
    pub search: SearchSettings,
    /// The language model, for planning and for reading documentation.
    pub model: Option<ModelSettings>,
    /// Who chooses the endpoints of a plan.
    pub planner: Option<crate::PlannerKind>,
    /// Where plugins are, and which of them may run.
    pub plugins: crate::PluginSettings,
    #[serde(skip)]
    pub(crate) protocols: Option<Protocols>,
    #[serde(skip)]
    pub(crate) ready_made: IndexMap<String, ReadyMade>,
    #[serde(skip)]
    pub(crate) logins: IndexMap<String, sr_login::Login>,
    #[serde(skip)]
    pub(crate) written: IndexMap<String, Written>,
    /// Where traces and audit records are kept; they are not kept when it is absent.
    pub store: Option<StoreSettings>,
    /// What `store.url` names, in place of the SQLite file.
    #[serde(skip)]
    pub(crate) database: Option<Database>,
    /// Where spans are exported to.
    pub otel: Option<OtelSettings>,
    /// The server through which replicas share limits, approvals and cut results.
    pub redis: Option<RedisSettings>,
    /// How `serve` offers the sources to MCP hosts.
    pub gateway: GatewaySettings,
    /// The web console of `serve --http`.
    pub console: Option<ConsoleSettings>,
    /// Where parked calls are announced.
    pub webhook: Option<WebhookSettings>,
    /// The lock beside the file, unless the configuration has no file.
    #[serde(skip)]
    pub lock: Option<Lock>,
    #[serde(skip)]
    pub(crate) restart_keys: RestartKeys,
    #[serde(skip)]
    pub(crate) records: OnceLock<Result<Records>>,
}

/// What a reload needs to tell whether a source's entry has changed.
pub(crate) struct Written {
    /// Covers the entry with its variables substituted, credentials included.
    pub(crate) digest: Fingerprint,
    names_responses: bool,
    /// Its certificates, and whatever among its protocol's own settings may name a file.
    pub(crate) files: Vec<PathBuf>,
}

impl Written {
    fn of(entry: &Map<String, Value>, own_keys: &[&str], folder: &Path) -> Self {
        let tls = entry.get("tls").and_then(Value::as_object).into_iter().flat_map(Map::values);
        let own = own_keys.iter().filter_map(|key| entry.get(*key));
        let named = tls.chain(
            own.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice)),
        );
        Self {
            names_responses: entry.contains_key("responses"),
            digest: Fingerprint::of("source entry", &entry.clone().into()),
            files: named.filter_map(Value::as_str).map(|file| folder.join(file)).collect(),
        }
    }
}

/// Leaves out the digest, against which a weak credential could be guessed.
impl std::fmt::Debug for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Written").finish_non_exhaustive()
    }
}

impl Config {
    pub(crate) fn decode(decoder: &Decoder, root: Value, file: &ConfigFile) -> Result<Self> {
        let (path, own_keys) = (file.path(), file.protocols.own_keys());
        let named_files = crate::local_files::named_files(&root);
        let mut sections: Map<_, _> = decoder.decode::<Option<_>>("", root)?.unwrap_or_default();
        enable_if_bare(&mut sections, "store");
        // A section whose entries are all commented out is null.
        sections.retain(|_, section| !section.is_null());
        let restart_keys = RestartKeys::of(&sections);
        let database = Database::take(decoder, &mut sections, storage::folder_of(path))?;
        let sets_elicitation = crate::console::sets_elicitation(&sections);
        let mut config: Self = decoder.decode("", sections.into())?;
        config.database = database;
        config.restart_keys = restart_keys;
        config.protocols = Some(file.protocols.clone());
        config.lock = Some(Lock::read(&path.with_file_name(Lock::NAME))?);
        config.search.start_from(storage::folder_of(path));
        config.model = config.model.map(|model| model.relative_to(storage::folder_of(path)));
        config.gateway = config.gateway.relative_to(storage::folder_of(path));
        config.plugins.start_from(storage::folder_of(path));
        config.settle_local_files(file, named_files);
        config.settle_console(storage::folder_of(path), sets_elicitation);
        let links = config.connect_links().map_err(|error| decoder.error_at("/console", error))?;
        for (name, entry) in std::mem::take(&mut config.entries) {
            config
                .written
                .insert(name.clone(), Written::of(&entry, &own_keys, storage::folder_of(path)));
            let settings = if entry.contains_key("plugin") {
                let (settings, served) =
                    config.plugins.source(decoder, &name, entry, storage::folder_of(path))?;
                config.ready_made.insert(name, ReadyMade(Arc::new(served)));
                settings
            } else {
                let tokens = || config.token_store();
                let (settings, login) = logins::decode_source(
                    decoder,
                    &name,
                    entry,
                    &own_keys,
                    tokens,
                    links.as_ref(),
                )?;
                if let Some((links, written)) =
                    links.as_ref().filter(|_| login.is_some()).zip(config.written.get_mut(&name))
                {
                    // A reload that adds the console, or changes its links, changes whose login calls use.
                    let link = links.url(&name, &Principal::new(""));
                    written.digest =
                        Fingerprint::of("source entry", &serde_json::json!([written.digest, link]));
                }
                config.logins.extend(login.map(|login| (name, login)));
                settings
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

    /// Gives every source `lenient: true`. One whose entry sets `responses` keeps that.
    pub fn make_lenient(&mut self) {
        for source in self.sources.iter_mut().filter(|source| !source.lenient) {
            source.lenient = true;
            if !self.written.get(&source.name).is_some_and(|it| it.names_responses) {
                source.options.responses = schemarouter::ResponseMode::Warn;
            }
        }
    }

    /// The policy that its rules make up.
    pub fn compile_policy(&self) -> Result<Policy> {
        let policy = Policy::new(self.policy.clone())?.with_access(self.access.clone())?;
        Ok(policy.with_approval(self.approval).with_reads(self.reads))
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
        let gateway = Gateway::builder(router).settings(self.gateway_settings()?);
        let checks = records.health_checks().into_iter();
        let gateway = checks.fold(gateway, |so_far, (name, it)| so_far.health_check(name, it));
        let gateway = gateway.approvals(records.approvals());
        match records.counters().zip(records.results()) {
            Some((counters, results)) => gateway.counters(counters).results(results).build(),
            None => gateway.build(),
        }
    }
}
