//! Finds the authorization server and the scopes of a login, and saves its result.

use sr_model::{Result, Url};
use sr_tokens::Saved;
use sr_transport::Client;

use crate::challenge::distinct_scopes;
use crate::endpoint::{Grant, TokenEndpoint};
use crate::metadata::{Metadata, follow, lists, same_issuer};
use crate::record::{OAuthClient, PinnedServer, Record};
use crate::resource::{self, Resource};
use crate::{Login, Status, invalid_config, invalid_response};

pub(crate) const OFFLINE: &str = "offline_access";

/// A login that is about to be made. Show the person its [issuer](Self::issuer), then pick a flow.
pub struct Attempt {
    pub(crate) login: Login,
    pub(crate) client: Client,
    /// Empty when the configuration gives the URLs.
    pub(crate) metadata: Metadata,
    pub(crate) server: PinnedServer,
    scopes: Vec<String>,
    earlier_issuer: Option<String>,
}

/// A login that has been made and saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoggedIn {
    /// Who is logged in.
    pub status: Status,
    /// Where the tokens are.
    pub saved: Saved,
}

/// What the source's own server says about logging in.
#[derive(Default)]
struct Advice {
    issuer: Option<Url>,
    resource: Option<String>,
    named_by: Option<String>,
    scopes: Vec<String>,
}

impl Attempt {
    pub(crate) async fn new(login: &Login, client: &Client) -> Result<Self> {
        let settings = login.settings();
        let earlier = login.stored().await.ok().flatten();
        let asks = settings.token_url.is_none() && (login.is_mcp() || settings.issuer.is_none());
        let advice = match asks {
            true => Advice::ask(login, client, earlier.as_ref()).await?,
            false => Advice::default(),
        };
        let issuer = settings.issuer.as_deref().map(Url::parse).transpose()?.or(advice.issuer);
        let metadata = match issuer.filter(|_| settings.token_url.is_none()) {
            Some(issuer) => Metadata::read(client, &issuer).await?,
            None => Metadata::default(),
        };
        let own_url = login.is_mcp().then(|| canonical(login.destination()));
        let server = PinnedServer {
            issuer: Some(metadata.issuer.clone())
                .filter(|it| !it.is_empty())
                .or(settings.issuer.clone()),
            token_url: String::new(),
            revocation_url: None,
            resource: settings.resource.clone().or(advice.resource).or(own_url),
            named_by: advice.named_by,
        };
        let (login, client) = (login.clone(), client.clone());
        let mut attempt =
            Self { login, client, metadata, server, scopes: Vec::new(), earlier_issuer: None };
        attempt.pin_endpoints()?;
        let (same, other): (Vec<_>, Vec<_>) =
            earlier.into_iter().partition(|it| same_issuer(&it.server.name(), &attempt.issuer()));
        attempt.earlier_issuer = other.first().map(|it| it.server.name());
        attempt.choose_scopes(advice.scopes, same.first().filter(|_| asks));
        attempt.check_client()?;
        Ok(attempt)
    }

    /// The authorization server, which a successful login pins.
    pub fn issuer(&self) -> String {
        self.server.name()
    }

    /// The one that the last login pinned, if that was another.
    pub fn earlier_issuer(&self) -> Option<&str> {
        self.earlier_issuer.as_deref()
    }

    /// The scopes that will be asked for.
    pub fn scopes(&self) -> &[String] {
        &self.scopes
    }

    /// Whether others on the network could read the tokens.
    pub fn is_unencrypted(&self) -> bool {
        let url = Url::parse(&self.server.token_url);
        url.is_ok_and(|url| !url.origin().is_secure() && !url.origin().is_loopback())
    }

    /// An endpoint as it is configured, or else as the metadata names it.
    pub(crate) fn endpoint(
        &self,
        configured: Option<&Url>,
        named: &Option<String>,
    ) -> Result<Option<Url>> {
        let named = named.as_ref().map(|url| follow(&Url::parse(&self.metadata.issuer)?, url));
        configured.cloned().map(Ok).or(named).transpose()
    }

