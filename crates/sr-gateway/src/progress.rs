//! Tells a host how far the fetching of all pages has come.

use rmcp::model::{ProgressNotificationParam, ProgressToken, RequestMetaObject};
use rmcp::{Peer, RoleServer};
use sr_runtime::Progress;
use sr_toolbox::{Request, Step, Toolbox};
use tokio::sync::watch;

/// The host's token, if it sent one with a call that may page. Many hosts send one with every
/// call, and the others are answered on a cheaper path.
pub(crate) fn token(meta: &RequestMetaObject, input: &str) -> Option<ProgressToken> {
    meta.get_progress_token().filter(|_| input.contains("all_pages"))
}

/// Handles a request, and meanwhile passes on its latest progress.
pub(crate) async fn reporting(
    toolbox: &Toolbox,
    request: Request<'_>,
    token: ProgressToken,
    host: &Peer<RoleServer>,
) -> Step {
    let (sender, mut latest) = watch::channel(Progress::default());
    // The reads of a script each count from zero, and a host may be told only of growth.
    let request = request.on_progress(move |progress| {
        if progress.done > sender.borrow().done {
            sender.send_replace(progress.clone());
        }
    });
    let notify = async {
        while latest.changed().await.is_ok() {
            let Progress { done, total, message, .. } = latest.borrow_and_update().clone();
            let mut note = ProgressNotificationParam::new(token.clone(), done);
            (note.total, note.message) = (total, message);
            if host.notify_progress(note).await.is_err() {
                break;
            }
        }
    };
    // The sender ends with the request, so no note follows the result.
    tokio::join!(toolbox.handle(request), notify).0
}
