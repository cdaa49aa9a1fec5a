//! The paths of the console, and what a request needs to reach each.

use std::sync::Arc;

use bytes::Bytes;
use http::{Method, StatusCode};
use sr_toolbox::Toolbox;

use crate::access::Door;
use crate::access::session::Session;
use crate::console::Parts;
use crate::pages::{Context, activity, answer, approvals, connect, connections, run, sources};
use crate::web::{Fields, Problem, Response, Visit, response, see_other};
use crate::{ROOT, layout};

const HOME: &str = "/console/approvals";

pub(crate) async fn respond(
    console: Arc<Parts>,
    toolbox: Toolbox,
    request: http::Request<Bytes>,
) -> Response {
    let (head, body) = request.into_parts();
    let query = Fields::parse(head.uri.query().unwrap_or_default().as_bytes());
    let visit = Visit { console, toolbox, head, query, form: Fields::parse(&body) };
    let session = match open_to_all(&visit).await {
        Some(reply) => return reply.unwrap_or_else(|problem| layout::problem(None, &problem)),
        None => Session::of(&visit).await,
    };
    match session {
        Ok(Some(session)) => {
            let cx = Arc::new(Context { visit, session });
            signed_in(&cx).await.unwrap_or_else(|problem| layout::problem(Some(&cx), &problem))
        }
        Ok(None) => layout::signed_out(&visit),
        Err(error) => layout::problem(None, &error.into()),
    }
}

/// The answer to a request that needs no session, if it is one.
async fn open_to_all(visit: &Visit) -> Option<Result<Response, Problem>> {
    let asset = |media_type, text: Bytes| Ok(response(StatusCode::OK, media_type, text));
    let uri = Some(&visit.head.uri).filter(|_| visit.head.method == Method::GET)?;
    Some(match (uri.path(), &visit.console.door) {
        ("/console/style.css", _) => {
            let both = [sr_report::html::STYLE, include_str!("assets/console.css")];
            asset("text/css; charset=utf-8", both.concat().into())
        }
        ("/console/live.js", _) => {
            asset("text/javascript; charset=utf-8", include_str!("assets/live.js").into())
        }
        ("/console/icon.svg", _) => asset("image/svg+xml", include_str!("assets/icon.svg").into()),
        ("/console/sign-in", Door::SignIn(sign_in)) => sign_in.start(visit).await,
        ("/console/signed-in", Door::SignIn(sign_in)) => sign_in.finish(visit).await,
        ("/console/open", Door::OneTimeLink(link)) => {
            let person = link.redeem(visit.query.get("code"))?;
            let name = person.subject().to_owned();
            let session = Session::begin(&visit.console, person, name);
            session.map(|cookie| see_other(HOME, [cookie])).map_err(Problem::from)
        }
        ("/", _) => Ok(see_other(HOME, [])),
        (connect::LOCAL_REDIRECT, _) => {
            Ok(see_other(&format!("{}?{}", connect::REDIRECT, uri.query().unwrap_or_default()), []))
        }
        _ => return None,
    })
}

async fn signed_in(cx: &Arc<Context>) -> Result<Response, Problem> {
    let Context { visit, session } = &**cx;
    let method = visit.head.method.as_str();
    if !visit.head.method.is_safe() && !session.sent(visit) {
        let advice = "It came from another site, or from an earlier session. Reload the page.";
        return Err(Problem::forbidden("The form was not accepted", advice));
    }
    let path = visit.head.uri.path().strip_prefix(ROOT).unwrap_or("/elsewhere");
    let steps: Vec<_> = path.split('/').filter(|step| !step.is_empty()).collect();
    match (method, steps.as_slice()) {
        ("GET", [] | ["open"]) => Ok(see_other(HOME, [])),
        ("GET", ["approvals"]) => approvals::list(cx).await,
        ("GET", ["approvals", id]) => approvals::one(cx, id).await,
        ("POST", ["approvals"]) => answer::answer(cx).await,
        ("GET", ["connections"]) => connections::list(cx).await,
        ("GET", ["connect", source]) => connections::one(cx, source).await,
        ("POST", ["connect", source]) => connect::start(cx, source).await,
        ("GET", ["connected"]) => connect::finish(cx).await,
        ("POST", ["disconnect", source]) => connect::disconnect(cx, source).await,
        ("GET", ["activity"]) => activity::list(cx).await,
        ("GET", ["runs", id]) => run::one(cx, id).await,
        ("GET", ["sources"]) => sources::list(cx).await,
        ("POST", ["sign-out"]) => session.sign_out(visit).await,
        _ => Err(Problem::not_found("There is no such page", "Choose one from the menu.")),
    }
}
