//! Connecting an account, and disconnecting it.

use http::HeaderValue;
use http::header::{REFRESH, SET_COOKIE};
use maud::html;
use serde::{Deserialize, Serialize};
use sr_login::Login;
use sr_model::Error;
use sr_report::html::text;
use sr_transport::Client;

use super::Context;
use crate::access::cookies::Cookie;
use crate::web::{FLOW_SECONDS, Problem, Response, see_other};

/// Where an authorization server sends the browser back to.
pub(crate) const REDIRECT: &str = "/console/connected";
/// The same for one person's console: the path that is registered for `schemarouter login`.
pub(crate) const LOCAL_REDIRECT: &str = "/callback";

/// A connection whose browser is at the authorization server.
#[derive(Deserialize, Serialize)]
struct Started {
    source: String,
    /// It is bound to the person, so it cannot be finished in another's session.
    flow: String,
}

impl Cookie for Started {
    const KIND: &str = "connect";
}

impl Context {
    /// The person's login to a source, given the mark of a link that was made for them.
    pub(super) fn linked_login(
        &self,
        source: &str,
        mark: &str,
    ) -> Result<(Login, &Client), Problem> {
        let is_theirs = self.console().links.is_for(mark, source, self.person());
        self.login(source).filter(|_| is_theirs).ok_or_else(|| {
            let subject = self.person().subject();
            let why = format!(
                "You are signed in as {subject}. If your own agent gave you this link, it calls \
                 under another subject, and the operator should check `subject_claim`."
            );
            Problem::forbidden("This link was made for someone else", why)
        })
    }

    fn login(&self, source: &str) -> Option<(Login, &Client)> {
        self.console().logins(self.person().subject()).find(|(it, _)| it.source() == source)
    }
}

pub(crate) async fn start(cx: &Context, source: &str) -> Result<Response, Problem> {
    let (login, client) = cx.linked_login(source, cx.visit.form.get("for"))?;
    let path = if cx.console().is_local() { LOCAL_REDIRECT } else { REDIRECT };
    let attempt = login.begin(client).await.map_err(failed)?;
    let (issuer, earlier) = (attempt.issuer(), attempt.earlier_issuer().map(str::to_owned));
    let is_named = login.issuer_is_configured();
    let flow = attempt.with_browser(&(cx.visit.origin() + path)).await.map_err(failed)?;
    let url = flow.url().to_owned();
    let started = Started { source: source.to_owned(), flow: flow.suspend().expose().to_owned() };

    let content = html! {
        div.lone {
            h1 { "Connect " (source) }
            p { "You will be asked for your consent at " strong { (text(&issuer)) } "." }
            @if let Some(earlier) = &earlier {
                p.notice.trouble { "Last time it was " (text(earlier)) ". Go on only if you expect that." }
            }
            p { a #continue .button.primary href=(url) { "Continue" } }
        }
    };
    // The content security policy lets no form lead to another site, so this is a page that
    // leads on by itself. A server that the source has named is shown to the person first.
    let mut page = cx.page("Connections", &content);
    let onward = HeaderValue::try_from(format!("0; url={url}")).ok();
    page.headers_mut()
        .extend(onward.filter(|_| is_named && earlier.is_none()).map(|it| (REFRESH, it)));
    page.headers_mut().append(SET_COOKIE, cx.console().cookies.set(&started, FLOW_SECONDS)?);
    Ok(page)
}

/// After a wrong answer, the right one can still come.
pub(crate) async fn finish(cx: &Context) -> Result<Response, Problem> {
    let started = cx.console().cookies.get::<Started>(&cx.visit.head.headers);
    let Some(((login, client), flow)) =
        started.and_then(|it| Some((cx.login(&it.source)?, it.flow)))
    else {
        let why = "It was started too long ago, or in another browser.";
        return Err(Problem::forbidden("Your account was not connected", why));
    };
    let query = cx.visit.head.uri.query().unwrap_or_default();
    let saved = login.resume(client, &flow.into(), query).await.map_err(failed)?.saved;
    let (source, principal) = (login.source(), cx.person().pseudonym());
    tracing::info!(source, principal, warning = saved.warning, "account connected");
    Ok(see_other("/console/connections?done=connected", [cx.console().cookies.clear::<Started>()]))
}

pub(crate) async fn disconnect(cx: &Context, source: &str) -> Result<Response, Problem> {
    let (login, client) = cx.linked_login(source, cx.visit.form.get("for"))?;
    let is_revoked = matches!(login.logout(client).await?.revoked, Some(Ok(())));
    tracing::info!(source, principal = cx.person().pseudonym(), is_revoked, "account disconnected");
    let done = if is_revoked { "disconnected" } else { "forgotten" };
    Ok(see_other(&format!("/console/connections?done={done}"), []))
}

fn failed(cause: Error) -> Problem {
    Problem::from(cause).titled("Your account was not connected")
}
