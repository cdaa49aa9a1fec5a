//! Findings and help about how a source is set up, as opposed to what its document holds.

use std::collections::BTreeSet;

use sr_model::{AuthRequirement, AuthScheme, Finding, ToolSpec, Url};

use crate::settings::approval::Approval;
use crate::{Context, codes};

/// What stands between a freshly imported contract and a safe, successful call.
pub(crate) fn setup_findings(cx: &Context, tool: &ToolSpec) -> Vec<Finding> {
    let approval = cx.approval();
    let mut findings = Vec::from_iter(unapproved_server(&approval, tool));
    if cx.keyring().is_empty() {
        findings.extend(wanted_credentials(tool, cx.settings().tls.has_client_certificate()));
    }
    let settings = cx.settings();
    let documents = settings.url.as_ref().filter(|_| !cx.document_credentials().is_empty());
    let calls = approval.url().filter(|_| !cx.keyring().is_empty());
    let exposed = documents.into_iter().chain(calls).chain(settings.auth.token_url());
    let warnings: BTreeSet<_> = exposed.filter_map(plain_http_warning).collect();
    findings.extend(warnings.into_iter().map(|w| Finding::new(codes::PLAIN_HTTP, "", w)));
    findings
}

/// The warning for credentials that are sent to `url`, if others could read them on the way.
pub(crate) fn plain_http_warning(url: &Url) -> Option<String> {
    let origin = url.origin();
    (!origin.is_secure() && !origin.is_loopback())
        .then(|| format!("credentials go to {origin} unencrypted; use https"))
}

fn unapproved_server(approval: &Approval, tool: &ToolSpec) -> Option<Finding> {
    let mut seen = BTreeSet::new();
    let error = tool
        .endpoints()
        .filter(|endpoint| endpoint.http.is_some() || !endpoint.servers.is_empty())
        .filter(|endpoint| {
            !seen.contains(&endpoint.servers) && seen.insert(endpoint.servers.clone())
        })
        .find_map(|endpoint| approval.base_url(&endpoint.servers).err())?;
    let message = format!("{error}; calls need `base_url` or `--base-url`");
    Some(Finding::new(codes::UNAPPROVED_SERVER, "", message))
}

fn wanted_credentials(tool: &ToolSpec, has_certificate: bool) -> impl Iterator<Item = Finding> {
    let mut wanted = BTreeSet::new();
    // An empty alternative says that a call needs no credential.
    for endpoint in tool.endpoints().filter(|endpoint| !endpoint.auth.iter().any(Vec::is_empty)) {
        for AuthRequirement { name, scheme, .. } in endpoint.auth.iter().flatten() {
            if !(has_certificate && *scheme == AuthScheme::ClientCertificate) {
                wanted.insert((name.clone(), scheme.clone()));
            }
        }
    }
    wanted.into_iter().map(|(name, scheme)| {
        let (what, setting) = how_to_set(&scheme);
        let message = format!("the document asks for {what} ({name:?}); set `{setting}`");
        Finding::new(codes::CREDENTIALS_MISSING, "", message)
    })
}

pub(crate) fn how_to_set(scheme: &AuthScheme) -> (&'static str, String) {
    let key = |place, name: &str| {
        let setting =
            format!(r#"auth: {{api_key: {{in: {place}, name: {name:?}, value: "${{API_KEY}}"}}}}"#);
        ("an API key", setting)
    };
    let (what, setting) = match scheme {
        AuthScheme::HeaderKey(name) => return key("header", name),
        AuthScheme::QueryKey(name) => return key("query", name),
        AuthScheme::CookieKey(name) => return key("cookie", name),
        AuthScheme::Bearer => ("a bearer token", r#"auth: {bearer: "${TOKEN}"}"#),
        AuthScheme::Basic => {
            ("a login", r#"auth: {basic: {username: NAME, password: "${PASSWORD}"}}"#)
        }
        AuthScheme::OAuth2 => (
            "an OAuth token, which `auth.login` or `auth.bearer` can also give",
            r#"auth: {oauth: {token_url: URL, client_id: ID, client_secret: "${SECRET}"}}"#,
        ),
        AuthScheme::ClientCertificate => {
            ("a client certificate", "tls: {cert_file: PATH, key_file: PATH}")
        }
        _ => ("credentials", r#"trusted_headers: {Authorization: "${CREDENTIALS}"}"#),
    };
    (what, setting.to_owned())
}
