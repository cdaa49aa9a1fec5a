//! The `console` and `webhook` sections, and what they add to the gateway.

use std::path::Path;

use serde_json::{Map, Value};
use sr_console::{Backend, ConnectLinks, Console};
use sr_gateway::GatewaySettings;
use sr_login::Login;
use sr_model::Result;

use crate::Config;

impl Config {
    /// Makes its [gateway](Self::gateway) serve a console for the person at this machine, and
    /// nothing else. They answer calls under the name `subject`. The path that it returns opens
    /// the console, once.
    pub fn serve_local_console(&mut self, subject: &str) -> Result<String> {
        let own = |login: &Login| match (&self.gateway.principal, self.is_personal(login)) {
            (Some(principal), true) => Some(login.for_principal(principal.subject())),
            _ => Some(login.clone()),
        };
        let (console, path) = Console::for_one_person(subject, self.backend(own)?)?;
        (self.console, self.webhook, self.gateway) = Default::default();
        self.gateway.mounts.push(console.mount());
        Ok(path)
    }

    /// The `gateway` section, with the console and the webhook.
    pub(crate) fn gateway_settings(&self) -> Result<GatewaySettings> {
        let mut settings = self.gateway.clone();
        if let Some(console) = &self.console {
            let backend = self.backend(|login| self.is_personal(login).then(|| login.clone()))?;
            settings.mounts.push(Console::for_team(console, &self.gateway, backend)?.mount());
        }
        if let Some(webhook) = &self.webhook {
            settings.parking_listener = Some(webhook.listener(self.connect_links()?.as_ref())?);
        }
        Ok(settings)
    }

    pub(crate) fn connect_links(&self) -> Result<Option<ConnectLinks>> {
        self.console.as_ref().map(|console| ConnectLinks::new(console, &self.gateway)).transpose()
    }

    /// `sets_elicitation` is whether the file has [that key](sets_elicitation).
    pub(crate) fn settle_console(&mut self, folder: &Path, sets_elicitation: bool) {
        self.console = self.console.take().map(|console| console.relative_to(folder));
        self.webhook = self.webhook.take().map(|webhook| webhook.relative_to(folder));
        // A host's prompt lets any caller approve their own call, past the approvers that are named.
        if !sets_elicitation && self.console.as_ref().is_some_and(|it| !it.approvers.is_empty()) {
            self.gateway.elicitation = false;
        }
    }

    fn is_personal(&self, login: &Login) -> bool {
        self.console.is_some() && !login.is_shared()
    }

    /// `offered` gives the login that the console offers for a source's.
    fn backend(&self, offered: impl Fn(&Login) -> Option<Login>) -> Result<Backend> {
        let (records, mut backend) = (self.records()?, Backend::default());
        (backend.records, backend.checks) = (records.record_store(), records.health_checks());
        for source in &self.sources {
            backend.sources.push(source.name.clone());
            // A source that can have no client fails by itself, and says why.
            let login = self.login(&source.name).and_then(&offered);
            backend.logins.extend(login.and_then(|login| Some((login, source.client().ok()?))));
        }
        Ok(backend)
    }
}

pub(crate) fn sets_elicitation(sections: &Map<String, Value>) -> bool {
    sections.get("gateway").is_some_and(|gateway| gateway.get("elicitation").is_some())
}
