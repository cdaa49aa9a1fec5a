//! What a server's `WWW-Authenticate` header asks for (RFC 6750, 3, and RFC 9728, 5.1).

use http_auth::ChallengeParser;
use sr_transport::HeaderMap;
use sr_transport::header::WWW_AUTHENTICATE;

const MAX_SCOPES: usize = 100;
const MAX_SCOPE_CHARS: usize = 300;

#[derive(Default)]
pub(crate) struct Challenge {
    pub(crate) error: Option<String>,
    pub(crate) scopes: Vec<String>,
    pub(crate) resource_metadata: Option<String>,
}

impl Challenge {
    /// The first challenge for a bearer token.
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let values = headers.get_all(WWW_AUTHENTICATE).iter().filter_map(|it| it.to_str().ok());
        let mut all = values.flat_map(|value| ChallengeParser::new(value).map_while(Result::ok));
        let Some(bearer) = all.find(|it| it.scheme.eq_ignore_ascii_case("bearer")) else {
            return Self::default();
        };
        let param = |wanted: &str| {
            let found = bearer.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.to_unescaped())
        };
        Self {
            error: param("error"),
            scopes: distinct_scopes(param("scope").unwrap_or_default().split(' ')),
            resource_metadata: param("resource_metadata"),
        }
    }
}

/// A bounded list of a server's scopes, each once. What RFC 6749, 3.3 rules out is dropped.
pub(crate) fn distinct_scopes(all: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    let mut scopes: Vec<String> = Vec::new();
    for scope in all {
        let scope = scope.as_ref();
        let is_scope = (1..=MAX_SCOPE_CHARS).contains(&scope.len())
            && scope.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
        if is_scope && scopes.len() < MAX_SCOPES && !scopes.iter().any(|known| known == scope) {
            scopes.push(scope.to_owned());
        }
    }
    scopes
}
