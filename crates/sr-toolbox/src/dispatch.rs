//! From a model's tool call to its tool.

use std::fmt;
use std::sync::Arc;

use sr_model::{Error, Result, text};
use sr_ports::{BoxFuture, ProgressSink, TraceParent};
use sr_runtime::{Principal, Progress, View};
use tokio_util::sync::CancellationToken;

use crate::direct::DirectTool;
use crate::input::{Input, invalid};
use crate::tools::Tool;
use crate::{Consent, Mode, Question, Reply, Reservation, Toolbox, parsed_size};

/// One call of a tool, for [`Toolbox::handle`].
#[must_use]
pub struct Request<'a> {
    principal: Option<Principal>,
    name: &'a str,
    input: &'a str,
    consent: Consent,
    cancelled: Option<CancellationToken>,
    progress: Option<Arc<ProgressSink>>,
    trace_parent: Option<TraceParent>,
}

/// How far a [`Request`] got.
#[derive(Debug)]
pub enum Step {
    /// Show this to the model.
    Done(Reply),
    /// Nothing was sent. Put this to the user, and make the request again with their [`Consent`].
    Ask(Box<Question>),
    /// The principal has no such tool.
    UnknownTool(Error),
}

/// What a tool works with.
pub(crate) struct Context {
    pub(crate) toolbox: Toolbox,
    pub(crate) principal: Option<Principal>,
    pub(crate) consent: Consent,
    pub(crate) cancelled: Option<CancellationToken>,
    pub(crate) progress: Option<Arc<ProgressSink>>,
    pub(crate) trace_parent: Option<TraceParent>,
    /// The memory of the parsed input.
    _input: Reservation,
}

enum Found {
    Fixed(Tool),
    Direct(Arc<DirectTool>),
}

impl<'a> Request<'a> {
    /// Calls the tool `name` with `input`, the JSON text of an object. An empty text is `{}`.
    pub fn new(principal: Option<Principal>, name: &'a str, input: &'a str) -> Self {
        Self {
            principal,
            name,
            input,
            consent: Consent::Unavailable,
            cancelled: None,
            progress: None,
            trace_parent: None,
        }
    }

    /// Says whether a user can be asked for approval, or what they answered.
    pub fn consent(self, consent: Consent) -> Self {
        Self { consent, ..self }
    }

    /// Once `token` is cancelled the call is not sent. One that was sent is still answered.
    pub fn cancelled_by(self, token: CancellationToken) -> Self {
        Self { cancelled: Some(token), ..self }
    }

    /// Makes the call's runs a part of its caller's distributed trace.
    pub fn trace_parent(self, parent: impl Into<Option<TraceParent>>) -> Self {
        Self { trace_parent: parent.into(), ..self }
    }

    /// Is told how far the call has come, as when it fetches all pages. It must not block.
    pub fn on_progress(self, sink: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(sink)), ..self }
    }
}

impl Toolbox {
    /// Answers a model's call of the tool `name`, whose input is the JSON text `input`.
    ///
    /// Every failure is a reply that the model can act on. A call that needs approval is parked in
    /// [`approvals`](Self::approvals), and goes through when it is repeated after a grant.
    ///
    /// Dropping the future abandons the call. A write is then not sent, or else runs to its end,
    /// so that its outcome is recorded.
    pub async fn dispatch(&self, principal: Option<Principal>, name: &str, input: &str) -> Reply {
        match self.handle(Request::new(principal, name, input)).await {
            Step::Done(reply) => reply,
            Step::Ask(asked) => Reply::failure(&asked.unanswered()),
            Step::UnknownTool(error) => Reply::failure(&error),
        }
    }

    /// Like [`dispatch`](Self::dispatch), for a program that can ask its user or cancel a call.
    pub async fn handle(&self, request: Request<'_>) -> Step {
        let Some(tool) = self.find(&request) else {
            let message = format!("unknown tool {:?}", text::shorten(request.name, 100));
            return Step::UnknownTool(invalid(message));
        };
        self.run(tool, request).await.unwrap_or_else(|error| Step::Done(Reply::failure(&error)))
    }

    fn find(&self, request: &Request<'_>) -> Option<Found> {
        let router = &self.0.router;
        match self.0.settings.mode {
            Mode::Router => Tool::named(request.name).map(Found::Fixed),
            Mode::Direct => {
                let view = router.view(request.principal.clone());
                self.0.direct.find(router, &view, request.name).map(Found::Direct)
            }
        }
    }

    /// Boxed, so that the tools are compiled once, and not in each crate that awaits them.
    fn run<'a>(&'a self, tool: Found, request: Request<'a>) -> BoxFuture<'a, Result<Step>> {
        Box::pin(self.parse_and_run(tool, request))
    }

    async fn parse_and_run(&self, tool: Found, request: Request<'_>) -> Result<Step> {
        let Request { principal, input, consent, cancelled, progress, trace_parent, .. } = request;
        let size = parsed_size(input.as_bytes());
        let _input = self.0.trees.reserve(principal.as_ref(), size).await?;
        let input = Input::parse(input, size).await?;
        let context = Context {
            toolbox: self.clone(),
            principal,
            consent,
            cancelled,
            progress,
            trace_parent,
            _input,
        };
        match tool {
            Found::Fixed(tool) => tool.run(context, input).await,
            Found::Direct(tool) => Box::pin(tool.run(context, input)).await,
        }
    }
}

impl Context {
    pub(crate) fn view(&self) -> View {
        self.toolbox.0.router.view(self.principal.clone())
    }
}

/// Leaves out the input, which may be large or private.
impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("name", &self.name).finish_non_exhaustive()
    }
}
