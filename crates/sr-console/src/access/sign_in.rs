//! Signing in by OpenID Connect.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_gateway::{GatewaySettings, JwtSettings, TokenVerifier};
use sr_login::{LoginSettings, OpenIdProvider};
use sr_model::text::shorten;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_runtime::Principal;
use sr_transport::Client;
use tokio::sync::Mutex;

use super::cookies::Cookie;
use super::session::Session;
use crate::web::{FLOW_SECONDS, Problem, Response, Visit, see_other};
use crate::{ROOT, SignInSettings, invalid_config, names, require_private};

/// How long the provider's metadata is kept, and how long a failure to read it is.
const FRESH_FOR: Duration = Duration::from_secs(3600);
const LEAST_PAUSE: Duration = Duration::from_secs(5);
/// The claims that name a person. `name` is left out, since people commonly choose it freely.
const NAMES: [&str; 3] = ["preferred_username", "upn", "email"];
const LONGEST_NEXT: usize = 1000;

pub(crate) struct SignIn {
    http: Client,
    client: LoginSettings,
    /// Which ID tokens count, and how their claims make a principal.
    tokens: JwtSettings,
    redirect: String,
    provider: Mutex<Option<(Instant, Result<Arc<Provider>>)>>,
}

struct Provider {
    openid: OpenIdProvider,
    verifier: TokenVerifier,
}

/// A sign-in whose browser is at the provider.
#[derive(Deserialize, Serialize)]
struct Started {
    flow: String,
    next: String,
}

impl Cookie for Started {
    const KIND: &str = "sign_in";
}

impl SignIn {
    pub(crate) fn new(
        own: &SignInSettings,
        gateway: &GatewaySettings,
        origin: &str,
    ) -> Result<Self> {
        let tokens = token_settings(own, gateway.auth.jwt.as_ref())?;
        let issuer =
            Url::parse(&tokens.issuer).map_err(|it| it.context("`console.sign_in.issuer`"))?;
        require_private("console.sign_in.issuer", &issuer)?;
        // Only to find out now whether tokens can be checked at all.
        verifier(&tokens, &tokens.issuer, &issuer)?;

        let mut client = LoginSettings::default();
        client.issuer = Some(tokens.issuer.clone());
        client.client_id = Some(tokens.audience.as_str().into());
        (client.client_secret, client.secret_in_body) =
            (own.client_secret.clone(), own.secret_in_body);
        client.scopes = own.scopes.clone().unwrap_or(vec!["profile".into(), "email".into()]);
        client.scopes.retain(|scope| scope != "openid");
        client.scopes.insert(0, "openid".into());
        let http = Client::builder().tls(tokens.tls.clone()).build()?;
        let redirect = format!("{origin}{ROOT}/signed-in");
        Ok(Self { http, client, tokens, redirect, provider: Mutex::default() })
    }

    /// What a session's subject means. Sessions end when it changes.
    pub(crate) fn identity(&self) -> String {
        let JwtSettings { issuer, audience, subject_claim, .. } = &self.tokens;
        serde_json::json!([self.redirect, issuer, audience, subject_claim]).to_string()
    }

    /// Sends the browser to the provider.
    pub(crate) async fn start(&self, visit: &Visit) -> Result<Response, Problem> {
        let (url, flow) = self.provider().await.map_err(failed)?.openid.start(&self.redirect)?;
        let next = visit.query.get("next");
        let is_page = next.starts_with("/console/")
            && next.len() <= LONGEST_NEXT
            && next.bytes().all(|byte| byte.is_ascii_graphic());
        let next = if is_page { next } else { ROOT }.to_owned();
        let started = Started { flow: flow.expose().to_owned(), next };
        Ok(see_other(&url, [visit.console.cookies.set(&started, FLOW_SECONDS)?]))
    }

