//! The `oauth2` crate over `sr-transport`.

use std::pin::Pin;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use oauth2::basic::{BasicErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType};
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, ClientSecret, EndpointNotSet, EndpointSet, ErrorResponse,
    ExtraTokenFields, HttpRequest, HttpResponse, RefreshToken, RequestTokenError,
    StandardRevocableToken, StandardTokenResponse, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sr_model::{Error, ErrorCode, Result, Url, text};
use sr_transport::{Client, Masker, Request, Secret, StatusCode, Token};

use crate::metadata::MAX_REPLY_BYTES;
use crate::record::{OAuthClient, PinnedServer, Tokens, now};
use crate::{LoginSettings, invalid_response, quoted};

/// The member of an error that holds the server's own code.
pub(crate) const OAUTH_ERROR: &str = "oauth_error";
/// The claims that name a person, the most readable first.
const NAMES: &[&str] = &["preferred_username", "email", "upn", "name", "sub"];

type Reply = StandardTokenResponse<OpenId, BasicTokenType>;
type OAuth = oauth2::Client<
    BasicErrorResponse,
    Reply,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct OpenId {
    id_token: Option<String>,
}

impl ExtraTokenFields for OpenId {}

impl std::fmt::Debug for OpenId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("OpenId(..)")
    }
}

/// One client at one authorization server.
pub(crate) struct TokenEndpoint {
    pub(crate) oauth: OAuth,
    pub(crate) http: Http,
    pub(crate) resource: Option<String>,
    secrets: Masker,
}

pub(crate) struct Grant {
    pub(crate) tokens: Tokens,
    pub(crate) account: Option<String>,
    pub(crate) id_token: Option<String>,
}

impl TokenEndpoint {
    pub(crate) fn new(
        http: &Client,
        server: &PinnedServer,
        client: &OAuthClient,
        settings: &LoginSettings,
    ) -> Result<Self> {
        let secret = client.secret(settings).map(str::to_owned);
        let in_body = client.sends_secret_in_body(settings);
        let mut oauth = oauth2::Client::new(ClientId::new(client.id.clone()))
            .set_token_uri(TokenUrl::new(server.token_url.clone()).map_err(malformed)?)
            .set_auth_type(if in_body { AuthType::RequestBody } else { AuthType::BasicAuth });
        let secrets = Masker::default().with(&secret.clone().map(Secret::from));
        if let Some(secret) = secret {
            oauth = oauth.set_client_secret(ClientSecret::new(secret));
        }
        Ok(Self { oauth, http: Http(http.clone()), resource: server.resource.clone(), secrets })
    }

    /// A server that does not rotate refresh tokens leaves the old one out of its answer.
    pub(crate) async fn refresh(&self, refresh: &str) -> Result<Tokens> {
        let token = RefreshToken::new(refresh.to_owned());
        let mut request = self.oauth.exchange_refresh_token(&token);
        if let Some(resource) = &self.resource {
            request = request.add_extra_param("resource", resource);
        }
        let tokens = self.granted(request.request_async(&self.http).await, refresh)?.tokens;
        Ok(Tokens { refresh: tokens.refresh.or(Some(refresh.to_owned())), ..tokens })
    }

