//! What an invoker is told about a call besides its arguments.

use std::fmt;

use sr_schema::{Deadline, Selection};

use crate::TraceParent;

/// The circumstances of one attempt.
#[derive(Clone, Copy)]
pub struct CallContext<'a> {
    selection: &'a Selection,
    deadline: &'a Deadline,
    progress: Option<&'a ProgressSink>,
    trace_parent: Option<TraceParent>,
}

/// Is told how far a call has come. It must not block.
pub type ProgressSink = dyn Fn(&Progress) + Send + Sync;

/// How far a long call has come, in any unit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What is done. It only grows.
    pub done: f64,
    /// What there is to do, if that is known.
    pub total: Option<f64>,
    /// A few words for a person. They may come from the upstream.
    pub message: Option<String>,
}

impl Progress {
    /// So much is done, of so much.
    pub fn new(done: f64, total: Option<f64>) -> Self {
        Self { done, total, message: None }
    }
}

impl<'a> CallContext<'a> {
    /// A context that reports no progress and belongs to no trace.
    pub fn new(selection: &'a Selection, deadline: &'a Deadline) -> Self {
        Self { selection, deadline, progress: None, trace_parent: None }
    }

    /// Sends progress to `sink`.
    #[must_use]
    pub fn with_progress(self, sink: Option<&'a ProgressSink>) -> Self {
        Self { progress: sink, ..self }
    }

    /// Places the attempt in a trace.
    #[must_use]
    pub fn with_trace_parent(self, trace_parent: Option<TraceParent>) -> Self {
        Self { trace_parent, ..self }
    }

    /// The fields that the caller chose, checked, and those hidden from them. An invoker may ask
    /// the upstream for no more than these. The router projects and hides either way.
    pub fn selection(&self) -> &'a Selection {
        self.selection
    }

    /// When the call must end. The router drops the attempt then, and when its caller has gone.
    pub fn deadline(&self) -> &'a Deadline {
        self.deadline
    }

    /// The `traceparent` to send with the request. Only a source that opted in gets one.
    pub fn trace_parent(&self) -> Option<TraceParent> {
        self.trace_parent
    }

    /// Whether anybody listens for progress.
    pub fn wants_progress(&self) -> bool {
        self.progress.is_some()
    }

    /// Tells the caller how far the call has come. A message that names a hidden field is left out.
    pub fn report(&self, mut progress: Progress) {
        let Some(sink) = self.progress else { return };
        progress.message.take_if(|text| self.selection.hidden().scrub(&mut text.as_str().into()));
        sink(&progress);
    }
}

impl fmt::Debug for CallContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallContext").field("deadline", self.deadline).finish_non_exhaustive()
    }
}
