//! Hands a request to mounted pages.

use std::time::Duration;

use http::{Request, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;

use super::{Refusal, Response};
use crate::Pages;
use crate::gateway::State;

const MAX_BODY_BYTES: usize = 64 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn respond(
    pages: &dyn Pages,
    state: &State,
    request: Request<Incoming>,
) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let body = tokio::time::timeout(READ_TIMEOUT, Limited::new(body, MAX_BODY_BYTES).collect());
    let Ok(Ok(body)) = body.await else {
        let reason = format!("a form must arrive at once, and in {MAX_BODY_BYTES} bytes at most");
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, reason));
    };
    let request = Request::from_parts(head, body.to_bytes());
    let reply = pages.respond(state.toolbox.clone(), request).await;
    Ok(reply.map(|body| Full::new(body).boxed()))
}
