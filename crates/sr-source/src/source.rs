//! A source of any protocol, as the router takes it.

pub(crate) mod advice;
mod builder;

use std::fmt;
use std::sync::{Arc, OnceLock};

use sr_model::{Effect, Endpoint, Error, Fingerprint, Outcome, Result, ToolSpec};
use sr_ports::{Adapter, Binding, BoxFuture, CacheValidators, Import, ToolOptions};
use sr_schema::ResponseMode;
use sr_transport::Resolver;

use crate::credentials::reserved;
use crate::load::progress::Reporter;
use crate::settings::identity;
use crate::settings::invalid_config;
use crate::{Context, Progress, Protocol, SourceSettings};

/// A source that speaks the protocol `P`. A faulty setting is reported when it is first used.
#[must_use]
pub struct Source<P> {
    settings: SourceSettings,
    protocol: P,
    resolver: Option<Arc<dyn Resolver>>,
    reporter: Option<Reporter>,
    /// The first value that a builder method could not take.
    fault: Option<Error>,
    /// Whether `responses` was set, so that `lenient` leaves it alone.
    pub(crate) responses_given: bool,
    context: OnceLock<Result<Context>>,
}

impl<P> Source<P> {
    /// A source from whole settings, such as those of a configuration file.
    pub fn new(settings: SourceSettings, protocol: P) -> Self {
        Self {
            responses_given: settings.options.responses != ResponseMode::default(),
            settings,
            protocol,
            resolver: None,
            reporter: None,
            fault: None,
            context: OnceLock::new(),
        }
    }

    /// The same source, spoken to in another protocol.
    pub fn with_protocol<Q>(self, protocol: Q) -> Source<Q> {
        let Self { settings, resolver, reporter, fault, responses_given, .. } = self;
        let context = OnceLock::new();
        Source { settings, protocol, resolver, reporter, fault, responses_given, context }
    }

    /// Its settings.
    pub fn settings(&self) -> &SourceSettings {
        &self.settings
    }

    /// Changes any of its settings.
    pub fn configure(mut self, change: impl FnOnce(&mut SourceSettings)) -> Self {
        let responses = self.settings.options.responses;
        change(&mut self.settings);
        self.responses_given |= self.settings.options.responses != responses;
        Self { context: OnceLock::new(), ..self }
    }

    /// Replaces the system's name resolution.
    pub fn resolver(self, resolver: impl Resolver + 'static) -> Self {
        Self { resolver: Some(Arc::new(resolver)), context: OnceLock::new(), ..self }
    }

    /// Calls `report` as an import advances.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { reporter: Some(Arc::new(report)), context: OnceLock::new(), ..self }
    }

    /// Applies a value, or remembers why there is none.
    pub(crate) fn checked<T>(
        self,
        value: Result<T>,
        apply: impl FnOnce(&mut SourceSettings, T),
    ) -> Self {
        match value {
            Ok(value) => self.configure(|settings| apply(settings, value)),
            Err(error) => {
                Self { fault: self.fault.or(Some(error)), context: OnceLock::new(), ..self }
            }
        }
    }
}

impl<P: Protocol> Source<P> {
    /// Checks the settings and reads the certificates that they name. Nothing is sent.
    pub fn context(&self) -> Result<&Context> {
        self.context.get_or_init(|| self.prepare()).as_ref().map_err(Error::clone)
    }

    fn prepare(&self) -> Result<Context> {
        self.fault.clone().map_or(Ok(()), Err)?;
        if let Some(kind) = self.settings.kind.as_ref().filter(|kind| !self.protocol.serves(kind)) {
            return Err(invalid_config(format!("{kind:?} is not a kind of source here"))
                .with_help(format!("the kinds are: {}", self.protocol.kind())));
        }
        self.settings.check_own_keys(&self.protocol)?;
        Context::new(self.settings.clone(), self.resolver.clone(), self.reporter.clone())
    }

    async fn read(&self, cached: Option<&CacheValidators>) -> Result<Import> {
        let cx = self.context()?;
        // Whatever became of the request for a document, no call was sent.
        let failed = |error| cx.masker().error(error).with_outcome(Outcome::NotSent);
        let mut import = self.protocol.import(cx, cached).await.map_err(failed)?;
        if let Import::Fresh(imported) = &mut import {
            reserved::drop_reserved(imported, cx.keyring())?;
            imported.findings.extend(advice::setup_findings(cx, &imported.tool));
            let masker = cx.masker();
            for finding in &mut imported.findings {
                finding.message = masker.text(&finding.message).into_owned();
            }
        }
        Ok(import)
    }
}

impl<P: Protocol> Adapter for Source<P> {
    fn name(&self) -> &str {
        &self.settings.name
    }

    fn identity(&self) -> Fingerprint {
        identity::of_source(&self.settings)
    }

    fn options(&self) -> &ToolOptions {
        &self.settings.options
    }

    fn import<'a>(&'a self, cached: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        Box::pin(self.read(cached))
    }

    fn suspends_on_change(&self, tool: &ToolSpec) -> bool {
        self.protocol.suspends_on_change(tool)
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        self.protocol.effect_of(endpoint)
    }

    fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        let binding = self.protocol.bind(self.context()?, tool)?;
        Ok(binding.with_settings(identity::unidentified_values(&self.settings)))
    }
}

impl<P> fmt::Debug for Source<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.settings.name).finish_non_exhaustive()
    }
}