    pub(crate) fn token_endpoint(&self, client: &OAuthClient) -> Result<TokenEndpoint> {
        TokenEndpoint::new(&self.client, &self.server, client, self.login.settings())
    }

    pub(crate) async fn save(&self, client: &OAuthClient, grant: Grant) -> Result<LoggedIn> {
        self.login.keep(self.server.clone(), client.clone(), self.scopes.clone(), grant).await
    }

    fn pin_endpoints(&mut self) -> Result<()> {
        let (settings, metadata) = (self.login.settings(), &self.metadata);
        let token = Some(metadata.token_endpoint.clone());
        let token = self.endpoint(settings.token_url.as_ref(), &token)?;
        let revocation =
            self.endpoint(settings.revocation_url.as_ref(), &metadata.revocation_endpoint);
        self.server.token_url = token.map(|url| url.as_str().to_owned()).unwrap_or_default();
        self.server.revocation_url = revocation.ok().flatten().map(|url| url.as_str().to_owned());
        Ok(())
    }

    /// Configured scopes are all that is ever asked for. Otherwise each login keeps those of the
    /// last one and adds what the server has demanded since.
    fn choose_scopes(&mut self, advised: Vec<String>, earlier: Option<&Record>) {
        let configured = &self.login.settings().scopes;
        if !configured.is_empty() {
            return self.scopes.clone_from(configured);
        }
        let kept = earlier.into_iter().flat_map(|it| it.scopes.iter().chain(&it.demanded_scopes));
        let mut scopes = distinct_scopes(kept.chain(&advised));
        // Asking for this alone would take the place of the server's default scopes.
        if !scopes.is_empty() && lists(&self.metadata.scopes_supported, OFFLINE) == Some(true) {
            scopes.push(OFFLINE.to_owned());
        }
        self.scopes = distinct_scopes(scopes);
    }

    /// A configured client belongs to one authorization server, and is shown to no other.
    fn check_client(&self) -> Result<()> {
        match &self.earlier_issuer {
            Some(earlier) if self.login.settings().client_id.is_some() => {
                let now = self.issuer();
                let why = format!("the configured client belongs to {earlier}, not to {now}");
                Err(self.login.required(why).with_help(
                    "if you trust the new server, set it as `issuer`, with its own `client_id`",
                ))
            }
            _ => Ok(()),
        }
    }
}

impl Advice {
    async fn ask(login: &Login, client: &Client, earlier: Option<&Record>) -> Result<Self> {
        let server = login.destination();
        let challenge = resource::challenge(client, server, login.is_mcp()).await?;
        let Some((found, place)) = Resource::find(client, server, &challenge).await? else {
            // Until June 2025, an MCP server was its own authorization server.
            let issuer = Some(Url::parse(&server.origin().to_string())?);
            return Ok(Self { issuer, scopes: challenge.scopes, ..Self::default() });
        };
        let configured = login.settings().issuer.as_ref();
        if configured.is_some_and(|issuer| !found.lists(issuer)) {
            let message = format!("{} takes no tokens of the configured `issuer`", server.origin());
            return Err(invalid_config(message));
        }
        let pinned = earlier.and_then(|it| it.server.issuer.as_ref()).filter(|it| found.lists(it));
        let issuer = pinned.or(found.authorization_servers.first()).ok_or_else(|| {
            invalid_response(format!("{} names no authorization server", server.origin()))
        })?;
        Ok(Self {
            issuer: configured.is_none().then(|| follow(server, issuer)).transpose()?,
            scopes: match challenge.scopes.is_empty() {
                true => found.scopes_supported.unwrap_or_default(),
                false => challenge.scopes,
            },
            resource: Some(found.resource),
            named_by: Some(place.as_str().to_owned()),
        })
    }
}

/// The server's URL without its query, which may hold a credential.
fn canonical(url: &Url) -> String {
    format!("{}{}", url.origin(), if url.path() == "/" { "" } else { url.path() })
}
