//! The compatibility report: what a source holds that cannot be done exactly.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode, ToolSpec};

/// A compiled source: its contract and its compatibility report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The contract.
    pub tool: ToolSpec,
    /// Everything that was repaired, skipped or refused.
    pub findings: Vec<Finding>,
}

impl Compiled {
    /// Pairs a contract with its report.
    pub fn new(tool: ToolSpec, findings: Vec<Finding>) -> Self {
        Self { tool, findings }
    }
}

/// One entry of a compatibility report.
#[derive(Clone, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The stable code.
    pub code: FindingCode,
    /// The route that it concerns, unless it concerns the whole source.
    pub route: Option<String>,
    /// A JSON Pointer into the document.
    pub pointer: String,
    /// The referenced document that holds the pointer, unless it is the source's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    /// The line, counted from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// What was found, and what follows from it.
    pub message: String,
}

impl Finding {
    /// A finding about the whole source.
    pub fn new(code: FindingCode, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        let (pointer, message) = (pointer.into(), message.into());
        Self { code, route: None, pointer, document: None, line: None, message }
    }

    /// Its route, document, line and pointer, as far as it has them.
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!("line {line}"));
        let pointer = Some(&self.pointer).filter(|pointer| !pointer.is_empty());
        let parts = [self.route.as_ref(), self.document.as_ref(), line.as_ref(), pointer];
        parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(", ")
    }

    /// Ties the finding to a route.
    #[must_use]
    pub fn on_route(mut self, route: impl Into<String>) -> Self {
        self.route = Some(route.into());
        self
    }
}

/// The stable name of a kind of finding. Adapters add their own with [`FindingCode::new`].
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FindingCode(Cow<'static, str>);

impl FindingCode {
    /// A key occurs twice in one object; the last one counts.
    pub const DUPLICATE_KEY: Self = Self::new("duplicate_key");
    /// A reference names another document while `external_refs` is off.
    pub const EXTERNAL_REF: Self = Self::new("external_ref");
    /// A reference leads nowhere.
    pub const UNRESOLVED_REF: Self = Self::new("unresolved_ref");
    /// A schema keyword cannot be evaluated.
    pub const UNENFORCED_KEYWORD: Self = Self::new("unenforced_keyword");
    /// The specification does not say how to serialise a parameter.
    pub const PARAMETER_STYLE: Self = Self::new("parameter_style");
    /// A parameter asks for reserved characters to be sent unencoded.
    pub const ALLOW_RESERVED: Self = Self::new("allow_reserved");

    /// A code in `snake_case`.
    pub const fn new(code: &'static str) -> Self {
        Self(Cow::Borrowed(code))
    }

    /// The code as it appears in JSON.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FindingCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Why an endpoint or a parameter cannot be used. Unlike a [`Finding`], it is part of the contract.
#[derive(Clone, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blocker {
    /// The code of the matching finding.
    pub code: FindingCode,
    /// The cause, and the setting that lifts it if there is one.
    pub message: String,
}

impl Blocker {
    /// A blocker with the code of its finding.
    pub fn new(code: FindingCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// The report's entry for this blocker.
    pub fn to_finding(&self, pointer: impl Into<String>) -> Finding {
        Finding::new(self.code.clone(), pointer, &self.message)
    }

    /// The refusal of a call that meets this blocker.
    pub fn to_error(&self) -> Error {
        Error::new(ErrorCode::Unsupported, &self.message).with_detail("finding", self.code.as_str())
    }
}
