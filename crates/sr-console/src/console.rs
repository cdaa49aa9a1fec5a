//! A console, and how one is made.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use sr_gateway::{ApiKey, GatewaySettings, Mount, Pages};
use sr_login::Login;
use sr_model::Result;
use sr_ports::stores::{HealthCheck, RecordStore};
use sr_runtime::Principal;
use sr_toolbox::Toolbox;
use sr_transport::Client;
use tokio::sync::Semaphore;

use crate::access::cookies::Cookies;
use crate::access::one_time::OneTimeLink;
use crate::access::rights::Rights;
use crate::access::sign_in::SignIn;
use crate::access::{Door, random_token};
use crate::web::Response;
use crate::{ConnectLinks, ConsoleSettings, ROOT, routes};

const TEAM_SESSION_SECONDS: u32 = 8 * 3600;
/// Such a session also ends with its process, whose key it was sealed with.
const LOCAL_SESSION_SECONDS: u32 = 30 * 24 * 3600;
const LISTINGS_AT_ONCE: usize = 2;

/// The pages at `/console`. Clones share everything.
#[derive(Clone)]
pub struct Console(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub(crate) door: Door,
    pub(crate) rights: Rights,
    pub(crate) cookies: Cookies,
    pub(crate) links: ConnectLinks,
    pub(crate) session_seconds: u32,
    /// The callers whom the gateway knows by name, without their keys.
    pub(crate) callers: Vec<ApiKey>,
    pub(crate) backend: Backend,
    /// Parked calls can be large, so few requests hold all of them at once.
    pub(crate) listings: Semaphore,
}

/// What a console shows, beside the gateway's own router and parked calls.
#[derive(Default)]
#[non_exhaustive]
pub struct Backend {
    /// Audit records and traces.
    pub records: Option<Arc<dyn RecordStore>>,
    /// The logins that people can make, each with its source's client.
    pub logins: Vec<(Login, Client)>,
    /// The names of the configured sources, so that those still being imported are listed too.
    pub sources: Vec<String>,
    /// The stores whose health is shown, by name.
    pub checks: Vec<(&'static str, Arc<dyn HealthCheck>)>,
}

impl Console {
    /// A console on the origin of `gateway.public_url`, where people sign in by OpenID Connect.
    /// Each person makes [their own](Login::for_principal) logins. Nothing is sent yet.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn for_team(
        settings: &ConsoleSettings,
        gateway: &GatewaySettings,
        backend: Backend,
    ) -> Result<Self> {
        let links = ConnectLinks::new(settings, gateway)?;
        let sign_in = SignIn::new(&settings.sign_in, gateway, links.origin())?;
        let is_secure = links.origin().starts_with("https:");
        let without_key = |key: &ApiKey| {
            let mut caller = key.clone();
            caller.key = "".into();
            caller
        };
        Ok(Self(Arc::new(Parts {
            cookies: Cookies::new(
                &[settings.secret.expose(), &sign_in.identity()],
                "sr",
                is_secure,
            )?,
            door: Door::SignIn(Box::new(sign_in)),
            rights: Rights::new(settings)?,
            links,
            session_seconds: settings.session_seconds.map_or(TEAM_SESSION_SECONDS, NonZeroU32::get),
            callers: gateway.auth.api_keys.iter().map(without_key).collect(),
            backend,
            listings: Semaphore::new(LISTINGS_AT_ONCE),
        })))
    }

    /// A console for the person at this machine, who may see and approve everything under the
    /// name `subject`. The path that it returns opens it, once. Serve it on loopback only.
    ///
    /// # Errors
    /// `storage_failed` if the system gives no random bytes.
    pub fn for_one_person(subject: &str, backend: Backend) -> Result<(Self, String)> {
        let (secret, (link, path)) = (random_token()?, OneTimeLink::new(subject)?);
        // Cookies ignore ports, so two such consoles need two names.
        let name = format!("sr{:.8}", random_token()?);
        let parts = Parts {
            door: Door::OneTimeLink(link),
            rights: Rights::of_owner(subject)?,
            cookies: Cookies::new(&[&secret], &name, false)?,
            links: ConnectLinks::with_secret(String::new(), &secret),
            session_seconds: LOCAL_SESSION_SECONDS,
            callers: vec![ApiKey::new("", subject)],
            backend,
            listings: Semaphore::new(LISTINGS_AT_ONCE),
        };
        Ok((Self(Arc::new(parts)), path))
    }

    /// For a gateway's settings. One person's console takes every path, so that it serves no MCP.
    pub fn mount(&self) -> Mount {
        Mount::new(if self.0.is_local() { "/" } else { ROOT }, self.clone())
    }
}

impl Parts {
    pub(crate) fn is_local(&self) -> bool {
        matches!(self.door, Door::OneTimeLink(_))
    }

    /// The logins that are this person's to make.
    pub(crate) fn logins(&self, subject: &str) -> impl Iterator<Item = (Login, &Client)> {
        self.backend.logins.iter().map(move |(login, client)| {
            (if self.is_local() { login.clone() } else { login.for_principal(subject) }, client)
        })
    }
}

impl Pages for Console {
    fn respond(&self, toolbox: Toolbox, request: http::Request<Bytes>) -> BoxFuture<'_, Response> {
        Box::pin(routes::respond(Arc::clone(&self.0), toolbox, request))
    }

    fn is_done<'a>(&'a self, principal: &'a Principal, url: &'a str) -> BoxFuture<'a, bool> {
        let is_linked = |login: &Login| self.0.links.url(login.source(), principal) == url;
        let mut logins = self.0.logins(principal.subject()).map(|(login, _)| login);
        let login = logins.find(is_linked);
        Box::pin(async move {
            let Some(login) = login else { return false };
            login.status().await.is_ok_and(|status| status.is_some())
        })
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console").field("backend", &self.0.backend).finish_non_exhaustive()
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backend").field("sources", &self.sources).finish_non_exhaustive()
    }
}
