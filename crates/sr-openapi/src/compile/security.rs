//! Security schemes: what an operation asks for, and which names carry API keys.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use sr_model::wire::canonical_header;
use sr_model::{AuthRequirement, AuthScheme, DeclaredLogin, text};
use sr_resolve::Node;

use super::values::strings;

/// Longer text names no header or parameter, and every operation would hold a copy.
const MAX_NAME_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Schemes<'b> {
    by_name: HashMap<&'b str, AuthScheme>,
    logins: HashMap<&'b str, Arc<DeclaredLogin>>,
    header_keys: HashSet<String>,
    pub(super) query_keys: BTreeSet<String>,
}

impl<'b> Schemes<'b> {
    pub(super) fn read(root: &Node<'b>) -> Self {
        let components = root.get("components").and_then(|all| all.get("securitySchemes"));
        let declared = components.or_else(|| root.get("securityDefinitions"));
        let mut schemes = Self::default();
        for (name, node) in declared.iter().flat_map(Node::entries) {
            let Ok(node) = node.follow() else { continue };
            let scheme = scheme(&node);
            if let AuthScheme::HeaderKey(key) = &scheme {
                schemes.header_keys.insert(canonical_header(key));
            } else if let AuthScheme::QueryKey(key) = &scheme {
                schemes.query_keys.insert(key.clone());
            }
            schemes.logins.extend(login(&node).map(|login| (name, Arc::new(login))));
            schemes.by_name.insert(name, scheme);
        }
        schemes
    }

    pub(super) fn is_header_key(&self, name: &str) -> bool {
        self.header_keys.contains(&canonical_header(name))
    }

    /// The alternatives of a `security` list. An empty one means that no credential will do too.
    pub(super) fn required_by(&self, security: &Node<'_>) -> Vec<Vec<AuthRequirement>> {
        let requirement = |(name, scopes): (&str, Node<'_>)| {
            let scheme = self.by_name.get(name).cloned();
            let scheme = scheme.unwrap_or_else(|| AuthScheme::Other("undeclared".to_owned()));
            let mut requirement = AuthRequirement::new(name, scheme);
            requirement.scopes = strings(scopes.value()).map(Into::into).collect();
            requirement.login = self.logins.get(name).cloned();
            requirement
        };
        security.items().map(|together| together.entries().map(requirement).collect()).collect()
    }
}

fn scheme(node: &Node<'_>) -> AuthScheme {
    let word = |key| text::shorten(node.str(key).unwrap_or_default(), MAX_NAME_CHARS).into_owned();
    let [kind, http, place] = ["type", "scheme", "in"].map(|key| word(key).to_ascii_lowercase());
    match (&*kind, &*http, &*place) {
        ("basic", ..) | ("http", "basic", _) => AuthScheme::Basic,
        ("http", "bearer", _) => AuthScheme::Bearer,
        ("http", ..) => AuthScheme::Other(http),
        ("apikey", _, "header") => AuthScheme::HeaderKey(word("name")),
        ("apikey", _, "query") => AuthScheme::QueryKey(word("name")),
        ("apikey", _, "cookie") => AuthScheme::CookieKey(word("name")),
        ("oauth2" | "openidconnect", ..) => AuthScheme::OAuth2,
        ("mutualtls", ..) => AuthScheme::ClientCertificate,
        _ => AuthScheme::Other(word("type")),
    }
}

/// The flows in which a person takes part. Swagger 2.0 has one, written in the scheme itself.
fn login(scheme: &Node<'_>) -> Option<DeclaredLogin> {
    let scheme = scheme.value();
    let at = |pointers: &[&str]| {
        pointers.iter().find_map(|pointer| Some(scheme.pointer(pointer)?.as_str()?.to_owned()))
    };
    let mut login = DeclaredLogin::default();
    login.issuer = at(&["/openIdConnectUrl"])
        .and_then(|url| Some(url.strip_suffix("/.well-known/openid-configuration")?.to_owned()));
    login.authorization_url =
        at(&["/flows/authorizationCode/authorizationUrl", "/authorizationUrl"]);
    login.device_authorization_url = at(&["/flows/deviceAuthorization/deviceAuthorizationUrl"]);
    login.token_url = at(&[
        "/flows/authorizationCode/tokenUrl",
        "/flows/deviceAuthorization/tokenUrl",
        "/tokenUrl",
    ]);
    let has_start = login.authorization_url.is_some() || login.device_authorization_url.is_some();
    (login.issuer.is_some() || (has_start && login.token_url.is_some())).then_some(login)
}
