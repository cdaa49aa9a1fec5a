//! Asks the person at the terminal to approve a call.

use std::io::{self, IsTerminal};

use schemarouter::{
    BoxFuture, RequestPreview, Result,
    policy::{Approval, ApprovalRequest, Approver},
};
use tokio::sync::Mutex;

use crate::console;

/// Puts one question at a time, so that an answer cannot go to another call.
#[derive(Default)]
pub(crate) struct TerminalApprover(Mutex<()>);

impl TerminalApprover {
    /// An approver, if somebody is there to read the question and to answer it.
    pub(crate) fn if_attended() -> Option<Self> {
        is_attended().then(Self::default)
    }
}

impl Approver for TerminalApprover {
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>> {
        Box::pin(async move {
            let _turn = self.0.lock().await;
            let (route, effect) = (request.route(), request.endpoint().effect);
            let shown = sr_model::text::visible(&request_text(request.preview()));
            let question = format!("`{route}` ({effect}) needs approval.\n\n{shown}\n\nSend it?");
            Ok(if confirm(&question).await { Approval::Granted } else { Approval::Refused })
        })
    }
}

pub(crate) fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks on the terminal. Anything but a yes is a no.
pub(crate) async fn confirm(question: &str) -> bool {
    console::note(format_args!("{question} [y/N]"));
    let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok()).await;
    let answer = answer.ok().flatten().unwrap_or_default().trim().to_lowercase();
    answer == "y" || answer == "yes"
}

/// A request, laid out as HTTP lays it out.
pub(crate) fn request_text(request: &RequestPreview) -> String {
    let mut text = format!("{} {}", request.method, request.url);
    for (name, value) in &request.headers {
        text += &format!("\n{name}: {value}");
    }
    if !request.body.is_null() {
        text += &format!("\n\n{}", console::pretty(&request.body));
    }
    text
}
