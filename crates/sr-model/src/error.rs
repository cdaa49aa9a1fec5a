//! The one error type of every SchemaRouter crate.

use std::{fmt, ops::Range, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{ErrorCode, Outcome};

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure with a stable code, a message, a next step and the call's outcome.
///
/// It serialises as `{"code", "message", "outcome", "help", "upstream"}` plus its details.
#[derive(Clone)]
pub struct Error(Box<Parts>);

#[derive(Clone, Serialize)]
struct Parts {
    code: ErrorCode,
    message: String,
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upstream: Option<Upstream>,
    #[serde(flatten)]
    details: Map<String, Value>,
    #[serde(skip)]
    transient: bool,
    #[serde(skip)]
    retry_after: Option<Duration>,
    #[serde(skip)]
    excerpt: Option<(NamedSource<Arc<str>>, Range<usize>)>,
    #[serde(skip)]
    source: Option<Cause>,
}

/// The wrapper keeps [`Error`] unwind-safe, which a bare trait object would not be.
#[derive(Clone)]
struct Cause(Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>);

/// What the upstream said when a call failed. The body is a bounded, masked excerpt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Upstream {
    /// The HTTP status, where the protocol has one.
    pub status: Option<u16>,
    /// JSON where the upstream sent JSON that fits, else text.
    pub body: Value,
}

impl Error {
    /// A final failure in which nothing was sent.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            code,
            message: message.into(),
            outcome: Outcome::NotSent,
            help: None,
            upstream: None,
            details: Map::new(),
            transient: false,
            retry_after: None,
            excerpt: None,
            source: None,
        }))
    }

    /// A refusal that names a limit, its value and the `limits` setting that raises it.
    pub fn limit(what: impl fmt::Display, limit: usize, setting: &str) -> Self {
        let message = format!("{what} exceeds the limit of {limit} (`limits.{setting}`)");
        Self::new(ErrorCode::LimitExceeded, message)
            .with_help(format!("if you trust this source, raise `limits.{setting}`"))
    }

    /// Replaces the code.
    #[must_use]
    pub fn with_code(mut self, code: ErrorCode) -> Self {
        self.0.code = code;
        self
    }

    /// Says what to do next.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Says what became of the call.
    #[must_use]
    pub fn with_outcome(mut self, outcome: Outcome) -> Self {
        self.0.outcome = outcome;
        self
    }

    /// Attaches the upstream's answer, which the caller has bounded and masked.
    #[must_use]
    pub fn with_upstream(mut self, status: Option<u16>, body: Value) -> Self {
        self.0.upstream = Some(Upstream { status, body });
        self
    }

    /// Adds a member to the JSON form, such as `approval_id`.
    #[must_use]
    pub fn with_detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.details.insert(name.to_owned(), value.into());
        self
    }

    /// Keeps the failure behind this one for [`source`](std::error::Error::source). It never
    /// appears in JSON, but a report of the whole chain prints it, so it must hold no secret.
    #[must_use]
    pub fn with_source(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.0.source = Some(Cause(Arc::new(AssertUnwindSafe(source.into()))));
        self
    }

    /// Points at a byte range of a document. The text appears in diagnostics, never in JSON.
    #[must_use]
    pub fn with_span(mut self, name: &str, text: impl Into<Arc<str>>, span: Range<usize>) -> Self {
        self.0.excerpt = Some((NamedSource::new(name, text.into()), span));
        self
    }

    /// Drops the document excerpt, for a text that may hold a secret.
    #[must_use]
    pub fn without_span(mut self) -> Self {
        self.0.excerpt = None;
        self
    }

    /// Marks a failure that another attempt may cure, after the wait that the upstream asked for.
    #[must_use]
    pub fn transient(mut self, retry_after: Option<Duration>) -> Self {
        self.0.transient = true;
        self.0.retry_after = retry_after;
        self
    }

    /// Puts `context` in front of the message.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Rewrites the message and the help, for instance to mask secrets. The source, which
    /// cannot be rewritten, is dropped.
    #[must_use]
    pub fn map_text(mut self, rewrite: impl Fn(&str) -> String) -> Self {
        self.0.message = rewrite(&self.0.message);
        self.0.help = self.0.help.as_deref().map(rewrite);
        self.0.source = None;
        self
    }

    /// The stable code.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do next.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// What became of the call.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }

    /// What the upstream said.
    pub fn upstream(&self) -> Option<&Upstream> {
        self.0.upstream.as_ref()
    }

    /// What the upstream said, for redaction.
    pub fn upstream_mut(&mut self) -> Option<&mut Upstream> {
        self.0.upstream.as_mut()
    }

    /// A member added with [`Error::with_detail`].
    pub fn detail(&self, name: &str) -> Option<&Value> {
        self.0.details.get(name)
    }

    /// Whether another attempt may succeed.
    pub fn is_transient(&self) -> bool {
        self.0.transient
    }

    /// How long the upstream asked callers to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Leaves out the document excerpt, which may be megabytes long.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("code", &self.0.code)
            .field("message", &self.0.message)
            .field("outcome", &self.0.outcome)
            .field("help", &self.0.help)
            .field("upstream", &self.0.upstream)
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0.0)
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl Diagnostic for Error {
    fn code<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(self.0.code))
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(self.0.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.0.excerpt.as_ref()?.0)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let (_, span) = self.0.excerpt.as_ref()?;
        Some(Box::new(std::iter::once(LabeledSpan::at(span.clone(), "here"))))
    }
}