    /// Reads the answer to a request in which `proof` was sent.
    pub(crate) fn granted<E: ErrorResponse + 'static>(
        &self,
        reply: Result<Reply, RequestTokenError<Error, E>>,
        proof: &str,
    ) -> Result<Grant> {
        let reply = reply.map_err(|failure| self.failed(failure, proof))?;
        let access = reply.access_token().secret();
        Token::new(&access.as_str().into())?;
        if ["dpop", "mac", "n_a", "pop"].contains(&reply.token_type().as_ref()) {
            return Err(invalid_response("the token is not a bearer token"));
        }
        let lifetime = reply.expires_in().map(|it| it.as_secs()).filter(|seconds| *seconds > 0);
        let tokens = Tokens {
            access: access.clone(),
            refresh: reply
                .refresh_token()
                .map(|it| it.secret().clone())
                .filter(|it| !it.is_empty()),
            obtained_at: now(),
            expires_at: lifetime.map(|seconds| now().saturating_add(seconds)),
        };
        let id_token = reply.extra_fields().id_token.clone();
        let account = id_token.iter().chain([access]).find_map(|it| name(it));
        Ok(Grant { tokens, account, id_token })
    }

    /// A reply that cannot be read may hold a token, so it is not quoted.
    pub(crate) fn failed<E: ErrorResponse + 'static>(
        &self,
        failure: RequestTokenError<Error, E>,
        proof: &str,
    ) -> Error {
        let masker = self.secrets.clone().with([&proof.into()]);
        match failure {
            RequestTokenError::Request(error) => masker.error(error),
            RequestTokenError::ServerResponse(said) => {
                let mut said = json!(said);
                masker.json(&mut said);
                let member = |name| said.get(name).and_then(Value::as_str);
                refusal(member("error").unwrap_or_default(), member("error_description"))
            }
            _ => {
                invalid_response("the authorization server's answer is not one that OAuth defines")
                    .with_help("check the URLs under `auth.login`")
            }
        }
    }
}

/// An authorization server's error (RFC 6749, 4.1.2.1 and 5.2).
pub(crate) fn refusal(code: &str, description: Option<&str>) -> Error {
    let (kind, what) = match code {
        "access_denied" => (ErrorCode::LoginRequired, "consent was denied".to_owned()),
        "expired_token" => (ErrorCode::LoginRequired, "the code expired unused".to_owned()),
        _ => (ErrorCode::UpstreamError, format!("the authorization server said {}", quoted(code))),
    };
    let description = description.map(|it| format!(": {}", quoted(it))).unwrap_or_default();
    let error = Error::new(kind, what + &description)
        .with_detail(OAUTH_ERROR, text::shorten(code, 100).into_owned());
    match code {
        "invalid_client" | "unauthorized_client" => {
            error.with_help("check `client_id`, `client_secret` and `secret_in_body`")
        }
        "invalid_scope" => error.with_help("check `scopes` under `auth.login`"),
        _ => error,
    }
}

pub(crate) fn malformed(cause: oauth2::url::ParseError) -> Error {
    crate::invalid_config(format!("a URL of the login is malformed: {cause}"))
}

/// The person that a JSON Web Token names.
fn name(token: &str) -> Option<String> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let name =
        NAMES.iter().find_map(|claim| claims.get(claim)?.as_str().filter(|it| !it.is_empty()));
    Some(text::shorten(name?, 100).into_owned())
}

/// Sends the `oauth2` crate's requests. It follows no redirect.
pub(crate) struct Http(Client);

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = Error;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async {
            let (head, body) = request.into_parts();
            // If a first copy did arrive, the second is refused, as a later try would be.
            let request = Request::new(head.method, &Url::parse(&head.uri.to_string())?)
                .headers(head.headers)
                .body(body)
                .repeatable(true)
                .max_bytes(MAX_REPLY_BYTES);
            let reply = self.0.send(request).await?;
            let members: Map<_, _> = serde_json::from_slice(reply.body()).unwrap_or_default();
            // GitHub reports errors with the status 200.
            let is_refusal = members.get("error").is_some_and(Value::is_string);
            if reply.status().is_server_error() || !(is_refusal || reply.status().is_success()) {
                return Err(reply.error());
            }
            let mut answer = HttpResponse::new(json!(standard(members)).to_string().into_bytes());
            *answer.status_mut() =
                if is_refusal { StatusCode::BAD_REQUEST } else { StatusCode::OK };
            Ok(answer)
        })
    }
}

/// Mends what servers commonly write in other types than RFC 6749 and RFC 8628 give.
fn standard(mut members: Map<String, Value>) -> Map<String, Value> {
    members.remove("scope");
    members.entry("token_type").or_insert("bearer".into());
    for (name, least) in [("expires_in", 0), ("interval", 1)] {
        let given = members.remove(name);
        let seconds = given.and_then(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok()));
        let seconds = seconds.map(|seconds| (seconds as u32).max(least));
        members.extend(seconds.map(|seconds| (name.to_owned(), seconds.into())));
    }
    members
}