    /// Takes the browser back. After a wrong answer, the right one can still come.
    pub(crate) async fn finish(&self, visit: &Visit) -> Result<Response, Problem> {
        let console = &visit.console;
        let Some(Started { flow, next }) = console.cookies.get(&visit.head.headers) else {
            return Err(failed(refused("it was started too long ago, or in another browser")));
        };
        let provider = self.provider().await.map_err(failed)?;
        let (flow, query) = (flow.into(), visit.head.uri.query().unwrap_or_default());
        let verifier = &provider.verifier;
        let verify = |token: String| async move { verifier.claims(&token).await };
        let claims = provider.openid.finish(&flow, query, verify).await.map_err(failed)?;
        let person = self.person(&claims).map_err(failed)?;

        let name = NAMES.iter().find_map(|it| claims.get(it)?.as_str().filter(|it| !it.is_empty()));
        let name = shorten(name.unwrap_or(person.subject()), 100).into_owned();
        names::remember(console, &person, &name).await;
        tracing::info!(principal = person.pseudonym(), "signed in to the console");
        let session = Session::begin(console, person, name)?;
        Ok(see_other(&next, [session, console.cookies.clear::<Started>()]))
    }

    fn person(&self, claims: &Value) -> Result<Principal> {
        let claim = self.tokens.subject_claim.as_deref().unwrap_or("sub");
        let is_unverified =
            claims.get("email_verified").is_some_and(|it| it != true && it != "true");
        if claim == "email" && is_unverified {
            return Err(refused("the provider has not verified your email address"));
        }
        self.tokens.principal(claims).ok_or_else(|| {
            refused(format!("the provider gave no `{claim}`"))
                .with_help("check `subject_claim` and `scopes` under `console.sign_in`")
        })
    }

    /// Anybody can start a sign-in, and that must not turn into a flood of requests.
    async fn provider(&self) -> Result<Arc<Provider>> {
        let mut known = self.provider.lock().await;
        if let Some((at, result)) = &*known
            && at.elapsed() < if result.is_ok() { FRESH_FOR } else { LEAST_PAUSE }
        {
            return result.clone();
        }
        let result =
            OpenIdProvider::discover(&self.http, self.client.clone()).await.and_then(|openid| {
                let verifier = verifier(&self.tokens, openid.issuer(), openid.jwks_url())?;
                Ok(Arc::new(Provider { openid, verifier }))
            });
        known.insert((Instant::now(), result)).1.clone()
    }
}

/// A subject must mean the same person here as at `/mcp`, or callers could approve their own calls.
fn token_settings(own: &SignInSettings, at_mcp: Option<&JwtSettings>) -> Result<JwtSettings> {
    let mut tokens = match (at_mcp, &own.issuer) {
        (Some(jwt), Some(issuer))
            if jwt.issuer.trim_end_matches('/') != issuer.trim_end_matches('/') =>
        {
            return Err(invalid_config(
                "`console.sign_in.issuer` is not `gateway.auth.jwt.issuer`, so one subject could \
                 mean two people",
            ));
        }
        (Some(jwt), _) => jwt.clone(),
        (None, Some(issuer)) => JwtSettings::new(issuer, ""),
        (None, None) => return Err(invalid_config("`console.sign_in` needs an `issuer`")),
    };
    own.client_id.trim().clone_into(&mut tokens.audience);
    tokens.subject_claim = own.subject_claim.clone().or(tokens.subject_claim);
    tokens.roles_claim = own.roles_claim.clone().or(tokens.roles_claim);
    tokens.tls = own.tls.clone().unwrap_or(tokens.tls);
    Ok(tokens)
}

fn verifier(tokens: &JwtSettings, issuer: &str, jwks_url: &Url) -> Result<TokenVerifier> {
    let mut tokens = tokens.clone();
    (tokens.issuer, tokens.jwks_url, tokens.jwks_file) =
        (issuer.into(), Some(jwks_url.clone()), None);
    TokenVerifier::new(&tokens).map_err(|error| error.context("`console.sign_in`"))
}

fn refused(why: impl Into<String>) -> Error {
    Error::new(ErrorCode::LoginRequired, why)
}

fn failed(cause: Error) -> Problem {
    tracing::info!(%cause, "a sign-in to the console failed");
    Problem::from(cause).titled("You were not signed in")
}
